"""Runs work one piece after another, and leaves a slow piece to finish on its own thread."""

import threading
import time
from collections.abc import Callable, Hashable
from datetime import datetime

from intents.model import Clock

# GitHub asks for one request at a time, so the next piece starts only after this long.
PATIENCE_SECONDS = 2.0


class Turns:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        # By key: when it began, by the clock and by `time.monotonic`.
        self._running: dict[Hashable, tuple[datetime, float]] = {}
        self._failure: BaseException | None = None

    def take(self, key: Hashable, work: Callable[[], None]) -> datetime | None:
        """If this key's last piece is still running, starts nothing and returns when that began."""
        with self._changed:
            if key in self._running:
                return self._running[key][0]
            self._running[key] = self._clock(), time.monotonic()
            threading.Thread(target=self._run, args=(key, work), name="sync", daemon=True).start()
            self._changed.wait_for(lambda: key not in self._running, PATIENCE_SECONDS)
        return None

    def wait(self, since: float, seconds: float | None) -> None:
        """For the pieces begun since a monotonic time. Raises what one of any age raised."""
        with self._changed:
            self._changed.wait_for(
                lambda: all(began < since for _, began in self._running.values()), seconds
            )
            failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _run(self, key: Hashable, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._failure = error
        finally:
            with self._changed:
                del self._running[key]
                self._changed.notify_all()
