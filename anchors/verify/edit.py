"""A changed file, with a reader for each side that is code."""

from dataclasses import dataclass

from anchors.changes.change import FileChange
from anchors.languages.shared.reader import Reader


@dataclass(frozen=True)
class Edit(FileChange):
    old: Reader | None = None
    new: Reader | None = None

    @classmethod
    def of(cls, file: FileChange, old: Reader | None, new: Reader | None) -> "Edit":
        return cls(file.path, file.status, file.old_path, file.before, file.after, old, new)
