"""The settings that say where intents are, read without pydantic so that hooks can afford them."""

import os
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from bot.config_file import open_config
from bot.free_settings import FREE
from bot.secrets import read_secret
from bot.services.connection import Connection, saved_connection
from bot.services.repositories import (
    SQLITE,
    STORE_FILE,
    default_name,
    local_data_directory,
    origin_of,
    refuse_namesake,
    remembered_name,
)
from intents.errors import StoreError
from intents.store.outlived import MAX_RETENTION
from intents.store.registered import Registered

if TYPE_CHECKING:
    from bot.settings import Settings

USUAL_RETENTION = timedelta(days=7)
_TEXTS = ("store", "data_directory", "repository")
KNOWN_KEYS = frozenset(
    {*FREE, *_TEXTS, "retention_days", "share_private", "maintainers", "amounts"}
)


@dataclass(frozen=True, repr=False)
class StoreSettings:
    config: Path | None
    directory: Path
    # These five as written.
    store: str | None
    data: str | Path | None
    repository: str | None
    retention_days: float | None
    # The name and path of each repository that has both.
    named: tuple[tuple[str, str | Path], ...]
    # Off for the commands that only make sense beside the database.
    connects: bool = True

    @classmethod
    def of(
        cls, settings: "Settings", config: Path | None, directory: Path, *, connects: bool = True
    ) -> Self:
        days = settings.retention_days if "retention_days" in settings.model_fields_set else None
        named = tuple((r.name, r.path) for r in settings.repositories if r.name and r.path)
        written = settings.store, settings.data_directory, settings.repository
        return cls(config, directory, *written, days, named, connects)

    @classmethod
    def read(cls, config: Path | None, directory: Path) -> Self:
        """Whatever is not plainly right is left to `load_settings`, which names the fault."""
        file, variables = open_config(config), _variables()
        values: dict[str, Any] = file.obeyed | variables
        store, data, repository = (values.get(key) for key in _TEXTS)
        days, entries = values.get("retention_days"), values.get("repositories", [])
        is_plain = (
            KNOWN_KEYS.issuperset(file.written)
            and all(isinstance(text, str | None) for text in (store, data, repository))
            and (days is None or (type(days) in (int, float) and 0 <= days <= MAX_RETENTION.days))
            and isinstance(entries, list)
            and all(map(_is_plain_entry, entries))
        )
        if not is_plain:
            from bot.settings import load_settings

            return cls.of(load_settings(config), config, directory)
        named = tuple((e["name"], e["path"]) for e in entries if e.get("name") and e.get("path"))
        store = read_secret("ANCHORS_STORE") or store
        return cls(config, directory, store, data, repository, days, named)

    @property
    def base(self) -> Path:
        """Paths in the settings file are relative to it."""
        return self.config.parent if self.config else self.directory

    @cached_property
    def data_directory(self) -> Path:
        if self.data:
            return self.base / Path(self.data).expanduser()
        return local_data_directory(self.base) or self.base / ".anchors"

    @cached_property
    def connection(self) -> Connection | None:
        """The user's daemon, in place of the store that a clone it knows would have of its own."""
        if self.store or self.data or not self.connects or not (saved := saved_connection()):
            return None
        is_own = local_data_directory(self.directory) == self.data_directory
        return saved if is_own and saved.serves(self.directory, self.repository) else None

    @cached_property
    def url(self) -> str:
        if self.connection:
            return self.connection.url
        url = self.store or f"{SQLITE}{self.data_directory / STORE_FILE}"
        path = url.removeprefix(SQLITE)
        if path in (url, "", ":memory:"):
            return url
        return f"{SQLITE}{self.base / Path(path).expanduser()}"

    @property
    def file(self) -> Path | None:
        return Path(self.url.removeprefix(SQLITE)) if self.url.startswith(SQLITE) else None

    @property
    def is_clones_own(self) -> bool:
        """The store is the one that a clone has when nobody has named another."""
        own = local_data_directory(self.directory)
        return not self.store and own is not None and self.file == own / STORE_FILE

    @property
    def has_store(self) -> bool:
        """False for a SQLite store that is yet to be created. A mistyped folder is an error."""
        if self.file is None or self.file.exists():
            return True
        if self.store and not self.file.parent.is_dir():
            raise StoreError(f"store {self.file}: no such folder")
        return False

    @property
    def retention(self) -> timedelta:
        if self.retention_days is not None:
            return timedelta(days=self.retention_days)
        # The team may have chosen longer than the default, in settings that are not in force here.
        is_unknown = not self.file or "retention_days" in open_config(self.config).ignored
        return MAX_RETENTION if is_unknown else USUAL_RETENTION

    def name_among(self, registered: Registered) -> str:
        """What the store calls the current repository, given its names and their remotes."""
        here, remote = self.directory, origin_of(self.directory)
        by_path = (
            name
            for name, path in self.named
            if local_data_directory(self.base / Path(path).expanduser())
            == local_data_directory(here)
        )
        name = (
            self.repository
            or next(by_path, None)
            or registered.name_at(remote)
            or remembered_name(here, self.store)
        )
        if not name:
            name = default_name(here, remote)
            if self.store or self.data:
                refuse_namesake(registered, name, remote)
            elif len(registered) == 1 and not self.named:
                # The store is inside this checkout.
                name = next(iter(registered))
        if registered and name not in registered:
            raise StoreError(
                f"the store knows no repository called {name}; "
                f"set ANCHORS_REPOSITORY to one of: {', '.join(sorted(registered))}"
            )
        return name


def _variables() -> dict[str, str]:
    given = ((name.lower(), value) for name, value in os.environ.items() if value)
    return {name.removeprefix("anchors_"): v for name, v in given if name.startswith("anchors_")}


def _is_plain_entry(entry: object) -> bool:
    return isinstance(entry, dict) and all(
        isinstance(entry.get(key, ""), str) for key in ("name", "path")
    )
