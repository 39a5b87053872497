"""Work done in a process of its own, which neither git nor an agent has to wait for.

A thread would not do: it dies with the hook, and a parser that holds the GIL overruns a deadline.
These fork, so they are for short commands that have started no thread and opened no database.
"""

import fcntl
import gc
import os
import pickle
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from anchors.markup import code_span
from intents.errors import AnchorsError

_T = TypeVar("_T")

# A process that missed its deadline may finish filling its caches, but must then end.
ERRAND_SECONDS = 30
JOB_SECONDS = 3600
MAX_READ_BYTES = 32 * 2**20
MAX_CAUSE_LENGTH = 300
BACKGROUND_NICENESS = 10
_CHUNK_BYTES = 1 << 16


class LateError(AnchorsError):
    def __init__(self) -> None:
        super().__init__("it took longer than a hook may wait")


class Errand(Generic[_T]):
    """Starts at once, and carries on if nobody waits for its result."""

    def __init__(self, work: Callable[[], _T]) -> None:
        self._received = bytearray()
        self._pipe, writing = os.pipe()

        def report() -> None:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(_outcome(work), pipe)

        _detach(report, writing, ERRAND_SECONDS)
        os.close(writing)

    def wait(self, deadline: float) -> bool:
        return read_until(self._pipe, deadline, self._received)

    def result(self, deadline: float) -> _T | AnchorsError:
        if not self.wait(deadline):
            return LateError()
        if not self._received:
            return AnchorsError("its process died")
        outcome: _T | AnchorsError = pickle.loads(self._received)
        return outcome


def read_until(descriptor: int, deadline: float, received: bytearray) -> bool:
    """Add to `received`, and say whether the end came before the monotonic deadline."""
    while len(received) < MAX_READ_BYTES:
        if not select.select([descriptor], [], [], max(deadline - time.monotonic(), 0))[0]:
            break
        chunk = os.read(descriptor, _CHUNK_BYTES)
        if not chunk:
            return True
        received += chunk
    return False


def start_job(log: Path, work: Callable[[], object]) -> None:
    """Start it unless it is running. The log is its lock, and holds why its last run failed."""

    def run() -> None:
        os.nice(BACKGROUND_NICENESS)
        file.truncate(0)
        if isinstance(failure := _outcome(work), AnchorsError):
            print(failure, file=file, flush=True)

    # On a read-only disk there would be nowhere to keep its results either.
    with suppress(OSError):
        log.parent.mkdir(exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _detach(run, file.fileno(), JOB_SECONDS)


def explained(error: Exception) -> AnchorsError:
    """Only our own messages are known to quote no prompt and no secret."""
    known = isinstance(error, AnchorsError)
    return AnchorsError(str(error) if known else f"unexpected {type(error).__name__}")


def short_cause(error: AnchorsError) -> str:
    return code_span(str(error)[:MAX_CAUSE_LENGTH])


def _outcome(work: Callable[[], _T]) -> _T | AnchorsError:
    try:
        return work()
    except Exception as error:
        return explained(error)


def _detach(work: Callable[[], None], kept_descriptor: int, seconds: int) -> None:
    if os.fork():
        return
    with suppress(BaseException):
        os.setsid()
        signal.alarm(seconds)
        gc.disable()
        # Whoever runs a hook waits until every copy of its output is closed.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(nowhere, standard)
        os.closerange(3, kept_descriptor)
        os.closerange(kept_descriptor + 1, os.sysconf("SC_OPEN_MAX"))
        work()
    os._exit(0)
