"""Hands events to the capture worker, marks what it captured, and has live ones answered."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial

from bot.chat.lane import Lane
from bot.chat.slack.api import SlackApi, SlackError
from bot.chat.slack.replies import Replies
from bot.services.chat.capture_worker import Ahead
from bot.services.chat.door import ChatServices
from bot.services.chat.events import Event, Message
from intents.model import Pointer
from intents.store.messages import MessageChange

MARK = "anchor"
MAX_WAITING_MARKS = 1_000
MARK_PATIENCE_SECONDS = 120
MAX_OVERTAKING_EVENTS = 1_000
_NOTHING_TO_DO = ("already_reacted", "message_not_found", "no_reaction", "stopping")


class Feed:
    def __init__(
        self, api: SlackApi, services: ChatServices, replies: Replies, stopping: threading.Event
    ) -> None:
        self._api = api
        self._replies = replies
        self._worker = services.worker
        self._marking = services.settings.slack.reaction
        self._overtaking: dict[str, deque[tuple[Event, Ahead]]] = {}
        self.marks = Lane("marking a message", stopping, capacity=MAX_WAITING_MARKS)
        # When the latest message given to it was sent, by Slack's clock.
        self.newest: datetime | None = None
        # How many live events were left for history to bring back.
        self.missed = 0

    def give(self, event: Event) -> MessageChange:
        """An event from the past. Returns after the commit. Raises CaptureError."""
        # It queues for the model behind the live events, and so slows down when they pile up.
        return self._give(event, self._worker.read_ahead(event))

    def _give(self, event: Event, ahead: Ahead) -> MessageChange:
        change = self._worker.handle(event, ahead)
        if isinstance(event, Message):
            self.newest = max(event.sent_at, self.newest or event.sent_at)
        if self._marking:
            self._mark(event, change)
        return change

    def give_live(self, event: Event, ahead: Ahead) -> None:
        if (overtaking := self._overtaking.get(event.pointer.channel.id)) is not None:
            overtaking.append((event, ahead))
        self._replies.offer(event, self._give(event, ahead))

    @contextmanager
    def catching_up(self, channel_id: str) -> Iterator[None]:
        """A live "+1" may overtake its proposal in history, so such events are given again."""
        overtaking = self._overtaking[channel_id] = deque(maxlen=MAX_OVERTAKING_EVENTS)
        try:
            yield
        finally:
            del self._overtaking[channel_id]
        while overtaking:
            event, ahead = overtaking.popleft()
            self._replies.offer(event, self._give(event, ahead))

    def _mark(self, event: Event, change: MessageChange) -> None:
        """A reply reaches one person, and only while they are there. The mark tells the channel."""
        holders = set(change.holders)
        for holder in holders:
            self.marks.offer(partial(self._react, "reactions.add", holder))
        emptied = change.erased and not change.retained and event.pointer not in holders
        if emptied and isinstance(event, Message):
            self.marks.offer(partial(self._react, "reactions.remove", event.pointer))

    def _react(self, method: str, pointer: Pointer) -> None:
        target = {"channel": pointer.channel.id, "timestamp": pointer.message, "name": MARK}
        try:
            self._api.call(method, patience=MARK_PATIENCE_SECONDS, **target)
        except SlackError as error:
            if error.code not in _NOTHING_TO_DO:
                raise
