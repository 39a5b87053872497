"""Fetches the intents that a pack of the current repository may carry."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config_file import read_config_file
from bot.secrets import read_secret
from bot.services.repositories import (
    STORE_FILE,
    default_name,
    local_data_directory,
    origin_of,
    remembered_name,
)
from intents.errors import StoreError
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from bot.services.workspace import Workspace

# An agent's hook has two seconds for the whole pack.
HOOK_SECONDS = 1.0
PATIENT_SECONDS = 10.0


def load_briefing(
    config: Path | None,
    directory: Path,
    branch: str | None,
    now: datetime,
    *,
    seconds: float = HOOK_SECONDS,
) -> Briefing:
    """Empty before any store exists. Raises StoreError if the store cannot be read."""
    table = read_config_file(config)
    if is_remote(read_secret("ANCHORS_STORE") or table.get("store")):
        name = os.environ.get("ANCHORS_REPOSITORY") or table.get("repository")
        return _ask_daemon(directory, name, branch, seconds)
    if config is None and not _may_have_store(directory):
        return Briefing()
    from bot.services.workspace import Workspace

    with Workspace(config, directory, clock=lambda: now) as workspace:
        if not workspace.has_store:
            return Briefing()
        store = workspace.existing_store()
        name = current_repository(workspace, store.team.repositories())
        return store.queries.briefing(name, branch, now)


def is_remote(store: object) -> bool:
    """Whether this value of the `store` setting names a daemon's API."""
    return isinstance(store, str) and store.lower().startswith(("http://", "https://"))


def remote_briefing(workspace: "Workspace", branch: str | None) -> Briefing:
    return _ask_daemon(workspace.directory, workspace.settings.repository, branch, PATIENT_SECONDS)


def name_by_remote(registered: Mapping[str, str | None], remote: str | None) -> str | None:
    names = (
        name
        for name, known in registered.items()
        if known and known.lower() == (remote or "").lower()
    )
    return next(names, None)


def current_repository(workspace: "Workspace", registered: Mapping[str, str | None]) -> str:
    """What the store calls the current repository, given its names and their remotes."""
    directory = workspace.directory
    remote = origin_of(directory)
    here = local_data_directory(directory)
    by_path = (
        repository.name
        for repository in workspace.repositories
        if repository.settings.name
        and repository.settings.path
        and local_data_directory(repository.directory) == here
    )
    name = (
        workspace.settings.repository
        or next(by_path, None)
        or name_by_remote(registered, remote)
        or remembered_name(directory, workspace.settings.store)
        or default_name(directory, remote)
    )
    if registered and name not in registered:
        raise StoreError(
            f"the store knows no repository called {name}; "
            f"set ANCHORS_REPOSITORY to one of: {', '.join(sorted(registered))}"
        )
    return name


def _ask_daemon(directory: Path, name: str | None, branch: str | None, seconds: float) -> Briefing:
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


def _may_have_store(directory: Path) -> bool:
    """Answered without importing pydantic, which would double the time of a small pack."""
    data = local_data_directory(directory)
    configured = any(name.startswith("ANCHORS_") for name in os.environ)
    return configured or (data is not None and (data / STORE_FILE).exists())
