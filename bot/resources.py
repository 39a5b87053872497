"""Finds the settings, the repositories and the store. Services are handed what it finds.

Hooks import it, so pydantic and SQLAlchemy load only when they are needed.
"""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bot.config_file import open_config, read_config_file
from bot.secrets import read_secret
from bot.services.code.briefing import ReadBriefing, ask_daemon, current_repository, is_remote
from bot.services.repositories import (
    SQLITE,
    STORE_FILE,
    WatchedRepository,
    is_name_guessed,
    local_data_directory,
    locate,
    refuse_namesake,
    remember_name,
)
from intents.errors import AnchorsError, SettingsError, StoreError
from intents.model import Clock, utc_now
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from bot.settings import Settings
    from intents.store.store import Store


class Resources:
    """Each part is opened on first use. Close it with `with`."""

    def __init__(
        self,
        config: Path | None,
        directory: Path | None = None,
        *,
        settings: "Settings | None" = None,
        clock: Clock = utc_now,
        owns_schema: bool = False,
        erases: bool = True,
    ) -> None:
        from bot.settings import load_settings

        self.config = config
        self.settings = settings or load_settings(config)
        self.directory = directory or Path.cwd()
        self.clock = clock
        self._owns_schema = owns_schema
        # Off for the commands that show what is stored, or load the past.
        self._erases = erases
        # Paths in the settings file are relative to it.
        self._base = config.parent if config else self.directory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "store" in vars(self):
            self.store.close()

    @cached_property
    def data_directory(self) -> Path:
        if self.settings.data_directory:
            return self._base / self.settings.data_directory.expanduser()
        return local_data_directory(self._base) or self._base / ".anchors"

    @cached_property
    def repositories(self) -> tuple[WatchedRepository, ...]:
        """Those configured, or else the current one, if there is one."""
        from bot.settings import RepositorySettings

        entries = self.settings.repositories
        if not entries and local_data_directory(self.directory):
            entries = (RepositorySettings(path=self.directory, name=self.settings.repository),)
        store = self.settings.store
        found = tuple(locate(entry, self._base, self.data_directory, store) for entry in entries)
        names = [repository.name for repository in found]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise SettingsError(f"repositories: two are called {twice}; give one another name")
        return found

    @cached_property
    def store_url(self) -> str:
        url = self.settings.store or f"{SQLITE}{self.data_directory / STORE_FILE}"
        path = url.removeprefix(SQLITE)
        if path in (url, "", ":memory:"):
            return url
        return f"{SQLITE}{self._base / Path(path).expanduser()}"

    @property
    def has_store(self) -> bool:
        """False for a SQLite store that is yet to be created. A mistyped folder is an error."""
        file = Path(self.store_url.removeprefix(SQLITE))
        if not self.store_url.startswith(SQLITE) or file.exists():
            return True
        if self.settings.store and not file.parent.is_dir():
            raise StoreError(f"store {file}: no such folder")
        return False

    @property
    def has_database(self) -> bool:
        """Whether `store` can be opened without creating it. The HTTP API is no database."""
        if self.store_url.startswith(SQLITE):
            return Path(self.store_url.removeprefix(SQLITE)).exists()
        return not is_remote(self.store_url)

    @cached_property
    def store(self) -> "Store":
        from intents.store.store import Store

        if is_remote(self.store_url):
            raise SettingsError(
                "the daemon's API only serves packs and `anchors intents`; "
                "run this command where the daemon runs"
            )
        store = Store(
            self.store_url,
            owns_schema=self._owns_schema,
            links=self.settings.links,
            hash_secret=read_secret("ANCHORS_HASH_KEY"),
        )
        # There may be no daemon to do it. A reader without the right to write carries on.
        with suppress(AnchorsError):
            self._erase_outlived(store)
        return store

    def erase_copies(self, store: "Store") -> None:
        """Remove erased intents from the agents' files, in this and every watched checkout."""
        from bot.services.hooks.agent_copies import erase_agent_copies
        from bot.services.hooks.agent_memory import NEWSWORTHY
        from intents.store.queries import Scope

        def stored_tags() -> set[str]:
            return {i.tag for i in store.queries.every(Scope(sources=NEWSWORTHY), self.clock())}

        paths = (each.path for each in self.settings.repositories if each.path)
        checkouts = (self.directory, *(self._base / path.expanduser() for path in paths))
        for data_directory in set(filter(None, map(local_data_directory, checkouts))):
            erase_agent_copies(data_directory, stored_tags)

    def _erase_outlived(self, store: "Store") -> None:
        from intents.store.retention import MAX_RETENTION, erase_outlived, holds_outlived

        retention = timedelta(days=self.settings.retention_days)
        # The team may have chosen longer than the default, in settings that are not in force here.
        if "retention_days" not in self.settings.model_fields_set and (
            not store.database.file or "retention_days" in open_config(self.config).ignored
        ):
            retention = MAX_RETENTION
        if self._erases and holds_outlived(store.database, self.clock(), retention):
            erase_outlived(store.database, self.clock(), retention)
            self.erase_copies(store)

    def store_if_any(self) -> "Store | None":
        """Creates none."""
        return self.store if self.has_database else None

    def existing_store(self) -> "Store":
        """For readers: creates a store only where a daemon would look for one."""
        if not self.has_store and not self.settings.store:
            self.require_repositories()
        return self.store

    def require_repositories(self) -> None:
        """Check that intents have somewhere to go, and tell the store the repositories' names."""
        if not self.repositories:
            raise SettingsError(
                f"{self.directory} is not in a git repository; run this in one, "
                "or list [[repositories]] in anchors.toml"
            )
        for repository in self.repositories:
            # A mirror's new address comes from whoever runs the daemon, and means that it moved.
            is_checkout = repository.settings.path and self.settings.may_share_store
            if is_checkout and is_name_guessed(repository, self.settings.store):
                refuse_namesake(self.store.team.repositories(), repository.name, repository.remote)
            self.store.team.register_repository(repository.name, repository.remote)
            remember_name(repository, self.settings.store)


def briefing_reader(config: Path | None, directory: Path) -> ReadBriefing:
    return partial(load_briefing, config, directory)


def load_briefing(
    config: Path | None, directory: Path, branch: str | None, now: datetime, seconds: float
) -> Briefing:
    """Empty before any store exists. Raises StoreError if the store cannot be read."""
    table = read_config_file(config)
    if is_remote(read_secret("ANCHORS_STORE") or table.get("store")):
        name = os.environ.get("ANCHORS_REPOSITORY") or table.get("repository")
        return ask_daemon(directory, name, branch, seconds)
    if config is None and not _may_have_store(directory):
        return Briefing()
    with Resources(config, directory, clock=lambda: now) as resources:
        if not resources.has_store:
            return Briefing()
        store = resources.existing_store()
        registered = store.team.repositories()
        name = current_repository(directory, resources.settings, resources.repositories, registered)
        return store.queries.briefing(name, branch, now)


def find_data_directory(config: Path | None, directory: Path) -> Path:
    """In the usual case, without loading the settings."""
    is_usual = config is None and "ANCHORS_DATA_DIRECTORY" not in os.environ
    if is_usual and (usual := local_data_directory(directory)):
        return usual
    return Resources(config, directory).data_directory


def _may_have_store(directory: Path) -> bool:
    """Answered without importing pydantic, which would double the time of a small pack."""
    data = local_data_directory(directory)
    configured = any(name.startswith("ANCHORS_") for name in os.environ)
    return configured or (data is not None and (data / STORE_FILE).exists())
