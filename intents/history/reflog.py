"""What a checkout's reflogs add to its commits. A mirror has none, and so says nothing."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from intents.git import branch_name, git
from intents.history.branches import Branch, git_time

_ENTRY = re.compile(r"^(\S+)@\{(\d+)\} (\w+) (.*)$", re.MULTILINE)
_MERGE = re.compile(r"merge (?:refs/heads/|refs/remotes/)?(?:origin/)?(\S+): ")
_RENAME = re.compile(r"Branch: renamed (\S+) to ")
# These only point a branch at commits that exist already.
_POINTING = re.compile(r"[Bb]ranch: |reset: |rebase |merge \S+: ")
_UPSTREAMS = ("FETCH_HEAD", "@{u}", "@{upstream}")


@dataclass(frozen=True, slots=True)
class Move:
    """One update of a branch."""

    to: str
    at: datetime
    # The branch that was merged in, if that is what moved it.
    merged: str | None


class Reflog:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def moves(self, name: str) -> list[Move]:
        """Oldest first."""
        moves = []
        for seconds, commit_id, reason in reversed(self._entries[name]):
            found = _MERGE.match(reason)
            merged = found[1] if found and found[1] not in (name, *_UPSTREAMS) else None
            moves.append(Move(commit_id, git_time(seconds), merged))
        return moves

    def has_own_work(self, branch: Branch) -> bool | None:
        """False for a branch that was only cut from another. None where the reflog cannot tell."""
        entries = self._entries[branch.name]
        if not all(_POINTING.match(reason) for _, _, reason in entries):
            return True
        is_whole = entries and entries[-1][2].startswith("branch: Created")
        upstreams = (f"/{branch.name}", *_UPSTREAMS)
        is_fetched = any(each in reason for _, _, reason in entries for each in upstreams)
        return False if is_whole and not is_fetched and not branch.other_tip else None

    def left_at(self, name: str) -> str | None:
        """A deleted branch's tip when it was last checked out here. Its own reflog went with it."""
        leaving = f"checkout: moving from {name} to "
        tips = (old[0] for new, old in pairwise(self._of_head) if new[2].startswith(leaving))
        return next(tips, None)

    def is_kept(self, name: str) -> bool:
        return bool(self._entries[name])

    def former_names(self, name: str) -> list[str]:
        renames = (_RENAME.match(reason) for _, _, reason in self._entries[name])
        return [branch_name(found[1]) for found in renames if found]

    @cached_property
    def _of_head(self) -> list[tuple[str, str, str]]:
        options = ("--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%H %gs")
        listing = git(self._directory, "log", *options, "HEAD", "--")
        return [line.partition(" ") for line in listing.split("\n")]

    @cached_property
    def _entries(self) -> defaultdict[str, list[tuple[str, str, str]]]:
        """Each local branch's, newest first."""
        options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gD %H %gs")
        entries = defaultdict(list)
        listing = git(self._directory, "log", *options, "--branches", "--")
        for ref, seconds, commit_id, reason in _ENTRY.findall(listing):
            entries[branch_name(ref)].append((seconds, commit_id, reason))
        return entries
