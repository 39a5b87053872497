"""Finds a named branch's code, and tells cheaply whether it has changed."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot.services.gateway.refusal import RefusalError
from intents.git import current_branch, git_bytes
from intents.history.branches import list_branches

MAX_BRANCH_LENGTH = 1000
_HEAD = "# branch.head "
_NEVER_IN_A_BRANCH = frozenset(" *?[\\")


class CodeSource(NamedTuple):
    """Two are equal only if the code is the same."""

    directory: Path
    branch: str | None
    # None for the work tree, uncommitted changes included.
    commit: str | None
    edits: tuple[object, ...] = ()


def find_source(directory: Path, branch: str | None, last: CodeSource | None) -> CodeSource:
    """The work tree that has the branch checked out, or else its newest commit."""
    if branch is None and _is_work_tree(directory):
        return _work_tree(directory)
    if last and last.commit is None and _is_work_tree(last.directory):
        source = _work_tree(last.directory)
        if source.branch == branch:
            return source
    name = branch or current_branch(directory) or ""
    places = _places(directory, name)
    for _, work_tree in places:
        # A bare repository is listed as the work tree of its default branch.
        if work_tree and _is_work_tree(Path(work_tree)):
            return _work_tree(Path(work_tree))
    tips = {tip for tip, _ in places}
    if len(tips) > 1:
        tips = {each.tip for each in list_branches(directory) if each.name == name}
    if tips:
        return CodeSource(directory, name, tips.pop())
    # Before its first commit, a branch has no ref.
    if name == current_branch(directory) and _is_work_tree(directory):
        return _work_tree(directory)
    fix = "check its spelling; a new branch must be pushed, and fetched where the gateway runs"
    raise RefusalError(404, "unknown_branch", "the repository has no such branch", fix)


def _places(directory: Path, name: str) -> list[tuple[str, str]]:
    """The tips of the local branch and of origin's, each with the work tree that is on it."""
    if len(name) > MAX_BRANCH_LENGTH or not name.isprintable() or _NEVER_IN_A_BRANCH & set(name):
        return []
    refs = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
    fields = "--format=%(refname) %(objectname) %(worktreepath)%00"
    listing = os.fsdecode(git_bytes(directory, "for-each-ref", fields, *refs))
    rows = (row.split(" ", 2) for row in listing.split("\0\n")[:-1])
    return [(tip, work_tree) for ref, tip, work_tree in rows if ref in refs]


def _is_work_tree(directory: Path) -> bool:
    return (directory / ".git").exists()


def _work_tree(directory: Path) -> CodeSource:
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames")
    status = git_bytes(directory, "status", *options, "-uall", "--ignore-submodules")
    rows = os.fsdecode(status).split("\0")
    head = next(row for row in rows if row.startswith(_HEAD)).removeprefix(_HEAD)
    edits: list[object] = [status]
    for row in rows:
        # A file that is edited again keeps its row.
        if fields := {"?": 1, "1": 8, "u": 10}.get(row[:1]):
            with suppress(OSError):
                found = (directory / row.split(" ", fields)[-1]).lstat()
                edits.append((found.st_ctime_ns, found.st_size))
    return CodeSource(directory, None if head == "(detached)" else head, None, tuple(edits))
