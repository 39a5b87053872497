"""Stores what chat events decide. The same path serves live chat, backfill and replay."""

from datetime import datetime, timedelta

from bot.services.chat.catalog import Catalog
from bot.services.chat.events import Deletion, Event, Message, ThumbsUp
from bot.services.chat.interpreter import Interpreter
from intents.model import Captured, Clock, Pointer
from intents.store.messages import MessageChange
from intents.store.store import Store

# "Last heard" is written this often at most, so that ordinary messages cost no commit.
HEARD_PRECISION = timedelta(seconds=5)


class Capture:
    def __init__(
        self, store: Store, clock: Clock, catalog: Catalog, *, keep_expired: bool = False
    ) -> None:
        self._store = store
        self._clock = clock
        self._keep_expired = keep_expired
        self._interpreter = Interpreter(store, clock, catalog)
        self.read_ahead = self._interpreter.read_ahead
        self._heard: dict[str, datetime] = {}
        self._flushed: dict[str, datetime] = {}
        self._flushed_at: datetime | None = None

    def handle(self, event: Event) -> MessageChange:
        """Returns after the commit. Handling an event again changes nothing."""
        if isinstance(event, Deletion):
            return self._erase(event.pointer)
        if isinstance(event, ThumbsUp):
            return self._record(event.own_pointer, self._interpreter.agree(event), event.at, None)
        return self._hear(event)

    def flush_heard(self) -> None:
        """Write down when each platform was last heard. Any thread may call this."""
        self._flushed_at = self._clock()
        for platform, at in dict(self._heard).items():
            if self._flushed.get(platform) != at:
                self._store.health.heard(platform, at)
                self._flushed[platform] = at

    def _hear(self, message: Message) -> MessageChange:
        now, platform = self._clock(), message.pointer.channel.platform
        at = min(message.edited_at or message.sent_at, now)
        self._heard[platform] = max(at, self._heard.get(platform, at))
        if self._flushed_at is None or now - self._flushed_at > HEARD_PRECISION:
            self.flush_heard()
        captured = self._interpreter.read(message)
        if message.is_only_context:
            return MessageChange()
        return self._record(message.pointer, captured, message.sent_at, message.edited_at)

    def _record(
        self, pointer: Pointer, captured: list[Captured], at: datetime, edited_at: datetime | None
    ) -> MessageChange:
        if not captured and edited_at is None:
            return MessageChange()
        wanted = [
            one
            for one in captured
            if not self._store.channels.is_paused(pointer.channel.key, (at, one.intent.decided_at))
        ]
        return self._store.messages.record(
            pointer,
            wanted,
            sent_at=at,
            edited_at=edited_at,
            now=self._clock(),
            keep_expired=self._keep_expired,
        )

    def _erase(self, pointer: Pointer) -> MessageChange:
        self._interpreter.forget(pointer)
        key = self._store.keys.message(pointer.channel.key, pointer.message)
        return MessageChange(erased=self._store.messages.erase(key, self._clock()))
