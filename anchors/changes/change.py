"""The repository before and after a change. Summaries, the pack and the checks all read this."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from anchors.changes.files import ChangedFile, FileStatus, find_changes
from anchors.index.snapshot import Snapshot
from anchors.text import text_of


@dataclass(frozen=True)
class FileChange(ChangedFile):
    # As saved. None where the file is absent, skipped or too large.
    before: bytes | None = field(default=None, repr=False)
    after: bytes | None = field(default=None, repr=False)

    @property
    def origin(self) -> str:
        return self.old_path or self.path

    @property
    def is_read(self) -> bool:
        """Whether each side that exists is here."""
        has_before = self.before is not None or self.status is FileStatus.ADDED
        return has_before and (self.after is not None or self.status is FileStatus.DELETED)

    @cached_property
    def old_text(self) -> str:
        return text_of(self.before).replace("\r\n", "\n")

    @cached_property
    def new_text(self) -> str:
        return text_of(self.after).replace("\r\n", "\n")

    @cached_property
    def added(self) -> frozenset[int]:
        """Line numbers, from 1. A line that was only indented anew is not among them."""
        old, new = _rows(self.old_text), _rows(self.new_text)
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
        return set(Counter(_rows(self.old_text)) - Counter(_rows(self.new_text)))


@dataclass(frozen=True)
class Change:
    before: Snapshot
    after: Snapshot
    # Each changed path, with the one that it had before. A rename also deletes its old path.
    origins: Mapping[str, str]
    # Changed too, but a patch only calls them binary.
    unshown: Collection[str] = ()
    missing_base: str = ""

    @classmethod
    def of_branch(cls, directory: Path, base: str | None, commit: str | None) -> "Change":
        return cls.up_to(Snapshot.open(directory, commit), base)

    @classmethod
    def up_to(cls, after: Snapshot, base: str | None) -> "Change":
        """Since the branch left its base; in a work tree, with its edits."""
        changes = find_changes(after.root, base, after.commit)
        before = Snapshot.open(after.root, changes.base) if changes.base else after.emptied()
        left = {file.old_path: file.old_path for file in changes.files if file.old_path}
        return cls(
            before, after, left | origins_of(changes.files), missing_base=changes.missing_base
        )

    def files(self, paths: Collection[str]) -> list[FileChange]:
        self.after.preload(paths)
        self.before.preload(self.origins.get(path, path) for path in paths)
        return [self.file(path) for path in paths]

    def file(self, path: str) -> FileChange:
        named = self.named(path)
        before = self.before.read(named.old_path or path)
        return FileChange(path, named.status, named.old_path, before, self.after.read(path))

    def named(self, path: str) -> ChangedFile:
        """Without reading it."""
        if (origin := self.origins.get(path, path)) != path:
            return ChangedFile(path, FileStatus.RENAMED, origin)
        if path not in self.after.paths:
            return ChangedFile(path, FileStatus.DELETED)
        return ChangedFile(
            path, FileStatus.MODIFIED if path in self.before.paths else FileStatus.ADDED
        )


def origins_of(files: Collection[ChangedFile]) -> dict[str, str]:
    return {file.path: file.old_path or file.path for file in files}


def _shared(old: list[str], new: list[str]) -> int:
    """How many rows they begin with alike."""
    differing = (row for row, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))


def _rows(text: str) -> list[str]:
    return [row.strip() for row in text.split("\n")]
