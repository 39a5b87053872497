"""Caches the last briefing from a SQLite store for as long as that store cannot have changed.

Loading the SQL libraries takes several times as long as all the rest of a prompt's hook.
"""

import hashlib
import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from anchors.history.cache import read_cache, write_cache
from bot.config_file import read_config_file
from bot.secrets import read_secret
from bot.services.code.briefing import HOOK_SECONDS, ReadBriefing
from bot.services.hooks.checkout import HELD_BRIEFING, WorkTree
from bot.services.repositories import SQLITE, STORE_FILE
from intents.store.briefing import Briefing
from intents.store.briefing_json import briefing_from_json, briefing_to_json

# The store must be opened now and then, since that erases intents past their retention.
MAX_HELD_SECONDS = 3600


def hook_briefing(
    checkout: WorkTree,
    config: Path | None,
    branch: str | None,
    now: datetime,
    read_briefing: ReadBriefing,
) -> Briefing:
    """What `read_briefing` gives, less the links to messages."""
    file = checkout.agents_directory() / HELD_BRIEFING
    # Taken first, so that a write during the read makes the cached briefing stale.
    stamp = _stamp(checkout, config, branch)
    held = read_cache(file)
    if stamp and held.get("stamp") == stamp and now.timestamp() < held["until"]:
        return briefing_from_json(held["briefing"])
    if held:
        file.unlink(missing_ok=True)
    loaded = read_briefing(branch, now, HOOK_SECONDS)
    briefing = replace(loaded, intents=tuple(replace(i, link=None) for i in loaded.intents))
    if stamp:
        ends = (i.expires_at.timestamp() for i in loaded.intents if i.expires_at)
        latest = now.timestamp() + MAX_HELD_SECONDS
        until = min([latest, *(end for end in ends if end > now.timestamp())])
        write_cache(file, {"stamp": stamp, "until": until, "briefing": briefing_to_json(briefing)})
    return briefing


def _stamp(checkout: WorkTree, config: Path | None, branch: str | None) -> str | None:
    """Changes with anything that the briefing depends on but time. None if that is unknown."""
    table = read_config_file(config)
    default = f"{SQLITE}{checkout.data_directory / STORE_FILE}"
    url = str(read_secret("ANCHORS_STORE") or table.get("store") or default)
    base = config.parent if config else checkout.top
    is_moved = "data_directory" in table or "ANCHORS_DATA_DIRECTORY" in os.environ
    if not url.startswith(SQLITE) or is_moved or not base.is_relative_to(checkout.top):
        return None
    store = (base / Path(url.removeprefix(SQLITE)).expanduser()).resolve()
    # Git's settings hold the remote, which names the repository.
    files = (store, Path(f"{store}-wal"), checkout.git_directory / "config")
    inputs = (url, list(map(_version, files)), branch, table, os.environ.get("ANCHORS_REPOSITORY"))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def _version(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    # Merely opening the store makes an empty log.
    return (status.st_ino, status.st_size, status.st_mtime_ns) if status.st_size else None
