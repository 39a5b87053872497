"""Finds the settings, the repositories and the store. Services are handed what it finds.

Hooks import it, so pydantic and SQLAlchemy load only when they are needed.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Self

from bot.config_file import read_config_file, top_of
from bot.secrets import read_secret
from bot.services.code.briefing import ReadBriefing, ask_daemon, is_remote
from bot.services.code.rules import with_rules
from bot.services.repositories import (
    is_name_guessed,
    local_data_directory,
    locate,
    refuse_namesake,
    remember_name,
    remembered_name,
    write_name,
)
from bot.store_settings import StoreSettings
from intents.errors import AnchorsError, SettingsError
from intents.model import Clock, utc_now
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from bot.services.organizations import Watchlist
    from bot.settings import Settings
    from intents.store.following import Followed
    from intents.store.store import Store

_Runner = Callable[[Callable[[], None]], object]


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
        connects: bool = True,
    ) -> None:
        from bot.settings import load_settings

        self.config = config
        self.settings = settings or load_settings(config)
        self.directory = directory or Path.cwd()
        self.clock = clock
        self._owns_schema = owns_schema
        # Off for the commands that show what is stored, or load the past.
        self._erases = erases
        connects = connects and not owns_schema
        self.place = StoreSettings.of(self.settings, config, self.directory, connects=connects)
        self._base = self.place.base

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "store" in vars(self):
            self.store.close()

    @property
    def data_directory(self) -> Path:
        return self.place.data_directory

    @cached_property
    def repositories(self) -> "Watchlist":
        """Those configured, or else the current one, if there is one."""
        from bot.services.organizations import Watchlist
        from bot.settings import RepositorySettings

        entries = self.settings.repositories
        if not entries and local_data_directory(self.directory):
            entries = (RepositorySettings(path=self.directory, name=self.settings.repository),)
        store = self.settings.store
        if self._has_own_unnamed_store():
            self.existing_store()
        data = self.data_directory
        listed = [
            locate(each, self._base, data, store) for each in entries if not each.organization
        ]
        return Watchlist(listed, entries, data, self._followed)

    def _followed(self) -> list["Followed"]:
        store = self.store_if_any()
        return store.following.every() if store else []

    @property
    def store_url(self) -> str:
        return self.place.url

    @property
    def has_store(self) -> bool:
        return self.place.has_store

    @property
    def has_database(self) -> bool:
        """Whether `store` can be opened without creating it. The HTTP API is no database."""
        return self.place.file.exists() if self.place.file else not is_remote(self.store_url)

    @cached_property
    def store(self) -> "Store":
        from intents.store.store import Store

        if is_remote(self.store_url):
            way_out = ", or `anchors disconnect` to work locally" if self.place.connection else ""
            raise SettingsError(
                "the daemon's API only serves packs, `status` and `intents`; "
                f"run this command where the daemon runs{way_out}"
            )
        store = Store(
            self.store_url,
            owns_schema=self._owns_schema,
            links=self.settings.links,
            hash_secret=read_secret("ANCHORS_HASH_KEY"),
        )
        if self._has_own_unnamed_store() and len(names := store.team.repositories()) == 1:
            write_name(self.directory, None, next(iter(names)))
        # There may be no daemon to do it. A reader without the right to write carries on.
        with suppress(AnchorsError):
            self._erase_outlived(store)
        return store

    def _has_own_unnamed_store(self) -> bool:
        """A store inside a checkout is that checkout's, whatever its remote is called now."""
        settings = self.settings
        if settings.store or settings.data_directory or settings.repositories:
            return False
        is_inside = self.has_database and local_data_directory(self.directory) is not None
        return is_inside and not remembered_name(self.directory, None)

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
        from intents.store.outlived import holds_outlived
        from intents.store.retention import erase_outlived

        retention = self.place.retention
        if self._erases and holds_outlived(store.database.fetch, self.clock(), retention):
            erase_outlived(store.database, self.clock(), retention)
            self.erase_copies(store)

    def store_if_any(self) -> "Store | None":
        """Creates none."""
        return self.store if self.has_database else None

    def existing_store(self) -> "Store":
        """For readers: creates a store only where a daemon would look for one."""
        if not self.has_store and not self.settings.store:
            self.register_repositories()
        return self.store

    def require_repositories(self) -> None:
        """Check that intents have somewhere to go, which may take an organisation's listing."""
        self.register_repositories()
        if not self.repositories:
            from bot.services.sync.following import follow_first

            follow_first(self.repositories, self.store, self.clock)

    def register_repositories(self) -> None:
        """Tell the store the names of those that are listed one by one."""
        if not (self.repositories or self.repositories.organizations):
            raise SettingsError(
                f"{self.directory} is not in a git repository; run this in one, "
                "or list [[repositories]] in anchors.toml"
            )
        for repository in self.repositories.listed:
            # A mirror's new address comes from whoever runs the daemon, and means that it moved.
            is_checkout = repository.settings.path and self.settings.may_share_store
            if is_checkout and is_name_guessed(repository, self.settings.store):
                refuse_namesake(self.store.team.repositories(), repository.name, repository.remote)
            self.store.team.register_repository(repository.name, repository.remote)
            remember_name(repository, self.settings.store)


def briefing_reader(config: Path | None, directory: Path, run: _Runner = call) -> ReadBriefing:
    """`run` is given the erasing of outlived intents, which a hook does not wait for."""

    def read(branch: str | None, now: datetime, seconds: float) -> Briefing:
        stored = partial(stored_briefing, config, directory, branch, now, seconds, run)
        return with_rules(stored, top_of(directory), now)

    return read


def stored_briefing(
    config: Path | None,
    directory: Path,
    branch: str | None,
    now: datetime,
    seconds: float,
    run: _Runner = call,
) -> Briefing:
    """Empty before any store exists. Raises StoreError if the store cannot be read."""
    table = read_config_file(config)
    url = read_secret("ANCHORS_STORE") or table.get("store")
    if url and is_remote(url):
        name = os.environ.get("ANCHORS_REPOSITORY") or table.get("repository")
        return ask_daemon(url, directory, name, branch, seconds)
    place = StoreSettings.read(config, directory)
    if place.connection:
        return ask_daemon(place.url, directory, place.repository, branch, seconds)
    if not place.has_store:
        return Briefing()
    from intents.store.quick_read import read_quickly

    def erase() -> None:
        with suppress(AnchorsError), Resources(config, directory, clock=lambda: now) as resources:
            resources.existing_store()

    read = place.file and read_quickly(place.file, place.name_among, branch, now, place.retention)
    if read:
        if read.holds_outlived:
            run(erase)
        return read.briefing
    with Resources(config, directory, clock=lambda: now) as resources:
        store = resources.existing_store()
        return store.queries.briefing(place.name_among(store.following.registered()), branch, now)


def find_data_directory(config: Path | None, directory: Path) -> Path:
    return StoreSettings.read(config, directory).data_directory
