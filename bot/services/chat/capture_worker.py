"""The one thread that captures, in order. Doors acknowledge when its future is done."""

import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from bot.services.chat.capture import Capture
from bot.services.chat.events import Event
from intents.errors import AnchorsError, StoreError
from intents.store.messages import MessageChange

MAX_WAITING_EVENTS = 1_000

logger = logging.getLogger(__name__)


class CaptureError(AnchorsError):
    """The event was not stored and must not be acknowledged."""


class CaptureWorker:
    def __init__(self, capture: Capture, before_queueing: Callable[[], None]) -> None:
        self._capture = capture
        self._before_queueing = before_queueing
        self._waiting: queue.SimpleQueue[tuple[Event, Future[MessageChange]] | None] = (
            queue.SimpleQueue()
        )
        self._thread = threading.Thread(target=self._work, name="capture", daemon=True)
        self._gate = threading.Lock()
        self._stopped = False

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Finish the events already accepted."""
        with self._gate:
            self._stopped = True
            self._waiting.put(None)
        self._thread.join()

    def submit(self, event: Event) -> Future[MessageChange]:
        """The future is done after the commit, or fails with CaptureError.

        Callbacks added to it run on the capture thread, so they must not wait for a network.
        """
        self._before_queueing()
        future: Future[MessageChange] = Future()
        with self._gate:
            if self._stopped or self._waiting.qsize() >= MAX_WAITING_EVENTS:
                future.set_exception(CaptureError("capture is stopping or overloaded"))
            else:
                self._waiting.put((event, future))
        return future

    def _work(self) -> None:
        while (next_one := self._waiting.get()) is not None:
            self._handle(*next_one)
            # Or the last message would stay in memory until the next one.
            del next_one

    def _handle(self, event: Event, future: Future[MessageChange]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            change = self._capture.handle(event)
        except StoreError as error:
            failure = CaptureError(str(error))
        except Exception as error:
            # An unforeseen exception may quote the message.
            failure = CaptureError(f"capture failed with {type(error).__name__}")
        else:
            future.set_result(change)
            return
        logger.error("%s", failure)
        future.set_exception(failure)
