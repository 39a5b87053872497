"""Fetches the intents that a pack of the current repository may carry."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config_file import FILE_NAME, listed_keys, open_config
from bot.secrets import read_secret
from bot.services.connection import is_connected, saved_connection
from bot.services.repositories import (
    default_name,
    origin_of,
)
from intents.errors import StoreError
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from intents.store.remote import RemoteStore

# A hook's patience with a daemon. Every edit waits for it, so it is short.
HOOK_SECONDS = 2.0
PATIENT_SECONDS = 10.0

_LOCATES_INTENTS = re.compile(r"store|data_directory|repository|repositories\.\d+\.name")


# Given a branch, the time, and how many seconds a daemon's API may take. Raises StoreError.
ReadBriefing = Callable[[str | None, datetime, float], Briefing]


def is_remote(store: object) -> bool:
    """Whether this value of the `store` setting names a daemon's API."""
    return isinstance(store, str) and store.lower().startswith(("http://", "https://"))


def daemon_at(url: str) -> "RemoteStore":
    """Any branch can change anchors.toml, so a token goes only to the URL that it came with."""
    from intents.store.remote import RemoteStore

    is_given = read_secret("ANCHORS_STORE") is not None
    if is_given and (token := read_secret("ANCHORS_STORE_TOKEN")):
        return RemoteStore(url, token)
    if (saved := saved_connection()) and saved.url == url.rstrip("/"):
        return saved.daemon()
    if is_given:
        raise StoreError("ANCHORS_STORE_TOKEN is not set; `anchors token create` makes one")
    raise StoreError(
        "no token is sent to a URL in anchors.toml; "
        "run `anchors connect URL`, or set it as ANCHORS_STORE instead"
    )


def ask_daemon(
    url: str, directory: Path, name: str | None, branch: str | None, seconds: float
) -> Briefing:
    daemon = daemon_at(url)
    remote = None if name else origin_of(directory)
    query = {
        "repository": name or default_name(directory, remote),
        "remote": remote,
        "branch": branch,
    }
    return daemon.briefing(query, seconds)


def missed_intents_notice(path: Path | None) -> str:
    """For packs and reports, whose readers see no terminal. Nothing if no intent can be missed."""
    keys = tuple(filter(_LOCATES_INTENTS.fullmatch, open_config(path).ignored))
    if path and keys and (read_secret("ANCHORS_STORE") or is_connected(path.parent)):
        keys = tuple(key for key in keys if key.startswith("repositor"))
    if not keys or (keys == ("repository",) and os.environ.get("ANCHORS_REPOSITORY")):
        return ""
    return (
        f"intents may be missing: {listed_keys(keys)} in {FILE_NAME} is ignored"
        " until a person has read the file and run `anchors trust`"
    )
