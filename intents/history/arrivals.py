"""When each commit reached a long-lived branch, which may be long after it was made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from intents.history.records import Commit
from intents.history.reflog import Move


def with_landing_times(
    commits: Sequence[Commit],
    tips: Iterable[str],
    moves: Iterable[Move],
    not_before: datetime | None,
) -> list[Commit]:
    """A merge commit dates what it brings in. A fast-forward leaves only a line in the reflog."""
    by_id = {commit.id: commit for commit in commits}
    times: dict[str, datetime] = {}
    unseen = dict(by_id)
    for tip in tips:
        for step in reversed(first_parents(tip, by_id)):
            times |= {each.id: step.committed_at for each in take_ancestors(step.id, unseen)}
    unseen = dict(by_id)
    for move in moves:
        for each in take_ancestors(move.to, unseen):
            # Any other move may be a pull, which only learns of what landed earlier.
            times[each.id] = move.at if move.merged else min(move.at, times.get(each.id, move.at))
    dated = ((commit, times.get(commit.id, commit.committed_at)) for commit in commits)
    return [replace(commit, landed_at=max(at, not_before or at)) for commit, at in dated]


def first_parents(tip: str, commits: Mapping[str, Commit]) -> list[Commit]:
    """The branch's own line, newest first, as far as these commits go."""
    line = []
    commit = commits.get(tip)
    while commit:
        line.append(commit)
        commit = commits.get(commit.parents[0]) if commit.parents else None
    return line


def take_ancestors(commit_id: str, commits: dict[str, Commit]) -> Iterator[Commit]:
    """Remove the commit and its ancestors from the table, and give them."""
    waiting = [commit_id]
    while waiting:
        if commit := commits.pop(waiting.pop(), None):
            waiting += commit.parents
            yield commit
