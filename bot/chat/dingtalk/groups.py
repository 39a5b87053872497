"""Which groups are watched. A robot cannot list its groups, so it learns them when mentioned."""

import re
import threading

from bot.chat.dingtalk.credentials import PLATFORM
from bot.services.chat.listening import Listening, matches
from bot.settings import DingTalkSettings
from intents.model import Channel
from intents.store.store import Store

# Tells an id from a title, where a setting may hold either.
_GROUP_ID = re.compile(r"cid[A-Za-z0-9+/]{6,}={1,2}")


class Groups:
    """Every group is private: a mention opts in its own message, never the rest of the group."""

    def __init__(self, settings: DingTalkSettings, store: Store, listening: Listening) -> None:
        self._settings = settings
        self._channels = store.channels
        self._listening = listening
        self._lock = threading.Lock()
        self._watched: dict[str, Channel] = {}

    def load(self) -> None:
        """Apply the settings to the groups that the store knows."""
        known = [each for each in self._channels.known() if each.platform == PLATFORM]
        watched = {each.key for each in self._channels.known(watched_only=True)}
        for group in known:
            wanted = group.key in watched and matches(self._settings.groups, group.id, group.name)
            self._save(group.id, group.name, watched=wanted or self._is_listed(group.id))
        by_id = [each for each in self._settings.groups if _GROUP_ID.fullmatch(each)]
        for group_id in (*by_id, *self._settings.dws_groups):
            if group_id not in self._watched:
                self._save(group_id, group_id, watched=True)

    def admit(self, group_id: str, title: str | None, *, is_external: bool) -> Channel | None:
        """The group's channel, if it is watched. One open to outsiders must be listed by id."""
        with self._lock:
            known = self._watched.get(group_id)
            name = title or (known.name if known else group_id)
            by_title = not is_external and matches(self._settings.groups, group_id, name)
            wanted = by_title or self._is_listed(group_id)
            if (known and known.name) != (name if wanted else None):
                self._save(group_id, name, watched=wanted)
            return self._watched.get(group_id)

    def passive(self, group_id: str) -> Channel:
        return self._watched[group_id]

    def _is_listed(self, group_id: str) -> bool:
        return group_id in (*self._settings.groups, *self._settings.dws_groups)

    def _save(self, group_id: str, name: str, *, watched: bool) -> None:
        channel = self._listening.channel(PLATFORM, group_id, name, private=True)
        self._channels.save(channel, watched=watched)
        if watched:
            self._watched[group_id] = channel
        else:
            self._watched.pop(group_id, None)
