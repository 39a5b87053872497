"""Keeps the record of which channels are watched, and of when a platform was not heard."""

import threading
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from intents.model import Channel, Clock
from intents.store.health import Gap

if TYPE_CHECKING:
    from intents.store.store import Store

HEARTBEAT = timedelta(seconds=15)
# A longer silence between heartbeats means that nobody was listening.
MAX_UNNOTICED_GAP = 4 * HEARTBEAT


def matches(patterns: Iterable[str], channel_id: str, name: str) -> bool:
    """A setting names a channel by id, by name or by a name pattern such as `infra-*`."""
    return any(each == channel_id or fnmatchcase(name.lower(), each.lower()) for each in patterns)


class Listening:
    """Its methods write to the store, so they may raise StoreError."""

    def __init__(self, store: "Store", clock: Clock, share_private: Sequence[str]) -> None:
        self._store, self._clock = store, clock
        self._share_private = share_private
        self._lock = threading.Lock()
        self._down: set[str] = set()

    def channel(self, platform: str, channel_id: str, name: str, *, private: bool) -> Channel:
        """Describe a channel. Nothing is stored."""
        named = matches(self._share_private, channel_id, name)
        shared = not private or named
        return Channel(platform=platform, id=channel_id, name=name, private=private, shared=shared)

    def alive(self, platform: str) -> Gap | None:
        """Call on connecting, and at each HEARTBEAT while connected. Returns the gap it ends."""
        now = self._clock()
        with self._lock, self._store.database.writing():
            known = self._store.health.conditions().get(platform)
            self._store.health.succeeded(platform, now)
            last = known.ok_at if known else None
            was_down = platform in self._down
            self._down.discard(platform)
            if last is None or not (was_down or now - last > MAX_UNNOTICED_GAP):
                return None
            gap = Gap(platform, last, now)
            self._store.health.note_gap(gap)
            return gap

    def down(self, platform: str, problem: str) -> None:
        """The problem is shown in status: a cause, with no secret and no message text."""
        with self._lock:
            self._down.add(platform)
            self._store.health.failed(platform, problem)

    def caught_up(self, platform: str, since: datetime, until: datetime) -> None:
        """Every message of this period has now been read, so its gaps lost nothing."""
        self._store.health.recover_gaps(platform, since, until)
