"""Which files a branch, and the work tree on top of it, changed against a base."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from intents.errors import AnchorsError
from intents.git import USUAL_DEFAULTS, GitError, current_branch, default_branch_ref, git, git_bytes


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


def find_changes(directory: Path, base: str | None = None, commit: str | None = None) -> Changes:
    """Changes since the branch left `base`, which defaults to the default branch.

    With no `commit`, those of the work tree, uncommitted and untracked files included.
    Paths are from the top of the repository.
    """
    tip = resolve_commit(directory, commit or "HEAD")
    if tip is None and commit is not None:
        raise AnchorsError(f"{commit!r} is not a commit of this repository")
    fork = _fork_point(directory, base, tip)
    start = fork or git(directory, "hash-object", "-t", "tree", "--stdin")
    sides = (start, tip) if commit and tip else (start,)
    options = ("--name-status", "-z", "-M", "--no-relative", "--no-ext-diff", "--ignore-submodules")
    listing = git_bytes(directory, "diff", *options, *sides, "--")
    changed = {file.path: file for file in _parse_listing(listing)}
    if commit is None:
        for path in _untracked(directory):
            status = FileStatus.MODIFIED if path in changed else FileStatus.ADDED
            changed[path] = ChangedFile(path, status)
    return Changes(fork, tuple(changed[path] for path in sorted(changed)))


def has_default_base(directory: Path) -> bool:
    """False if commits on this branch cannot be told from those that it started with."""
    default, branch = default_branch_ref(directory), current_branch(directory)
    if default is None:
        return resolve_commit(directory, "HEAD") is None
    if default == f"refs/heads/{branch}":
        branches = git(directory, "for-each-ref", "--format=%(refname)", "refs/heads").split()
        return branch in USUAL_DEFAULTS or len(branches) == 1
    try:
        return bool(git(directory, "merge-base", default, "HEAD"))
    except GitError:
        return False


def resolve_commit(directory: Path, name: str) -> str | None:
    try:
        return git(directory, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError:
        return None


def _fork_point(directory: Path, base: str | None, tip: str | None) -> str | None:
    name = base or default_branch_ref(directory)
    # CI checkouts have the base only as a remote branch.
    target = name and (
        resolve_commit(directory, name) or resolve_commit(directory, f"origin/{name}")
    )
    if base and not target:
        raise AnchorsError(f"the base {base!r} is not a branch or commit of this repository")
    if not target or not tip:
        return tip
    try:
        return git(directory, "merge-base", target, tip)
    except GitError:
        if base is None:
            return tip
        raise AnchorsError(
            f"the base {base!r} shares no commit with this branch;"
            " in a shallow clone, run `git fetch --unshallow`"
        ) from None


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
