"""Finds a branch's commits again after a squash, a rebase or a cherry-pick."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from intents.git import GitError, git_bytes
from intents.history.arrivals import first_parents, take_ancestors
from intents.history.commits import PLAIN_PATCH
from intents.history.quoting import squashed_messages
from intents.history.records import Commit

# Git keeps whole seconds, so a script's commits may all seem as old as their squash.
MAX_ENDS_TRIED = 4

# Without context lines, a change has the same patch id wherever it is applied.
_PATCH = (*PLAIN_PATCH, "--unified=0", "--full-index", "--no-renames")
_LOG = ("log", "--format=commit %H", "--no-merges", "--no-show-signature", "--no-walk", *_PATCH)


class Copies:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        # By commit id, or by a range as `git diff` takes it.
        self._patch_ids: dict[str, str | None] = {}

    def find(self, own: Sequence[Commit], landed: Sequence[Commit]) -> dict[str, Commit]:
        """For each of a branch's commits, the landed one that holds it. Both are newest first."""
        files = {path for commit in own for path in commit.files}
        alike = [each for each in landed if each.files and files.issuperset(each.files)]
        found: dict[str, Commit] = {}
        if alike:
            self._read_patch_ids([*own, *alike])
            by_patch = {self._patch_ids[commit.id]: commit for commit in alike}
            for commit in own:
                if (patch := self._patch_ids[commit.id]) and patch in by_patch:
                    found[commit.id] = by_patch[patch]
        for squash in alike:
            for span, commits in _spans(own, squash, alike[0].id):
                if (patch := self._span_id(span)) and patch == self._patch_ids[squash.id]:
                    found = dict.fromkeys(commits, squash) | found
        own_ids = {commit.id for commit in own}
        for squash in landed:
            listed = own_ids.intersection(squashed_messages(squash.message))
            found = dict.fromkeys(listed, squash) | found
        return found

    def _read_patch_ids(self, commits: Sequence[Commit]) -> None:
        if unknown := [each.id for each in commits if each.id not in self._patch_ids]:
            self._patch_ids |= dict.fromkeys(unknown) | self._hash(*_LOG, *unknown)

    def _span_id(self, span: str) -> str | None:
        if span not in self._patch_ids:
            try:
                hashed = self._hash("diff", *_PATCH, span)
            except GitError:
                # No merge base: unrelated histories, or a shallow clone.
                hashed = {}
            self._patch_ids[span] = next(iter(hashed.values()), None)
        return self._patch_ids[span]

    def _hash(self, *arguments: str) -> dict[str, str]:
        """The patch id of each commit that the git command prints."""
        patches = git_bytes(self._directory, *arguments, "--")
        words = git_bytes(self._directory, "patch-id", "--stable", stdin=patches).decode().split()
        return dict(zip(words[1::2], words[::2], strict=True))


def _spans(own: Sequence[Commit], squash: Commit, trunk: str) -> Iterator[tuple[str, list[str]]]:
    """The stretches of the branch that the squash may be of. The branch may have gone on since."""
    by_id = {commit.id: commit for commit in own}
    earlier = [commit for commit in own if commit.committed_at <= squash.committed_at]
    tied = sum(commit.committed_at == squash.committed_at for commit in earlier)
    for end in dict.fromkeys([own[0], *earlier[: min(tied + 1, MAX_ENDS_TRIED)]]):
        yield f"{trunk}...{end.id}", [each.id for each in take_ancestors(end.id, dict(by_id))]
        # A second squash of one branch holds only what came after the first.
        files: set[str] = set()
        line = first_parents(end.id, by_id)
        for count, start in enumerate(line[:-1], 1):
            files.update(start.files)
            if not files.issubset(squash.files):
                break
            if count > 1 and len(files) == len(squash.files):
                yield f"{start.parents[0]}..{end.id}", [each.id for each in line[:count]]
