"""The branches of a checkout or a bare mirror, read straight from git."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from intents.git import branch_name, git, git_bytes

_ORIGIN = "refs/remotes/origin/"
_LAST_SECOND = int(datetime(9000, 1, 1, tzinfo=UTC).timestamp())


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    tip: str
    committed_at: datetime
    # Where the local branch and origin's differ: the older of the two.
    other_tip: str | None = None

    @property
    def tips(self) -> tuple[str, ...]:
        return (self.tip, self.other_tip) if self.other_tip else (self.tip,)


def git_time(seconds: str) -> datetime:
    """A commit may claim any date, or none."""
    return datetime.fromtimestamp(min(max(int(seconds or 0), 0), _LAST_SECOND), UTC)


def list_branches(directory: Path) -> list[Branch]:
    """Local branches and origin's, one for each name: the one committed to last."""
    listing = git(
        directory,
        "for-each-ref",
        "--format=%(refname) %(objectname) %(committerdate:unix)",
        "refs/heads/",
        _ORIGIN,
    )
    newest: dict[str, Branch] = {}
    for line in filter(None, listing.split("\n")):
        ref, tip, seconds = line.split(" ")
        if ref == f"{_ORIGIN}HEAD":
            continue
        branch = Branch(branch_name(ref), tip, git_time(seconds))
        local = newest.setdefault(branch.name, branch)
        if local.tip != branch.tip:
            older, newer = sorted((branch, local), key=lambda each: each.committed_at)
            newest[branch.name] = replace(newer, other_tip=older.tip)
    return list(newest.values())


def holds_commit(directory: Path, commit_ids: Iterable[str]) -> bool:
    """Whether the repository has any of them."""
    options = ("--no-walk", "--ignore-missing", "--stdin")
    return bool(git_bytes(directory, "rev-list", *options, stdin="\n".join(commit_ids).encode()))


def touched_files(directory: Path, branch: Branch, base_ref: str) -> tuple[str, ...]:
    """The files that the branch's own commits change: those that the base does not have."""
    # Unlike a three-dot diff, this needs no merge base, which a shallow clone may lack.
    names = git(
        directory,
        "log",
        "-z",
        "--format=",
        "--name-only",
        "--no-renames",
        "--min-parents=1",
        "--no-show-signature",
        *branch.tips,
        f"^{base_ref}",
        "--",
    )
    return tuple(sorted(set(names.split("\0")) - {""}))
