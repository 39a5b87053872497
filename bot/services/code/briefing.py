"""Fetches the intents that a pack of the current repository may carry."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot.secrets import read_secret
from bot.services.repositories import (
    WatchedRepository,
    default_name,
    local_data_directory,
    origin_of,
    refuse_namesake,
    remembered_name,
)
from intents.errors import StoreError
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from bot.settings import Settings

# An agent's hook has two seconds for the whole pack.
HOOK_SECONDS = 1.0
PATIENT_SECONDS = 10.0


# Given a branch, the time, and how many seconds a daemon's API may take. Raises StoreError.
ReadBriefing = Callable[[str | None, datetime, float], Briefing]


def is_remote(store: object) -> bool:
    """Whether this value of the `store` setting names a daemon's API."""
    return isinstance(store, str) and store.lower().startswith(("http://", "https://"))


def name_by_remote(registered: Mapping[str, str | None], remote: str | None) -> str | None:
    names = (
        name
        for name, known in registered.items()
        if known and known.lower() == (remote or "").lower()
    )
    return next(names, None)


def current_repository(
    directory: Path,
    settings: "Settings",
    watched: Sequence[WatchedRepository],
    registered: Mapping[str, str | None],
) -> str:
    """What the store calls the current repository, given its names and their remotes."""
    remote = origin_of(directory)
    here = local_data_directory(directory)
    by_path = (
        repository.name
        for repository in watched
        if repository.settings.name
        and repository.settings.path
        and local_data_directory(repository.directory) == here
    )
    name = (
        settings.repository
        or next(by_path, None)
        or name_by_remote(registered, remote)
        or remembered_name(directory, settings.store)
    )
    if not name:
        name = default_name(directory, remote)
        if settings.may_share_store:
            refuse_namesake(registered, name, remote)
    if registered and name not in registered:
        raise StoreError(
            f"the store knows no repository called {name}; "
            f"set ANCHORS_REPOSITORY to one of: {', '.join(sorted(registered))}"
        )
    return name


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
