"""The code before and after a change, and the lines that the change added."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from anchors.changes.files import Status, find_changes
from anchors.index.snapshot import Snapshot
from anchors.languages.shared.reader import Reader
from anchors.manifests import decoded
from anchors.verify.project import Project


@dataclass(frozen=True)
class Edit:
    """One file. A side that is absent, or not code, has no reader."""

    path: str
    old_content: bytes | None
    new_content: bytes | None
    old: Reader | None
    new: Reader | None

    @cached_property
    def added(self) -> frozenset[int]:
        """Line numbers, from 1. A line that was only indented anew is not among them."""
        old, new = _rows(self.old_content), _rows(self.new_content)
        start = _shared(old, new)
        shared_end = _shared(old[start:][::-1], new[start:][::-1])
        matcher = SequenceMatcher(
            None, old[start : len(old) - shared_end], new[start : len(new) - shared_end]
        )
        return frozenset(
            start + row + 1
            for kind, _, _, first, last in matcher.get_opcodes()
            for row in range(first, last)
            if kind != "equal"
        )

    @property
    def removed_rows(self) -> set[str]:
        """Without their indents."""
        return set(Counter(_rows(self.old_content)) - Counter(_rows(self.new_content)))


@dataclass(frozen=True)
class Change:
    before: Project
    after: Project
    # Each changed path, with the one that it had before.
    origins: Mapping[str, str]

    def __post_init__(self) -> None:
        self.after.previous = self.before

    @classmethod
    def of_branch(cls, directory: Path, base: str | None, commit: str | None) -> "Change":
        """Since the branch left its base; with no commit, the work tree's edits included."""
        after = Snapshot.open(directory, commit)
        changes = find_changes(after.root, base, after.commit)
        before = (
            Snapshot.open(directory, changes.base)
            if changes.base
            else Snapshot(after.root, None, {}, {})
        )
        origins = {file.path: file.old_path or file.path for file in changes.files}
        left = {
            file.old_path: file.old_path
            for file in changes.files
            if file.status is Status.RENAMED and file.old_path
        }
        return cls(Project(before), Project(after), left | origins)

    def edit(self, path: str) -> Edit:
        origin = self.origins.get(path, path)
        return Edit(
            path,
            self.before.files.read(origin),
            self.after.files.read(path),
            self.before.reader(origin),
            self.after.reader(path),
        )


def _shared(old: list[str], new: list[str]) -> int:
    """How many rows they begin with alike."""
    differing = (row for row, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))


def _rows(content: bytes | None) -> list[str]:
    return [row.strip() for row in decoded(content).split("\n")]
