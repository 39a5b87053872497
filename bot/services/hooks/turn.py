"""What the work tree held when an agent's turn began, so that only its own changes are blamed."""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from anchors.history.cache import read_cache, write_cache
from anchors.text import text_of
from intents.git import DEFAULT_TIMEOUT_SECONDS, GitError, git, git_bytes

MAX_NOTED_FILES = 200
MAX_NOTED_BYTES = 2**18
# By the first letter of an entry of `git status --porcelain=v2`, the fields before its path.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_HEAD = "# branch.oid "


class AgentTurn(NamedTuple):
    began: float
    # None before the first commit.
    commit: str | None
    # For each file that differed from the commit, a mark of each row; None if it was not read.
    uncommitted: dict[str, list[int] | None]

    @classmethod
    def beginning(cls, top: Path, seconds: float = DEFAULT_TIMEOUT_SECONDS) -> "AgentTurn":
        began = time.time()
        options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall")
        listing = git_bytes(top, "status", *options, "--ignore-submodules", timeout=seconds)
        entries = os.fsdecode(listing).split("\0")
        head = next(each.removeprefix(_HEAD) for each in entries if each.startswith(_HEAD))
        uncommitted = {
            path: _row_marks(top / path) if number < MAX_NOTED_FILES else None
            for number, path in enumerate(_paths(entries))
        }
        return cls(began, None if head == "(initial)" else head, uncommitted)

    @classmethod
    def load(cls, file: Path) -> "AgentTurn | None":
        saved = read_cache(file)
        return cls(**saved) if saved else None

    def is_as_it_began(self, top: Path) -> bool:
        now = AgentTurn.beginning(top)
        return (now.commit, now.uncommitted) == (self.commit, self.uncommitted)

    def base(self, top: Path) -> str | None:
        """The newest commit that is not the agent's. It may have pulled, or switched branch."""
        if self.commit is None:
            return None
        since = git(top, "rev-list", "--first-parent", "--timestamp", f"{self.commit}..HEAD", "--")
        commits = map(str.split, since.splitlines())
        return next((name for at, name in commits if int(at) < int(self.began)), self.commit)

    def wrote(self, top: Path, path: str, line: int | None) -> bool:
        """Whether a change since the commit is the agent's. A removal has no line to tell by."""
        if path not in self.uncommitted:
            return True
        before, now = self.uncommitted[path], _row_marks(top / path)
        if before is None or now is None or line is None:
            return False
        from difflib import SequenceMatcher

        kept = SequenceMatcher(None, before, now).get_matching_blocks()
        return not any(start < line <= start + size for _, start, size in kept)


def note_turn(top: Path, file: Path, seconds: float, *, is_new: bool) -> None:
    """Compaction runs the start hook in the middle of a turn. With no note, nothing is blamed."""
    with suppress(OSError, GitError):
        if is_new or not file.exists():
            file.unlink(missing_ok=True)
            write_cache(file, AgentTurn.beginning(top, seconds)._asdict())


def _paths(entries: list[str]) -> Iterator[str]:
    for entry in entries:
        if fields := _FIELDS_BEFORE_PATH.get(entry[:1]):
            yield entry.split(" ", fields)[-1]


def _row_marks(file: Path) -> list[int] | None:
    """Two bytes a row: enough to line two versions up, and too few to give a secret away."""
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_NOTED_BYTES:
            return None
        rows = text_of(file.read_bytes()).split("\n")
    except OSError:
        return None
    return [zlib.crc32(row.strip().encode(errors="replace")) & 0xFFFF for row in rows]
