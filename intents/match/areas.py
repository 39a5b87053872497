"""The folders, files and services of a default branch, by the words of their names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from intents.keys import Entry
from intents.match.words import singular
from intents.model import EVERYTHING, Key
from intents.vocabulary.tokens import parts_of

# So many siblings that begin alike share a prefix, as `mall-admin` and `mall-portal` do.
MIN_SHARING_A_PREFIX = 3

# `payments-service` is payments.
ROLE_WORDS = frozenset(
    {"service", "svc", "module", "package", "app", "server", "chart", "role", "lib", "library"}
    | {"folder", "directory", "dir", "file", "code", "project", "system", "component", "stack"}
    | {"script", "environment"}
)
_SIDE_FOLDER = re.compile(r"(?:^|[/._-])(?:tests?|samples?)(?:[_-][^/]*)?/", re.IGNORECASE)
_SECTIONS = (
    (re.compile(r"compose[^/]*\.ya?ml$"), re.compile(r"services\.([^.]+)(?=\.)")),
    (re.compile(r"values[^/]*\.ya?ml$"), re.compile(r"([^.]+)(?=\.)")),
)


class Area(NamedTuple):
    key: Key
    # Of its own name, and of all its path.
    own: frozenset[str]
    around: frozenset[str]
    has_code: bool


class Areas:
    """`own` says of each file that is no test, manual or sample whether it is code."""

    def __init__(
        self,
        paths: Collection[str] = (),
        own: Mapping[str, bool] | None = None,
        entries: Mapping[str, Sequence[Entry]] | None = None,
    ) -> None:
        self._paths, self._entries = paths, entries or {}
        self._own = own or {}
        self._folders = {folder for path in paths for folder in _folders_of(path)}

    def at(self, typed: str) -> Key | None:
        """The area at a path: `src/pay`, `.` or `compose.yml::services.db.*`."""
        path, _, name = typed.strip().partition("::")
        if not path:
            return None
        path = path.removesuffix("*").removesuffix("*").removeprefix("./").strip("/")
        if name not in ("", "*"):
            return next((key for key, _ in self._sections() if key == Key(path, name)), None)
        if path in ("", "."):
            return EVERYTHING
        if f"{path}/" in self._folders:
            return Key(f"{path}/", "*")
        return Key(path, "*") if path in self._paths else None

    def listed(self) -> list[Key]:
        """For a person to choose from: everything, each folder and each service."""
        folders = (Key(folder, "*") for folder in sorted(self._folders))
        return [EVERYTHING, *folders, *(key for key, _ in self._sections())]

    def spelled(self, words: tuple[str, ...]) -> list[Key]:
        """Those whose whole path has just these words, in this order."""
        names = (*self._folders, *self._paths)
        likely = (name for name in names if words[-1].removesuffix("y") in name.lower())
        return [Key(name, "*") for name in sorted(likely) if words_of_name(name) == words]

    def named(self, words: frozenset[str]) -> list[Area]:
        """Those whose path has all the words, and whose own name has no others."""
        found = {area for word in words for area in self._by_word.get(word, ())}
        return [area for area in found if area.own <= words <= area.around]

    @cached_property
    def _by_word(self) -> dict[str, list[Area]]:
        """Made for the first freeze, since most teams have none."""
        has_code = dict(self._own)
        for path, is_code in self._own.items():
            for folder in _folders_of(path):
                has_code[folder] = has_code.get(folder, False) or is_code
        names = {path: _split(path) for path in has_code}
        prefixes = Counter((parent, words[0]) for parent, words in names.values() if words[1:])
        areas = [_area(key, words_of_name(name), False) for key, name in self._sections()]
        for path, (parent, words) in names.items():
            is_prefixed = words[1:] and prefixes[parent, words[0]] >= MIN_SHARING_A_PREFIX
            own = words[1:] if is_prefixed and path.endswith("/") else words
            area = _area(Key(path, "*"), own, has_code[path])
            is_chart = f"{path}Chart.yaml" in self._paths
            areas.append(area._replace(around=area.around | {"chart"}) if is_chart else area)
        by_word: dict[str, list[Area]] = {}
        for area in areas:
            for word in () if _SIDE_FOLDER.search(area.key.path) else area.own:
                by_word.setdefault(word, []).append(area)
        return by_word

    def _sections(self) -> Iterator[tuple[Key, str]]:
        """Compose's services, and the parts of a chart's values."""
        for file, section in _SECTIONS:
            for path in filter(file.search, self._entries.keys() & self._own.keys()):
                found = filter(None, (section.match(entry.key) for entry in self._entries[path]))
                yield from {(Key(path, f"{each[0]}.*"), each[1]) for each in found}


def words_of_name(name: str) -> tuple[str, ...]:
    """Not cached, since a message's words pass here."""
    return tuple(map(singular, parts_of(name)))


def telling(words: Iterable[str]) -> frozenset[str]:
    every = frozenset(words)
    return every - ROLE_WORDS or every


def _area(key: Key, own: Sequence[str], has_code: bool) -> Area:
    return Area(key, telling(own), frozenset((*own, *words_of_name(key.path))), has_code)


def _split(path: str) -> tuple[str, tuple[str, ...]]:
    parent, _, name = path.removesuffix("/").rpartition("/")
    stem = name if path.endswith("/") else name.lstrip(".").partition(".")[0]
    return parent, words_of_name(stem)


def _folders_of(path: str) -> Iterator[str]:
    return (path[: slash.end()] for slash in re.finditer("/", path))
