"""Finds the files that a pack is for: those the branch changed, or those the caller named."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from anchors.changes.files import ChangedFile, FileStatus, find_changes
from anchors.history.heat import Heat
from anchors.index.contents import language_of
from anchors.index.index import Index
from anchors.languages.registry import is_code
from anchors.pack.code import Focus
from anchors.pack.touched import touched_in
from anchors.roles.rules import is_test
from intents.errors import AnchorsError

# Further changed files are named, but their surroundings are not explored.
MAX_SEEDS = 20


def focus_on_changes(index: Index, heat: Heat, base: str | None, leave_out: Path | None) -> Focus:
    changes = find_changes(index.root, base, index.commit)
    unwanted = leave_out and path_from_top(index.root, leave_out)
    changed = _most_important_first(index, heat, (f for f in changes.files if f.path != unwanted))
    seeds = _seeds(index, changed)
    parsed = [file for file in changed if file.path in seeds and language_of(file.path)]
    touched, edits = touched_in(index, changes.base, parsed) if changes.base else ({}, {})
    return Focus(changed, seeds, touched, edits, missing_base=changes.missing_base)


def focus_on_files(index: Index, heat: Heat, directory: Path, names: Sequence[str]) -> Focus:
    """A name is a file or a folder, from `directory` or from the top of the repository."""
    paths = dict.fromkeys(path for name in names for path in files_named(index, directory, name))
    changed = _most_important_first(
        index, heat, (ChangedFile(p, FileStatus.MODIFIED) for p in paths)
    )
    return Focus(changed, _seeds(index, changed), from_git=False)


def files_named(index: Index, directory: Path, name: str) -> list[str]:
    for start in (directory, index.root):
        path = path_from_top(index.root, start / name)
        if path in index.paths:
            return [path]
        if inside := [p for p in index.paths if path == "." or p.startswith(f"{path}/")]:
            return inside
    raise AnchorsError(
        f"{name!r} is not an indexed file of this repository:"
        " it is missing, ignored, vendored, generated or a secret"
    )


def path_from_top(root: Path, path: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(path), root.resolve())).as_posix()


def _most_important_first(
    index: Index, heat: Heat, files: Iterable[ChangedFile]
) -> tuple[ChangedFile, ...]:
    def rank(file: ChangedFile) -> tuple[bool, bool, bool, bool, float, str]:
        path = file.path
        skipped = path not in index.paths and file.status is not FileStatus.DELETED
        unparsed = language_of(path) is None
        return (skipped, unparsed, is_test(path), not is_code(path), -heat.of(path), path)

    return tuple(sorted(files, key=rank))


def _seeds(index: Index, changed: Sequence[ChangedFile]) -> tuple[str, ...]:
    return tuple(file.path for file in changed if file.path in index.paths)[:MAX_SEEDS]
