"""`anchors forget`: works out what the operator means, and erases it."""

import re

from bot.services.workspace import Workspace
from intents.errors import AnchorsError, StoreError
from intents.model import Channel
from intents.store.forgetting import erase_channel, holds_message, keys_of_message
from intents.store.store import Store

# Read, not looked up, so that it works where `links = false` stored none.
_SLACK_LINK = re.compile(r"/archives/(?P<channel>[A-Z0-9]+)/p(?P<seconds>\d+)(?P<fraction>\d{6})\b")


def forget_channel(workspace: Workspace, channel: str) -> int:
    store = workspace.existing_store()
    erased = erase_channel(store, _find(store, channel).key, workspace.clock())
    return _scrubbed(workspace, erased)


def forget_message(workspace: Workspace, message: str, channel: str | None) -> int:
    store = workspace.existing_store()
    if channel is not None:
        return _erase(workspace, [_find(store, channel).key], message)
    holders = [
        known.key for known in store.channels.known() if holds_message(store, known.key, message)
    ]
    if len(holders) > 1:
        raise AnchorsError(f"that id is in several channels; add --channel {' or '.join(holders)}")
    return _erase(workspace, holders, message)


def forget_link(workspace: Workspace, link: str) -> int:
    found = _SLACK_LINK.search(link)
    if not found:
        raise AnchorsError(
            "--link should be a Slack message's link, such as "
            "https://team.slack.com/archives/C0123456789/p1700000000000100"
        )
    message = f"{found['seconds']}.{found['fraction']}"
    return _erase(workspace, [f"slack:{found['channel']}"], message)


def _erase(workspace: Workspace, channel_keys: list[str], message: str) -> int:
    store = workspace.existing_store()
    keys = [key for channel in channel_keys for key in keys_of_message(store, channel, message)]
    return _scrubbed(workspace, sum(store.messages.erase(key, workspace.clock()) for key in keys))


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


def _scrubbed(workspace: Workspace, erased: int) -> int:
    store = workspace.store
    is_scrubbed = store.database.scrub()
    workspace.erase_copies(store)
    if not is_scrubbed:
        raise StoreError(
            f"erased {erased}, but another program is reading {store.database.name}, so copies "
            "remain in its -wal file; a running daemon empties that once the reader has closed"
        )
    return erased
