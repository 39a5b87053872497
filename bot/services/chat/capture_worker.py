"""Lets the doors' threads capture, one event at a time. Each door bounds and orders its own."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from bot.services.chat.capture import Capture
from bot.services.chat.events import Event
from intents.errors import AnchorsError, StoreError
from intents.reading.reader import Reading, having_read
from intents.store.messages import MessageChange

# The model is most of a message's cost, needs no order, and runs outside Python's lock.
READING_THREADS = 2

Ahead = Future[Reading] | None

logger = logging.getLogger(__name__)


class CaptureError(AnchorsError):
    """The event was not stored and must not be acknowledged."""


class CaptureWorker:
    def __init__(self, capture: Capture, before_turn: Callable[[], None]) -> None:
        self._capture = capture
        self._before_turn = before_turn
        self._readers = ThreadPoolExecutor(READING_THREADS, "reading ahead")
        self._turn = threading.Lock()
        self._stopped = False

    def stop(self) -> None:
        """Finish the event that is under way."""
        self._stopped = True
        with self._turn:
            self._readers.shutdown(cancel_futures=True)

    def read_ahead(self, event: Event) -> Ahead:
        """Starts the model on an event before its turn. The caller bounds how many wait."""
        try:
            return self._readers.submit(self._capture.read_ahead, [event])
        except RuntimeError:
            # It has been stopped.
            return None

    def handle(self, event: Event, ahead: Ahead = None) -> MessageChange:
        """Returns after the commit. Raises CaptureError."""
        self._before_turn()
        try:
            # Read before its turn, so that no other event waits for the model behind it.
            reading = ahead.result() if ahead else self._capture.read_ahead([event])
            with self._turn, having_read(reading):
                if not self._stopped:
                    return self._capture.handle(event)
            cause = "capture is stopping"
        except StoreError as error:
            cause = str(error)
        except Exception as error:
            # An unforeseen exception may quote the message.
            cause = f"capture failed with {type(error).__name__}"
        if not self._stopped:
            logger.error("%s", cause)
        raise CaptureError(cause)
