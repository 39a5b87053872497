"""Which channels are watched, kept in step with Slack and with the store."""

import logging
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bot.chat.slack.api import SlackApi, SlackError
from bot.chat.slack.translate import PLATFORM, Payload, part, string
from bot.services.chat.listening import Listening, matches
from bot.settings import Settings
from intents.model import Channel, Clock
from intents.store.channel_moves import move_channel
from intents.store.store import Store

LISTING_PATIENCE_SECONDS = 10
CHANNEL_ID = re.compile(r"[CG][A-Z0-9_]+")
# Slack turns a typed #infra into <#C123|infra>, or <#C123>, if there is such a channel.
_TOPIC_TAG = re.compile(r"<#(\w+)(?:\|([^<>]*))?>|(?<![\w/&<])#([\w-]+)")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Room:
    channel: Channel
    watched: bool
    has_outsiders: bool = False


def joined_channels(api: SlackApi, *, patience: float, **whose: str) -> list[Payload]:
    """The bot's channels or, given `user`, those of that person which the bot can see."""

    def listed(types: str) -> list[Payload]:
        found = api.items(
            "users.conversations", "channels", patience=patience, types=types, **whose
        )
        return [each for each in found if string(each, "id") and each.get("is_member", True)]

    try:
        return listed("public_channel,private_channel")
    except SlackError as error:
        # A team may leave out the scopes for private channels.
        if error.code != "missing_scope":
            raise
    return listed("public_channel")


def is_watched(listed: Payload, patterns: Sequence[str], names: Mapping[str, str]) -> bool:
    """`names` gives channels' names by id, for the tags in a topic."""
    closed = any(listed.get(flag) for flag in ("is_im", "is_mpim", "is_archived"))
    if closed or not listed.get("is_member", True):
        return False
    tags = _TOPIC_TAG.findall(string(part(listed, "topic"), "value"))
    return matches(patterns, string(listed, "id"), string(listed, "name")) or any(
        matches(patterns, linked, label or typed or names.get(linked, ""))
        for linked, label, typed in tags
    )


def has_outsiders(listed: Payload) -> bool:
    return bool(listed.get("is_ext_shared") or listed.get("is_pending_ext_shared"))


class Directory:
    """Its methods raise SlackError and StoreError."""

    def __init__(
        self,
        api: SlackApi,
        settings: Settings,
        store: Store,
        clock: Clock,
        on_new: Callable[[], None] = lambda: None,
    ) -> None:
        self._api = api
        self._store, self._clock = store, clock
        self._listening = Listening(store, clock, settings.share_private)
        self._stored = store.channels
        self._patterns = settings.channels
        self._on_new = on_new
        self._rooms: dict[str, Room] = {}
        # Held while asking Slack, so that an older answer cannot overwrite a newer one.
        self._changing = threading.RLock()

    def watched(self) -> list[Room]:
        return [room for room in list(self._rooms.values()) if room.watched]

    def seen(self, channel_id: str) -> Room | None:
        """As it was last seen. Asks nobody."""
        return self._rooms.get(channel_id)

    def find(self, channel_id: str, *, private: bool = False) -> Room:
        """`private`: an event says so, which takes effect even if Slack cannot be asked."""
        room = self._rooms.get(channel_id) or self.reread(channel_id)
        if private and not room.channel.private:
            with self._changing:
                room = self._keep(replace(room, channel=self._made_private(room.channel)))
        return room

    def reread(self, channel_id: str) -> Room:
        with self._changing:
            try:
                listed = part(self._api.call("conversations.info", channel=channel_id), "channel")
            except SlackError as error:
                if error.code not in ("channel_not_found", "missing_scope"):
                    raise
                return self._out_of_sight(channel_id)
            names = {key: room.channel.name for key, room in self._rooms.items()}
            return self._keep(self._room({**listed, "id": channel_id}, names))

    def follow(self, old_id: str, new_id: str) -> None:
        """Slack gives a private channel a new id when it is shared with another organisation."""
        with self._changing:
            self._move(old_id, new_id)
            self.reread(new_id)

    def refresh(self) -> None:
        with self._changing:
            joined = joined_channels(self._api, patience=LISTING_PATIENCE_SECONDS)
            names = {string(each, "id"): string(each, "name") for each in joined}
            self._move_unannounced(joined)
            keys = [self._keep(self._room(each, names)).channel.key for each in joined]
            self._rooms = {key: room for key, room in self._rooms.items() if key in names}
            self._stored.unwatch_except(PLATFORM, keys)
            # The bot has left these, but their intents remain and they may since be private.
            for channel in self._stored_channels():
                is_left = channel.id not in names and CHANNEL_ID.fullmatch(channel.id)
                if is_left and not channel.private:
                    self.reread(channel.id)

    def _room(self, listed: Payload, names: Mapping[str, str]) -> Room:
        channel_id = string(listed, "id")
        private = any(listed.get(flag) for flag in ("is_private", "is_group", "is_im", "is_mpim"))
        name = string(listed, "name") or channel_id
        channel = self._listening.channel(PLATFORM, channel_id, name, private=private)
        # Settings may still name it by its first id.
        first_id = self._stored.first_key(channel.key).partition(":")[2]
        as_first = self._listening.channel(PLATFORM, first_id, name, private=private)
        channel = replace(channel, shared=channel.shared or as_first.shared)
        ids = (channel_id, first_id)
        watched = any(is_watched({**listed, "id": each}, self._patterns, names) for each in ids)
        return Room(channel, watched, has_outsiders(listed))

    def _move(self, old_id: str, new_id: str) -> None:
        keys = f"{PLATFORM}:{old_id}", f"{PLATFORM}:{new_id}"
        if move_channel(self._store.database, *keys, self._clock()):
            logger.warning("channel %s is now %s; change any setting that names it", old_id, new_id)
            for each in (old_id, new_id):
                self._rooms.pop(each, None)

    def _move_unannounced(self, joined: Sequence[Payload]) -> None:
        """A private channel that is gone, and a shared one new under its name, are one channel."""
        stored = self._stored_channels()
        known, present = {each.id for each in stored}, {string(each, "id") for each in joined}
        watched = {each.key for each in self._stored.known(watched_only=True)}
        gone = {
            each.name: each.id
            for each in stored
            if each.private and each.key in watched and each.id not in present
        }
        for listed in joined:
            is_new = listed.get("is_private") and string(listed, "id") not in known
            if is_new and has_outsiders(listed) and string(listed, "name") in gone:
                self._move(gone[string(listed, "name")], string(listed, "id"))

    def _out_of_sight(self, channel_id: str) -> Room:
        """It was deleted, or is private and the bot may not look."""
        for channel in self._stored_channels():
            if channel.id == channel_id:
                return self._keep(Room(self._made_private(channel), watched=False))
        unknown = Channel(platform=PLATFORM, id=channel_id, name=channel_id)
        room = self._rooms[channel_id] = Room(self._made_private(unknown), watched=False)
        return room

    def _keep(self, room: Room) -> Room:
        before = self._rooms.get(room.channel.id)
        if room != before:
            self._stored.save(room.channel, watched=room.watched)
            self._rooms[room.channel.id] = room
        if room.watched and not (before and before.watched):
            self._on_new()
        return room

    def _made_private(self, channel: Channel) -> Channel:
        return self._listening.channel(PLATFORM, channel.id, channel.name, private=True)

    def _stored_channels(self) -> list[Channel]:
        return [channel for channel in self._stored.known() if channel.platform == PLATFORM]
