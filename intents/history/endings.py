"""Adds what the forge knows to what git showed about which branches have ended."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from intents.history.records import (
    Ending,
    MergeStatus,
    Poll,
    Survey,
    SyncMemory,
    TrackedBranch,
    TrackedPullRequest,
)


def follow_pull_requests(survey: Survey, memory: SyncMemory, poll: Poll, now: datetime) -> None:
    """End, reopen or hold back the survey's branches as their pull requests say."""
    just_ended = ended_pull_requests(memory, poll)
    for name, pull in _deciding({**memory.pull_requests, **poll.pull_requests}).items():
        if name in survey.long_lived:
            continue
        tracked = survey.branches.get(name)
        if pull.status is MergeStatus.OPEN:
            _keep_open(survey, name, memory.branches.get(name))
        elif tracked and tracked.status is MergeStatus.OPEN and _covers(pull, tracked):
            survey.endings[name] = Ending(pull.status, pull.ended_at)
            closed_at = now if pull.status is MergeStatus.CLOSED else None
            survey.branches[name] = replace(tracked, status=pull.status, closed_at=closed_at)
        elif pull.number in just_ended and (tracked is None or name in survey.endings):
            merged_in_git = (
                name in survey.endings and survey.endings[name].status is MergeStatus.MERGED
            )
            if pull.status is MergeStatus.MERGED or not merged_in_git:
                survey.endings[name] = Ending(pull.status, pull.ended_at)
        if just_ended.get(pull.number) is MergeStatus.MERGED and name in survey.endings:
            _follow_into_base(survey, name, poll.bases[pull.number])


def _follow_into_base(survey: Survey, name: str, base: str) -> None:
    """Work merged into a branch that is itself unmerged has not landed. It goes on there."""
    tracked = survey.branches.get(base)
    if tracked and tracked.status is MergeStatus.OPEN and tracked.started_at:
        del survey.endings[name]
        survey.renamed[name] = base


def ended_pull_requests(memory: SyncMemory, poll: Poll) -> dict[int, MergeStatus]:
    """Those that this poll found merged or closed."""
    return {
        number: pull.status
        for number, pull in poll.pull_requests.items()
        if pull.status is not MergeStatus.OPEN
        and (
            number not in memory.pull_requests or memory.pull_requests[number].status != pull.status
        )
    }


def _deciding(pulls: Mapping[int, TrackedPullRequest]) -> dict[str, TrackedPullRequest]:
    """For each branch: an open pull request, or else the one that ended last."""

    def weight(pull: TrackedPullRequest) -> tuple[bool, datetime]:
        return pull.status is MergeStatus.OPEN, pull.ended_at or pull.updated_at

    return {pull.branch: pull for pull in sorted(pulls.values(), key=weight)}


def _covers(pull: TrackedPullRequest, tracked: TrackedBranch) -> bool:
    """False for a branch that went on after its pull request, or that only reuses the name."""
    if pull.head == tracked.branch.tip:
        return True
    return bool(
        tracked.started_at and pull.ended_at and tracked.branch.committed_at < pull.ended_at
    )


def _keep_open(survey: Survey, name: str, before: TrackedBranch | None) -> None:
    tracked = survey.branches.get(name)
    if tracked and tracked.status is MergeStatus.CLOSED:
        survey.branches[name] = replace(tracked, status=MergeStatus.OPEN, closed_at=None)
    elif survey.endings.get(name) == Ending(MergeStatus.CLOSED):
        # Gone from git, or never fetched. The forge has yet to say whether it was merged.
        del survey.endings[name]
        if before:
            survey.branches[name] = before
