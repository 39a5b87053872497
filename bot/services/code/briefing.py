"""Fetches the intents that a pack of the current repository may carry."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from bot.secrets import read_secret
from bot.services.repositories import (
    default_name,
    origin_of,
)
from intents.errors import StoreError
from intents.store.briefing import Briefing

# A hook's patience with a daemon. Every edit waits for it, so it is short.
HOOK_SECONDS = 2.0
PATIENT_SECONDS = 10.0


# Given a branch, the time, and how many seconds a daemon's API may take. Raises StoreError.
ReadBriefing = Callable[[str | None, datetime, float], Briefing]


def is_remote(store: object) -> bool:
    """Whether this value of the `store` setting names a daemon's API."""
    return isinstance(store, str) and store.lower().startswith(("http://", "https://"))


def ask_daemon(directory: Path, name: str | None, branch: str | None, seconds: float) -> Briefing:
    from intents.store.remote import RemoteStore

    # Any branch can change anchors.toml, so the token's destination must come from elsewhere.
    url, token = read_secret("ANCHORS_STORE"), read_secret("ANCHORS_STORE_TOKEN")
    if url is None:
        raise StoreError(
            "no token is sent to a URL in anchors.toml; set it as ANCHORS_STORE instead"
        )
    if token is None:
        raise StoreError("ANCHORS_STORE_TOKEN is not set; `anchors token create` makes one")
    remote = None if name else origin_of(directory)
    query = {
        "repository": name or default_name(directory, remote),
        "remote": remote,
        "branch": branch,
    }
    return RemoteStore(url, token).briefing(query, seconds)
