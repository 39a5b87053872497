"""Tells the store, and the log, whether one source of messages is being heard."""

import logging
from contextlib import suppress

from bot.services.chat.listening import Listening
from intents.errors import StoreError

logger = logging.getLogger(__name__)


class ConnectionRecord:
    """A failing store must not end the connection. DingTalk has no history, so gaps stay open."""

    def __init__(self, listening: Listening, source: str) -> None:
        self._listening = listening
        self._source = source
        self._problem: str | None = "connecting"
        self._loss: str | None = None

    def note_loss(self, cause: str) -> None:
        """The next heartbeat records a gap. The store is likely the cause, so it is not asked."""
        self._loss = cause

    def alive(self) -> None:
        loss, self._loss = self._loss, None
        if loss:
            self.down(loss)
        if self._problem:
            logger.info("%s: listening", self._source)
        self._problem = None
        with suppress(StoreError):
            self._listening.alive(self._source)

    def down(self, problem: str) -> None:
        if problem != self._problem:
            logger.warning("%s: %s", self._source, problem)
        self._problem = problem
        with suppress(StoreError):
            self._listening.down(self._source, problem)
