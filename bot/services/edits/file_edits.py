"""What a tool call would do to one file. Each is carried out in memory only."""

from dataclasses import dataclass
from typing import NamedTuple

# In characters, by one replacement.
MAX_GROWTH = 2**20


class MisfitError(Exception):
    """The edit does not fit the file's text."""


@dataclass(frozen=True, repr=False)
class FileEdit:
    """By itself, a piece for somewhere in the file. Its subclasses say where."""

    # As the agent wrote it.
    path: str
    # What it brings in.
    text: str

    def applied(self, content: str | None) -> str | None:
        """None stands for no file. Raises MisfitError."""
        raise MisfitError


@dataclass(frozen=True, repr=False)
class Write(FileEdit):
    appends: bool = False

    def applied(self, content: str | None) -> str:
        return (content or "") + self.text if self.appends else self.text


@dataclass(frozen=True, repr=False)
class Delete(FileEdit):
    def applied(self, content: str | None) -> None:
        return None


@dataclass(frozen=True, repr=False)
class Copy(FileEdit):
    """Its content is that of `source`."""

    source: str
    moves: bool = False

    def applied(self, content: str | None) -> str:
        if content is None:
            raise MisfitError
        return content


@dataclass(frozen=True, repr=False)
class Replace(FileEdit):
    old: str
    everywhere: bool = False

    def applied(self, content: str | None) -> str:
        old = self.old.replace("\r\n", "\n")
        if not old and not content:
            return self.text
        if not old or not content or old not in content:
            raise MisfitError
        count = content.count(old) if self.everywhere else 1
        if count * len(self.text) > MAX_GROWTH:
            raise MisfitError
        return content.replace(old, self.text, count)


@dataclass(frozen=True, repr=False)
class Hunk(FileEdit):
    """Whole rows. `text` is the added ones."""

    old: tuple[str, ...]
    new: tuple[str, ...]
    # Counted from 0. With no old rows, None means the end.
    near: int | None = None
    # A row that comes before it, such as a function's first.
    below: str = ""

    def applied(self, content: str | None) -> str:
        if content is None and (self.old or self.near):
            raise MisfitError
        rows = content.removesuffix("\n").split("\n") if content else []
        start = self._start([row.strip() for row in rows])
        return "\n".join([*rows[:start], *self.new, *rows[start + len(self.old) :], ""])

    def _start(self, rows: list[str]) -> int:
        if not self.old:
            return len(rows) if self.near is None else self.near
        old = [row.strip() for row in self.old]
        first = rows.index(self.below) if self.below and self.below in rows else 0
        starts = sorted(range(first, len(rows)), key=lambda row: abs(row - (self.near or 0)))
        for start in starts:
            if rows[start] == old[0] and rows[start : start + len(old)] == old:
                return start
        raise MisfitError


class Unread(NamedTuple):
    """A call, or a part of one, whose effect is not known."""

    cause: str
    # Its words, if it may write a file: a name among them may be about to exist.
    may_write: str = ""


Effect = FileEdit | Unread
