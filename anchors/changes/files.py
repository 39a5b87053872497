"""Which files a branch, and the work tree on top of it, changed against a base."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from intents.errors import AnchorsError
from intents.git import (
    USUAL_DEFAULTS,
    GitError,
    branch_name,
    current_branch,
    git,
    git_bytes,
    is_shallow,
    trunk_ref,
)

MISSING_BASE_FIX = "Give `--base`, and fetch its history."
_UNREAD = "so committed changes were not read"


class FileStatus(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    status: FileStatus
    old_path: str | None = None


@dataclass(frozen=True, slots=True)
class Changes:
    # Where the branch left its base; None before the first commit.
    base: str | None
    files: tuple[ChangedFile, ...]
    # Why the branch's own commits could not be told from those that it started with, if so.
    missing_base: str = ""


def find_changes(directory: Path, base: str | None = None, commit: str | None = None) -> Changes:
    """Changes since the branch left `base`, which defaults to the default branch.

    With no `commit`, those of the work tree, uncommitted and untracked files included.
    Paths are from the top of the repository.
    """
    tip = resolve_commit(directory, commit or "HEAD")
    if tip is None and commit is not None:
        raise AnchorsError(f"{commit!r} is not a commit of this repository")
    fork, missing_base = tip, ""
    if base:
        fork = _fork_point(directory, base, tip)
    elif tip:
        fork, missing_base = _fork_from_trunk(directory, tip)
    start = fork or git(directory, "hash-object", "-t", "tree", "--stdin")
    sides = (start, tip) if commit and tip else (start,)
    options = ("--name-status", "-z", "-M", "--no-relative", "--no-ext-diff", "--ignore-submodules")
    listing = git_bytes(directory, "diff", *options, *sides, "--")
    changed = {file.path: file for file in _parse_listing(listing)}
    if commit is None:
        for path in _untracked(directory):
            status = FileStatus.MODIFIED if path in changed else FileStatus.ADDED
            changed[path] = ChangedFile(path, status)
    return Changes(fork, tuple(changed[path] for path in sorted(changed)), missing_base)


def resolve_commit(directory: Path, name: str) -> str | None:
    try:
        return git(directory, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        return None


def _fork_point(directory: Path, base: str, tip: str | None) -> str | None:
    # CI checkouts have the base only as a remote branch.
    target = resolve_commit(directory, base) or resolve_commit(directory, f"origin/{base}")
    if not target:
        raise AnchorsError(f"the base {base!r} is not a branch or commit of this repository")
    fork = tip and _merge_base(directory, target, tip)
    if tip and not fork:
        raise AnchorsError(
            f"the base {base!r} shares no commit with this branch;"
            " in a shallow clone, run `git fetch --unshallow`"
        )
    return fork


def _fork_from_trunk(directory: Path, tip: str) -> tuple[str, str]:
    """Where the branch left the trunk. Failing that its tip, and why."""
    trunk = trunk_ref(directory)
    fork = trunk and _merge_base(directory, trunk, tip)
    name = branch_name(trunk or "")
    if fork and name in USUAL_DEFAULTS:
        return fork, ""
    # A clone of one branch may take that branch for the default.
    is_itself = current_branch(directory) == name or (fork == tip and not current_branch(directory))
    if (is_itself or not fork) and is_shallow(directory):
        return fork or tip, f"no base branch was found in this shallow clone, {_UNREAD}"
    if fork:
        return fork, ""
    cause = f"{name} shares no commit with this branch" if trunk else "no base branch was found"
    return tip, f"{cause}, {_UNREAD}"


def _merge_base(directory: Path, target: str, tip: str) -> str | None:
    try:
        return git(directory, "merge-base", target, tip)
    except GitError:
        return None


def _parse_listing(listing: bytes) -> Iterator[ChangedFile]:
    fields = iter(os.fsdecode(listing).split("\0")[:-1])
    statuses = {"A": FileStatus.ADDED, "D": FileStatus.DELETED}
    for letters in fields:
        path = next(fields)
        if letters.startswith("R"):
            yield ChangedFile(next(fields), FileStatus.RENAMED, old_path=path)
        else:
            yield ChangedFile(path, statuses.get(letters, FileStatus.MODIFIED))


def _untracked(directory: Path) -> list[str]:
    options = ("-z", "--others", "--exclude-standard", "--full-name")
    listing = os.fsdecode(git_bytes(directory, "ls-files", *options, "--", ":/"))
    # A nested repository is listed as a folder.
    return [path for path in listing.split("\0") if path and not path.endswith("/")]
