"""Reads the shapes that deploy/shapes recorded in tests. Light, since every pack imports it."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from anchors.index.listing import SkippedError, read_from_disk
from anchors.text import text_of

FOLDER = ".anchors-shapes"
MAX_RECORDINGS = 2000
_ENDING = ".jsonl"


class Tree(Protocol):
    """The files of a commit, or with no commit of a work tree."""

    @property
    def root(self) -> Path: ...

    @property
    def commit(self) -> str | None: ...

    @property
    def paths(self) -> Collection[str]: ...

    def read(self, path: str) -> bytes | None: ...


class Recorded(NamedTuple):
    """What one test file saw of one type."""

    test: str
    path: str
    name: str
    # The member names that the recorder knew. It says nothing of any other.
    declared: frozenset[str]
    # A type's name, an object of shapes, or a list of its elements' shapes.
    shapes: list[Any]


class Recordings(NamedTuple):
    entries: list[Recorded]
    problems: list[str]


def recording_paths(tree: Tree) -> list[str]:
    """In a work tree, whether or not git ignores them."""
    if tree.commit is not None:
        return [p for p in tree.paths if p.startswith(f"{FOLDER}/") and p.endswith(_ENDING)]
    found = (tree.root / FOLDER).rglob(f"*{_ENDING}")
    return sorted(path.relative_to(tree.root).as_posix() for path in found)


def read_recordings(tree: Tree) -> Recordings:
    paths = recording_paths(tree)
    if len(paths) > MAX_RECORDINGS:
        return Recordings([], [f"{FOLDER} has more than {MAX_RECORDINGS:,} recordings"])
    found = Recordings([], [])
    for path in paths:
        test = path.removeprefix(f"{FOLDER}/").removesuffix(_ENDING)
        # A deleted test's recording would never be renewed.
        if test not in tree.paths and (tree.commit or not (tree.root / test).is_file()):
            continue
        content = tree.read(path) if tree.commit else read_untracked(tree.root, path)
        try:
            found.entries.extend(list(_entries(test, content)))
        except ValueError as error:
            found.problems.append(f"{path} {error}; delete it and run {test} again")
    return found


def read_untracked(root: Path, path: str) -> bytes | None:
    with suppress(SkippedError, FileNotFoundError):
        return read_from_disk(root, path)
    return None


def _entries(test: str, content: bytes | None) -> Iterator[Recorded]:
    if content is None:
        raise ValueError("is not a readable file of at most a megabyte")
    for number, line in enumerate(text_of(content).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            entry = None
        match entry:
            case {"type": str(name), "declared": list(declared), "shapes": list(shapes)}:
                path, _, name = name.rpartition("::")
                yield Recorded(test, path, name, frozenset(map(str, declared)), shapes)
            case _:
                raise ValueError(f"has no recorded type on line {number}")
