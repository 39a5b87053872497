"""Compares a repository's branches with the remembered ones, and reads only those that moved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

from intents.git import branch_name, default_branch_ref, trunk_ref
from intents.history.arrivals import with_landing_times
from intents.history.branches import Branch, list_branches
from intents.history.commits import CommitReader
from intents.history.landing import Landing
from intents.history.quoting import is_reverting, reverted_ids, squashed_messages
from intents.history.records import Commit, Ending, MergeStatus, Survey, TrackedBranch
from intents.history.reflog import Reflog


def survey_branches(
    directory: Path,
    known: Mapping[str, TrackedBranch],
    *,
    long_lived: Collection[str],
    since: datetime,
    awaited: Collection[str] = (),
    last_sync: datetime | None = None,
) -> Survey:
    """Find new commits, and the branches that were renamed, merged or deleted.

    `long_lived` holds patterns; the default branch always counts. A long-lived branch seen for
    the first time is read back to `since`. `awaited` names the branches that chat intents wait
    on, which may have come and gone between two syncs.
    """
    present = {branch.name: branch for branch in list_branches(directory)}
    trunks = {name for name in present for pattern in long_lived if fnmatchcase(name, pattern)}
    default = branch_name(trunk_ref(directory) or "")
    lacks_trunk = bool(present) and not trunks and default not in present
    if lacks_trunk:
        default = branch_name(default_branch_ref(directory) or "")
    trunks |= {default} & present.keys()
    remembered = {name: known[name] for name in present if name in known}
    survey = Survey(remembered, frozenset(trunks), lacks_trunk)
    with CommitReader(directory) as reader:
        surveyor = _Surveyor(reader, survey, present, known)
        surveyor.follow_renames(awaited)
        surveyor.read_long_lived(default, since, last_sync)
        surveyor.read_short_lived()
        surveyor.account_for_missing(awaited)
    return survey


class _Surveyor:
    def __init__(
        self,
        reader: CommitReader,
        survey: Survey,
        present: Mapping[str, Branch],
        known: Mapping[str, TrackedBranch],
    ) -> None:
        self._reader = reader
        self._reflog = Reflog(reader.directory)
        self._survey = survey
        self._present = present
        self._known = dict(known)
        self._trunk_tips = {name: present[name].tips for name in sorted(survey.long_lived)}

    def follow_renames(self, awaited: Collection[str]) -> None:
        new = self._present.keys() - self._known.keys()
        for old in sorted({*self._known, *awaited} - self._present.keys()):
            for name in [each for each in sorted(new) if old in self._reflog.former_names(each)][
                :1
            ]:
                self._survey.renamed[old] = name
                if old in self._known:
                    self._known[name] = self._known.pop(old)

    def read_long_lived(self, default: str, since: datetime, last_sync: datetime | None) -> None:
        for name, tips in self._trunk_tips.items():
            self._survey.branches[name] = TrackedBranch(self._present[name])
            before = self._known.get(name)
            # One with commits of its own has only now become long-lived.
            if before and before.started_at is None:
                if not self._has_moved(name):
                    continue
                commits, not_before = self._reader.read(tips, before.branch.tips), last_sync
                self._survey.dropped[name] = self._reader.ids(before.branch.tips, tips)
            else:
                inherited = () if name == default else self._trunk_tips.get(default, ())
                commits, not_before = self._read_back(name, inherited, since), None
            moves = self._reflog.moves(name)
            self._survey.arrived[name] = with_landing_times(commits, tips, moves, not_before)
            if self._survey.dropped.get(name) or any(is_reverting(c.message) for c in commits):
                commits = [*commits, *self._read_back(name, (), since)]
            self._survey.reverted[name] = self._reverted_among(commits)

    def read_short_lived(self) -> None:
        for name in sorted(self._present.keys() - self._survey.long_lived):
            before = self._known.get(name)
            ending = (
                self._landed(before) if before and before.status != MergeStatus.MERGED else None
            )
            if self._has_moved(name):
                tracked, ending = self._read(self._present[name], before, ending)
            else:
                tracked = self._known[name]
            if ending:
                self._survey.endings[name] = ending
                tracked = replace(tracked, status=MergeStatus.MERGED, closed_at=None)
            self._survey.branches[name] = tracked

    def account_for_missing(self, awaited: Collection[str]) -> None:
        for name in sorted({*self._known, *awaited} - {*self._present, *self._survey.renamed}):
            before = self._known.get(name)
            if before and before.status is not MergeStatus.OPEN:
                self._survey.cleared_away.add(name)
            elif ending := self._landed_unseen(name) or (
                before and self._landed(before, is_gone=True)
            ):
                self._survey.endings[name] = ending
            elif successor := self._successor(before) if before else None:
                self._survey.renamed[name] = successor
            else:
                ending = self._landing.by_name(name)
                ending = ending or self._landing.by_files(before.files if before else ())
                self._survey.endings[name] = ending or Ending(MergeStatus.CLOSED)

    @cached_property
    def _landing(self) -> Landing:
        return Landing(self._reader, self._reflog, self._survey.arrived, self._trunk_tips)

    def _has_moved(self, name: str) -> bool:
        return name not in self._known or self._known[name].branch != self._present[name]

    def _read_back(self, name: str, without: Sequence[str], since: datetime) -> list[Commit]:
        """What landed since then, however long ago it was written."""
        tips = self._trunk_tips[name]
        # A fast-forward brings old commits with no new one on top.
        moves = pairwise(self._reflog.moves(name))
        leaps = [old.to for old, new in moves if new.merged and new.at >= since]
        edge = self._reader.last_before(leaps[:1] or tips, since)
        return self._reader.read(tips, [*without, *edge])

    def _own_commits(self, branch: Branch) -> list[Commit]:
        return self._reader.read(branch.tips, chain(*self._trunk_tips.values()))

    def _reverted_among(self, commits: Sequence[Commit]) -> set[str]:
        found = reverted_ids({commit.id: commit.message for commit in commits})
        for commit in commits:
            found |= reverted_ids(squashed_messages(commit.message))
            if commit.is_merge and commit.id in found:
                found.update(self._reader.ids([commit.id], commit.parents[:1]))
        return found

    def _read(
        self, branch: Branch, before: TrackedBranch | None, old_tip_landed: Ending | None
    ) -> tuple[TrackedBranch, Ending | None]:
        """The branch as it is now, and its ending if all of its work has landed."""
        name = branch.name
        commits = self._survey.unmerged[name] = self._own_commits(branch)
        self._survey.reverted[name] = self._reverted_among(commits)
        tracked = TrackedBranch(branch)
        if commits:
            ending = self._copied(commits)
            files = tuple(sorted({path for commit in commits for path in commit.files}))
            # Unlanded commits that no other branch holds are its own, however it came by them.
            if self._is_only_stacked(branch) and (ending or self._is_shared(branch, commits)):
                return replace(tracked, files=files), None
            started_at = min(commit.authored_at for commit in commits)
            tracked = replace(tracked, started_at=started_at, files=files)
        else:
            ending = self._landing.by_name(name)
            if self._landing.has_merge_of(branch.tip) and self._is_own_tip(branch):
                ending = ending or self._landing.by_tip(branch.tip)
        was_merged = before is not None and before.status is MergeStatus.MERGED
        if ending or not before or not (was_merged or old_tip_landed):
            return tracked, ending
        # Catching up with the trunk after the merge is no new work.
        new = set(self._reader.ids(branch.tips, before.branch.tips)) if commits else set()
        if any(commit.id in new and not commit.is_merge for commit in commits):
            return tracked, None
        return replace(tracked, status=MergeStatus.MERGED), old_tip_landed

    def _landed(self, tracked: TrackedBranch, *, is_gone: bool = False) -> Ending | None:
        """The commits that the last sync saw were merged, squashed or rebased."""
        branch = tracked.branch
        if by_tip := self._landing.by_tip(branch.tip):
            # A branch with no commits of its own is an ancestor too.
            is_own = tracked.started_at and (is_gone or self._is_own_tip(branch))
            return self._landing.by_name(branch.name) or (by_tip if is_own else None)
        ending = self._copied(self._own_commits(branch)) if self._landing.touches(tracked) else None
        return ending if tracked.started_at else None

    def _landed_unseen(self, name: str) -> Ending | None:
        """It was squashed and deleted with commits that no sync saw."""
        tip = self._reflog.left_at(name)
        own = self._reader.read([tip], chain(*self._trunk_tips.values())) if tip else []
        if ending := self._copied(own) if own else None:
            self._survey.unmerged[name] = own
            self._survey.reverted[name] = self._reverted_among(own)
        return ending

    def _copied(self, own: Sequence[Commit]) -> Ending | None:
        copies = self._landing.copies_of(own)
        self._survey.copies |= copies
        return self._landing.by_copies(own, copies)

    def _is_shared(self, branch: Branch, commits: Sequence[Commit]) -> bool:
        newest = next((commit.id for commit in commits if not commit.is_merge), branch.tip)
        return len(self._reader.branches_holding(newest) & self._present.keys()) > 1

    def _is_own_tip(self, branch: Branch) -> bool:
        has_work = self._reflog.has_own_work(branch)
        if has_work is None:
            is_borrowed = self._landing.came_with_another(branch.name, branch.tip)
            return not (is_borrowed or self._is_only_stacked(branch))
        return has_work

    def _is_only_stacked(self, branch: Branch) -> bool:
        """Just cut from another unmerged branch, whose merge will not be this one's."""
        has_work = self._reflog.has_own_work(branch)
        if has_work is not None:
            return not has_work
        before = self._known.get(branch.name)
        if before and before.started_at:
            return False
        # Of two new branches at one commit, either may be the one that was only cut.
        others = [each.branch for each in self._known.values() if each.started_at]
        others += [each for name, each in self._present.items() if name not in self._trunk_tips]
        return any(
            other.tip == branch.tip and other.name != branch.name and other.name in self._present
            for other in others
        )

    def _successor(self, gone: TrackedBranch) -> str | None:
        """The one branch that carries on from a vanished one."""
        tip = gone.branch.tip
        if gone.started_at:
            heirs = self._reader.branches_holding(tip) & self._present.keys()
            heirs -= self._survey.long_lived & self._known.keys()
        else:
            # With no commits to go by, a reflog would have told of a rename.
            new = self._present.keys() - self._known.keys()
            heirs = {
                name
                for name in new
                if self._present[name].tip == tip and not self._reflog.is_kept(name)
            }
        return heirs.pop() if len(heirs) == 1 else None
