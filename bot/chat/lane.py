"""A bounded queue of jobs, and the fixed set of threads that runs them."""

import logging
import queue
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from intents.errors import AnchorsError

_GLANCE_SECONDS = 0.2

logger = logging.getLogger(__name__)


def describe(error: Exception) -> str:
    """An exception that is not ours may quote a message, so only its type and place are told."""
    if isinstance(error, AnchorsError):
        return str(error)
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    return f"unexpected {type(error).__name__} at {Path(frame.f_code.co_filename).name}:{line}"


@contextmanager
def logged(task: str) -> Iterator[None]:
    """Logs a failure in place of raising it, so that the thread goes on."""
    try:
        yield
    except Exception as error:
        logger.warning("%s failed: %s", task, describe(error))


class Lane:
    """With one thread, jobs run in the order offered. Jobs left at `stopping` never run."""

    def __init__(
        self, task: str, stopping: threading.Event, *, capacity: int, threads: int = 1
    ) -> None:
        self._task = task
        self._stopping = stopping
        self._jobs: queue.Queue[Callable[[], object]] = queue.Queue()
        # For jobs that are waiting or running.
        self._room = threading.Semaphore(capacity)
        self.threads = [
            threading.Thread(target=self._work, name=task, daemon=True) for _ in range(threads)
        ]

    @property
    def is_clear(self) -> bool:
        return self._jobs.empty()

    def offer(self, job: Callable[[], object], *, wait: float = 0) -> bool:
        if not self._room.acquire(timeout=wait):
            return False
        self._jobs.put(job)
        return True

    def finish(self) -> None:
        """Run the jobs that are waiting, then stop."""
        self._jobs.join()
        self._stopping.set()

    def _work(self) -> None:
        while not self._stopping.is_set():
            with suppress(queue.Empty):
                self._run(self._jobs.get(timeout=_GLANCE_SECONDS))

    def _run(self, job: Callable[[], object]) -> None:
        with logged(self._task):
            job()
        self._room.release()
        self._jobs.task_done()
