"""Whether a branch's work has reached a long-lived branch, told from git alone."""

import re
from collections.abc import Mapping, Sequence
from operator import attrgetter

from intents.history.arrivals import first_parents, take_ancestors
from intents.history.commits import CommitReader
from intents.history.copies import Copies
from intents.history.records import Commit, Ending, MergeStatus, TrackedBranch
from intents.history.reflog import Reflog

# As git, GitLab, GitHub and Bitbucket word it. GitHub gives the owner first.
_MERGE_SUBJECT = re.compile(
    r"Merge (?:remote-tracking )?branch '(?:origin/)?([^']+)'"
    r"|Merge pull request #\d+ from [^/\s]+/(\S+)"
    r"|Merged in (\S+) \(pull request"
)


class Landing:
    """The commits that just arrived on long-lived branches, and whose work they hold."""

    def __init__(
        self,
        reader: CommitReader,
        reflog: Reflog,
        arrived: Mapping[str, Sequence[Commit]],
        tips: Mapping[str, Sequence[str]],
    ) -> None:
        self._reader = reader
        self._reflog = reflog
        self._tips = [tip for each in tips.values() for tip in each]
        self._copies = Copies(reader.directory)
        # Of a commit that arrived on several branches, the first arrival counts.
        every = [commit for commits in arrived.values() for commit in commits]
        latest_first = sorted(every, key=attrgetter("reached_at"), reverse=True)
        self._commits = {commit.id: commit for commit in latest_first}
        self._own_line = {
            each.id for tip in self._tips for each in first_parents(tip, self._commits)
        }
        self._merges = [commit for commit in self._commits.values() if commit.is_merge]
        named = [(name, merge) for merge in self._merges if (name := _merged_name(merge))]
        named += [
            (move.merged, self._commits[move.to])
            for trunk, commits in arrived.items()
            for move in (reflog.moves(trunk) if commits else ())
            if move.merged and move.to in self._commits
        ]
        named.sort(key=lambda pair: pair[1].reached_at)
        self._named = {name: commit for name, commit in named if name not in tips}

    def by_name(self, name: str) -> Ending | None:
        """A merge commit, or the reflog, says that this branch was merged."""
        names = (name, *self._reflog.former_names(name)) if self._named else ()
        return next((_merged_by(self._named[each]) for each in names if each in self._named), None)

    def by_tip(self, tip: str) -> Ending | None:
        if tip not in self._commits:
            return None
        is_dated = tip not in self._own_line
        return _merged_by(self._commits[tip]) if is_dated else Ending(MergeStatus.MERGED)

    def has_merge_of(self, tip: str) -> bool:
        """A merge commit brought this commit in, as the end of a line of work."""
        return tip not in self._own_line and any(tip in each.parents[1:] for each in self._merges)

    def came_with_another(self, name: str, tip: str) -> bool:
        """The merge that brought this commit in names another branch."""
        return tip in self._commits and any(
            each.id == tip
            for other, merge in self._named.items()
            if other != name
            for each in self._brought_by(merge)
        )

    def touches(self, tracked: TrackedBranch) -> bool:
        """False rules out a copy, without asking git."""
        files = set(tracked.files)
        return any(not files.isdisjoint(each.files) for each in self._commits.values())

    def copies_of(self, own: Sequence[Commit]) -> dict[str, Commit]:
        return self._copies.find(own, list(self._commits.values()))

    def by_copies(self, own: Sequence[Commit], copies: Mapping[str, Commit]) -> Ending | None:
        """Each of the branch's commits has been squashed or picked, the last of them just now."""
        if not copies:
            return None
        missing = {each.id for each in own if each.files and each.id not in copies}
        if missing:
            since_fork = self._reader.read(self._tips, [own[0].id])
            missing -= self._copies.find(own, since_fork).keys()
        return None if missing else _merged_by(max(copies.values(), key=attrgetter("reached_at")))

    def by_files(self, files: Sequence[str]) -> Ending | None:
        """A deleted branch was squashed with last commits, or conflicts, that no sync saw."""
        covering = (each for each in self._commits.values() if set(files) <= set(each.files))
        squash = next(covering, None) if files else None
        return _merged_by(squash) if squash else None

    def _brought_by(self, merge: Commit) -> list[Commit]:
        rest = dict(self._commits)
        if merge.is_merge:
            list(take_ancestors(merge.parents[0], rest))
        return list(take_ancestors(merge.id, rest))


def _merged_name(merge: Commit) -> str | None:
    found = _MERGE_SUBJECT.match(merge.message)
    return next(filter(None, found.groups())) if found else None


def _merged_by(commit: Commit) -> Ending:
    return Ending(MergeStatus.MERGED, commit.reached_at)
