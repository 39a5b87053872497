"""Which of an organisation's repositories the settings ask for, and the list that follows them."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from bot.services.repositories import WatchedRepository, normalise_remote
from bot.settings import RepositorySettings
from intents.errors import AnchorsError, SettingsError
from intents.history.forges.listing import Listed, path_below
from intents.history.mirror import mirror_path

if TYPE_CHECKING:
    from intents.store.following import Followed

# How soon a process that does not sync, such as the gateway, learns of a change.
RELOAD_SECONDS = 10

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Organization:
    """The entries that name one organisation with the same credentials, and share a listing."""

    # Such as `acme/*`, which no repository can be called.
    label: str
    url: str
    entries: tuple[RepositorySettings, ...]

    @property
    def site(self) -> str:
        return "/".join(self.url.split("/")[:3])

    @property
    def path(self) -> str:
        return (self.entries[0].project or self.url.removeprefix(self.site)).strip("/")

    def url_of(self, listed: Listed) -> str:
        """Never an address from the forge's reply, so the token goes nowhere new."""
        return f"{self.url}/{listed.path}"


def group_entries(entries: Sequence[RepositorySettings]) -> list[Organization]:
    groups: dict[object, list[RepositorySettings]] = {}
    for each in entries:
        if each.organization:
            secrets = each.token_variable, each.app_id, each.key_variable
            key = each.organization.lower(), each.forge, each.api_url, each.project, secrets
            groups.setdefault(key, []).append(each)
    found: dict[str, Organization] = {}
    for number, group in enumerate(groups.values(), 1):
        url = group[0].organization or ""
        label = f"{url.split('/', 3)[3]}/*"
        label += f" ({number})" if label in found else ""
        found[label] = Organization(label, url, tuple(group))
    return list(found.values())


def entry_for(
    entries: Sequence[RepositorySettings], url: str, *, is_fork: bool = False
) -> RepositorySettings | None:
    """The first that takes this repository. A fork is taken only by its full name."""
    for entry in entries:
        path = (path_below(entry.organization, url) or "").lower() if entry.organization else ""
        is_included = (
            path in map(str.lower, entry.include)
            if is_fork
            else _matches(path, entry.include or ["*"])
        )
        if path and is_included and not _matches(path, entry.exclude):
            return entry
    return None


def _matches(path: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(path, pattern.strip().lower()) for pattern in patterns)


def followed_mirror(data_directory: Path, followed: "Followed") -> Path:
    """By id, so that a rename moves nothing."""
    return mirror_path(data_directory, f"{followed.site.partition('://')[2]}+{followed.forge_id}")


def as_watched(
    entry: RepositorySettings, followed: "Followed", data_directory: Path
) -> WatchedRepository:
    url, below = f"{followed.url}.git", path_below(entry.organization or "", followed.url)
    project = entry.project and f"{entry.project.strip('/')}/{below}"
    settings = entry.model_copy(update={"name": followed.name, "url": url, "project": project})
    directory = followed_mirror(data_directory, followed)
    return WatchedRepository(
        followed.name, directory, normalise_remote(url), settings, url, followed.forge_id
    )


class Watchlist(Sequence[WatchedRepository]):
    """Those listed one by one, then those that the store follows. Iterate for a steady view."""

    def __init__(
        self,
        listed: Sequence[WatchedRepository],
        entries: Sequence[RepositorySettings],
        data_directory: Path,
        read_followed: Callable[[], Sequence["Followed"]],
    ) -> None:
        self.listed, self.entries, self.data_directory = tuple(listed), entries, data_directory
        self.organizations = group_entries(entries)
        self._read_followed = read_followed
        self._lock = threading.Lock()
        self.reload()

    def reload(self) -> None:
        # So that an older reading never replaces a newer one.
        with self._lock:
            self._current, self._loaded_at = self._read(), time.monotonic()

    def _read(self) -> tuple[WatchedRepository, ...]:
        found = list(self.listed)
        for row in self._read_followed() if self.organizations else ():
            entry = None if row.gone_at else entry_for(self.entries, row.url)
            if entry and not self.lists(row.url):
                found.append(as_watched(entry, row, self.data_directory))
        names = [repository.name for repository in found]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise SettingsError(f"repositories: two are called {twice}; give one another name")
        return tuple(found)

    def lists(self, url: str) -> bool:
        """Whether it has an entry of its own, which wins over its organisation's."""
        remote = normalise_remote(url).lower()
        return any((each.remote or "").lower() == remote for each in self.listed)

    def subjects(self) -> list[str]:
        """All that a sync reports on: the organisations' labels, then the repositories' names."""
        return [each.label for each in self.organizations] + [each.name for each in self]

    def members(self, organization: Organization) -> list[WatchedRepository]:
        urls = ((each, each.clone_url or "") for each in self if each.forge_id)
        return [
            each
            for each, url in urls
            if entry_for(self.entries, url.removesuffix(".git")) in organization.entries
        ]

    def __iter__(self) -> Iterator[WatchedRepository]:
        if self.organizations and time.monotonic() - self._loaded_at > RELOAD_SECONDS:
            self._loaded_at = time.monotonic()
            try:
                self.reload()
            except AnchorsError as error:
                logger.warning("going on with the repositories known before: %s", error)
        return iter(self._current)

    def __len__(self) -> int:
        return len(self._current)

    @overload
    def __getitem__(self, index: int) -> WatchedRepository: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[WatchedRepository]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._current[index]
