"""Reads commits, with their messages and files."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Self

from intents.git import (
    DEFAULT_TIMEOUT_SECONDS,
    GitError,
    branch_name,
    common_directory,
    git,
    is_shallow,
)
from intents.history.branches import git_time
from intents.history.records import Commit

if TYPE_CHECKING:
    from git import Repo

MAX_COMMITS_PER_BRANCH = 2000
MAX_MESSAGE_CHARACTERS = 20_000

# No path is empty, so an empty field marks the start of a commit whatever its message holds.
_FORMAT = "--format=%x00%H %at %ct %P%x00%B"
# A person's git settings must not change what is printed.
_PLAIN = ("--no-show-signature", "--no-renames", "--no-notes", "--root", "--encoding=UTF-8")
PLAIN_PATCH = (
    *("--patch", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--src-prefix=a/", "--dst-prefix=b/"),
)


class CommitReader:
    """One job's view of a repository. GitPython is loaded only if there is a commit to read."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def read(self, tips: Iterable[str], without: Iterable[str]) -> list[Commit]:
        """The commits that the tips reach and `without` does not, newest first."""
        from git import GitCommandError

        try:
            output: bytes = self._repository.git.log(
                *("-z", _FORMAT, "--name-only", "--date-order", *_PLAIN),
                f"--max-count={MAX_COMMITS_PER_BRANCH}",
                *_revisions(tips, without),
                stdout_as_string=False,
                kill_after_timeout=DEFAULT_TIMEOUT_SECONDS,
            )
        except GitCommandError as error:
            raise GitError(f"git log failed: {' '.join(error.stderr.split())}") from None
        commits = _parse(output.decode(errors="replace"))
        # Where a shallow clone is cut off, a commit seems to add every file.
        return [
            replace(commit, files=()) if not commit.parents and self._is_shallow else commit
            for commit in commits
        ]

    def ids(self, tips: Iterable[str], without: Iterable[str]) -> list[str]:
        return git(self.directory, "rev-list", *_revisions(tips, without)).split()

    def last_before(self, tips: Iterable[str], moment: datetime) -> list[str]:
        """The commit at which the branch's own line stood then, if it is that old."""
        options = ("--first-parent", "--max-count=1", f"--before=@{int(moment.timestamp())} +0000")
        return git(self.directory, "rev-list", *options, *_revisions(tips, ())).split()

    def branches_holding(self, commit_id: str) -> set[str]:
        if not git(self.directory, "rev-list", "--no-walk", *_revisions([commit_id], ())):
            return set()
        options = ("--format=%(refname)", f"--contains={commit_id}")
        return set(map(branch_name, git(self.directory, "for-each-ref", *options).split("\n")))

    @cached_property
    def _repository(self) -> "Repo":
        from git import Repo

        home = common_directory(self.directory)
        repository = self._stack.enter_context(Repo(home))
        # Under a git hook, the inherited variables name the hook's repository.
        repository.git.update_environment(GIT_DIR=str(home), GIT_COMMON_DIR=str(home))
        return repository

    @cached_property
    def _is_shallow(self) -> bool:
        return is_shallow(self.directory)


def _revisions(tips: Iterable[str], without: Iterable[str]) -> list[str]:
    # A remembered tip may have been collected since, or never fetched into a fresh mirror.
    return ["--ignore-missing", *tips, *(f"^{tip}" for tip in without), "--"]


def _parse(output: str) -> Iterator[Commit]:
    fields = iter(output.split("\0")[1:])
    for header in fields:
        commit_id, authored, committed, *parents = header.rstrip(" ").split(" ")
        message = next(fields)
        files = list(takewhile(bool, fields))
        yield Commit(
            commit_id,
            tuple(parents),
            git_time(authored),
            git_time(committed),
            message[:MAX_MESSAGE_CHARACTERS],
            tuple(name.removeprefix("\n") for name in files),
        )
