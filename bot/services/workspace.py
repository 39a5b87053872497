"""The settings, repositories, store and clock that the use cases work with."""

from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bot.config_file import open_config
from bot.secrets import read_secret
from bot.services.code.briefing import is_remote
from bot.services.repositories import (
    SQLITE,
    STORE_FILE,
    WatchedRepository,
    local_data_directory,
    locate,
    remember_name,
)
from bot.settings import RepositorySettings, Settings, load_settings
from intents.errors import AnchorsError, SettingsError, StoreError
from intents.model import Clock, utc_now

if TYPE_CHECKING:
    from intents.store.store import Store


class Workspace:
    """Each part is opened on first use. Close it with `with`."""

    def __init__(
        self,
        config: Path | None,
        directory: Path | None = None,
        *,
        settings: Settings | None = None,
        clock: Clock = utc_now,
        owns_schema: bool = False,
        erases: bool = True,
    ) -> None:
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
        """Of erased intents, in the agents' files of this and every watched checkout."""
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
        from intents.store.retention import LONGEST_RETENTION, erase_outlived, holds_outlived

        retention = timedelta(days=self.settings.retention_days)
        # The team may have chosen longer than the default, in settings that are not in force here.
        if "retention_days" not in self.settings.model_fields_set and (
            not store.database.file or "retention_days" in open_config(self.config).ignored
        ):
            retention = LONGEST_RETENTION
        if self._erases and holds_outlived(store.database, self.clock(), retention):
            erase_outlived(store.database, self.clock(), retention)
            self.erase_copies(store)

    def existing_store(self) -> "Store":
        """For readers: creates a store only where a daemon would look for one."""
        if not self.has_store and not self.settings.store:
            self.require_repositories()
        return self.store

    def require_repositories(self) -> None:
        """Check that intents have somewhere to go, and tell the store the places' names."""
        if not self.repositories:
            raise SettingsError(
                f"{self.directory} is not in a git repository; run this in one, "
                "or list [[repositories]] in anchors.toml"
            )
        for repository in self.repositories:
            self.store.team.register_repository(repository.name, repository.remote)
            remember_name(repository, self.settings.store)
