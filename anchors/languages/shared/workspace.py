"""The repository as the resolver sees it. Every question asked of it is noted as a probe.

A file's edges stay valid until an edit changes the answer to one of its probes, which is how an
update re-resolves a few files instead of all. A probe is a checksum: a collision costs only time.
"""

import posixpath
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection
from functools import cached_property, lru_cache, wraps
from typing import Any, NamedTuple, Protocol, TypeVar, cast
from zlib import crc32

from anchors.languages.facts import STAR, FileFacts
from anchors.paths import folder_of

# About 100 MB together. Files are resolved in order of path, so what is dropped is seldom missed.
_MAX_SURFACES = 4000
_MAX_ANSWERS = 80_000

# An imported module, and the name taken from it.
Origin = tuple[str, str]


class Surface(NamedTuple):
    """All that other files can learn from a file. An edit to a body leaves it unchanged."""

    kinds: dict[str, str]
    imported: dict[str, Origin]
    forwarded: dict[str, Origin]
    exports: dict[str, str]
    bases: dict[str, list[str]]
    types: dict[str, str]
    # The modules whose every name is taken.
    stars: list[str]
    # The imports that are given no name here.
    unnamed: list[str]
    package: str


def surface_of(facts: FileFacts) -> Surface:
    kinds = {symbol.name: symbol.kind for symbol in facts.definitions}
    surface = Surface(
        kinds, {}, {}, dict(facts.exports), {}, dict(facts.types), [], [], facts.package
    )
    for item in facts.imports:
        if item.name == STAR:
            surface.stars.append(item.module)
        elif item.alias and not item.scope:
            names = surface.forwarded if item.forwarded else surface.imported
            names.setdefault(item.alias, (item.module, item.name))
        elif not item.alias and not item.scope:
            surface.unnamed.append(item.module)
    for base in facts.extends:
        surface.bases.setdefault(base.scope, []).append(base.name)
    return surface


@lru_cache(maxsize=16384)
def _probe(question: str) -> int:
    return crc32(question.encode(errors="replace"))


def _name_probe(path: str, name: str) -> int:
    # By folder, since the files of a package share their names.
    return crc32(name.encode(), _probe(path.rpartition("/")[0]))


def changed_probes(path: str, before: FileFacts | None, after: FileFacts | None) -> set[int]:
    """The probes whose answers an edit may have changed. None is no code, or no known version."""
    whole_file = {
        _probe(path),
        _probe(f"{folder_of(path)}/"),
        _probe(f"/{posixpath.basename(path)}"),
        _probe(f"//{posixpath.basename(folder_of(path))}"),
    }
    if before is None or after is None:
        return whole_file
    old, new = surface_of(before), surface_of(after)
    probes = set() if bool(old.exports) == bool(new.exports) else set(whole_file)
    for old_part, new_part in zip(old, new, strict=True):
        if isinstance(old_part, dict) and isinstance(new_part, dict):
            names = (
                n for n in old_part.keys() | new_part.keys() if old_part.get(n) != new_part.get(n)
            )
            probes |= {_name_probe(path, name) for name in names}
        elif old_part != new_part:
            probes |= whole_file
    return probes


class Workspace:
    def __init__(
        self,
        paths: Collection[str],
        read: Callable[[str], bytes | None],
        facts: Callable[[str], FileFacts],
    ) -> None:
        self.probes: set[int] = set()
        self.answers: OrderedDict[tuple[object, ...], tuple[Any, tuple[int, ...]]] = OrderedDict()
        self._files = paths
        self._read = read
        self._facts = facts
        self._surface = lru_cache(_MAX_SURFACES)(lambda path: surface_of(facts(path)))
        self._packages: dict[str, str] = {}

    def exists(self, path: str) -> bool:
        self.probes.add(_probe(path))
        return path in self._files

    def read(self, path: str) -> bytes | None:
        """For manifests; the content of code is only to be had through `surface`."""
        return self._read(path) if self.exists(path) else None

    def read_named(self, name: str) -> dict[str, bytes | None]:
        """Every manifest of this name, for one probe however many there are."""
        return {path: self._read(path) for path in self.files_named(name)}

    def files_named(self, name: str) -> list[str]:
        self.probes.add(_probe(f"/{name}"))
        return self._by_name.get(name, [])

    def folders_named(self, name: str) -> list[str]:
        """Those that hold a file themselves."""
        self.probes.add(_probe(f"//{name}"))
        return self._folders_by_name.get(name, [])

    def files_in(self, folder: str) -> list[str]:
        self.probes.add(_probe(f"{folder}/"))
        return self._folders.get(folder, [])

    def surface(self, path: str, *names: str) -> Surface:
        """The caller may look up only these names in it."""
        self.probes.add(_probe(path))
        for name in names:
            self.probes.add(_name_probe(path, name))
        return self._surface(path)

    def package(self, path: str) -> str:
        """Kept for good, since it is asked of every file that has a class's name."""
        self.probes.add(_probe(path))
        if path not in self._packages:
            self._packages[path] = self._surface(path).package
        return self._packages[path]

    def keys_in(self, path: str) -> list[str]:
        """Of a config file."""
        return [key.name for key in self._facts(path).config_keys] if self.exists(path) else []

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        return _grouped(self._files, folder_of)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._files, posixpath.basename)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return _grouped(self._folders, posixpath.basename)


def _grouped(paths: Collection[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


class _Prober(Protocol):
    workspace: Workspace


_Method = TypeVar("_Method", bound=Callable[..., Any])


def remembered(method: _Method) -> _Method:
    """Cache a method's answers together with their probes, and note those again on every use."""

    @wraps(method)
    def recall(self: _Prober, *arguments: object) -> Any:
        workspace = self.workspace
        key = (method, type(self), *arguments)
        known = workspace.answers.get(key)
        if known is None:
            outer, workspace.probes = workspace.probes, set()
            known = workspace.answers[key] = method(self, *arguments), tuple(workspace.probes)
            workspace.probes = outer
            if len(workspace.answers) > _MAX_ANSWERS:
                workspace.answers.popitem(last=False)
        else:
            workspace.answers.move_to_end(key)
        workspace.probes.update(known[1])
        return known[0]

    return cast(_Method, recall)
