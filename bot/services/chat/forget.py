"""`anchors forget`: works out what the operator means, and erases it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from intents.errors import AnchorsError, StoreError
from intents.model import Channel
from intents.store.forgetting import erase_channel, holds_message, keys_of_message
from intents.store.store import Store

# Read, not looked up, so that it works where `links = false` stored none.
_SLACK_LINK = re.compile(r"/archives/(?P<channel>[A-Z0-9]+)/p(?P<seconds>\d+)(?P<fraction>\d{6})\b")


@dataclass(frozen=True)
class Eraser:
    """Each method returns how many it erased."""

    store: Store
    now: datetime
    # Those that agents' hooks have made.
    erase_copies: Callable[[Store], None]

    def channel(self, typed: str) -> int:
        return self._scrubbed(erase_channel(self.store, _find(self.store, typed).key, self.now))

    def message(self, message: str, channel: str | None) -> int:
        if channel is not None:
            return self._erase([_find(self.store, channel).key], message)
        known = self.store.channels.known()
        holders = [each.key for each in known if holds_message(self.store, each.key, message)]
        if len(holders) > 1:
            choices = " or ".join(holders)
            raise AnchorsError(f"that id is in several channels; add --channel {choices}")
        return self._erase(holders, message)

    def link(self, link: str) -> int:
        found = _SLACK_LINK.search(link)
        if not found:
            raise AnchorsError(
                "--link should be a Slack message's link, such as "
                "https://team.slack.com/archives/C0123456789/p1700000000000100"
            )
        message = f"{found['seconds']}.{found['fraction']}"
        return self._erase([f"slack:{found['channel']}"], message)

    def person(self, user: str) -> int:
        """Their settings. Their decisions cannot be found, since no author is stored."""
        return self._scrubbed(self.store.team.forget(user))

    def _erase(self, channel_keys: list[str], message: str) -> int:
        keys = [key for each in channel_keys for key in keys_of_message(self.store, each, message)]
        return self._scrubbed(sum(self.store.messages.erase(key, self.now) for key in keys))

    def _scrubbed(self, erased: int) -> int:
        database = self.store.database
        is_scrubbed = database.scrub()
        self.erase_copies(self.store)
        if not is_scrubbed:
            raise StoreError(
                f"erased {erased}, but another program is reading {database.name}, so copies "
                "remain in its -wal file; a running daemon empties that once the reader has closed"
            )
        return erased


def _find(store: Store, typed: str) -> Channel:
    name, known = typed.removeprefix("#"), store.channels.known()
    found = [each for each in known if name in (each.key, each.id)] or [
        each for each in known if each.name.lower() == name.lower()
    ]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f"{each.name} ({each.key})" for each in found or known)
    if found:
        raise AnchorsError(f"several channels are called {name}; give one's key: {choices}")
    raise AnchorsError(f"the store knows no channel called {name}; it knows: {choices or 'none'}")
