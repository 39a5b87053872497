"""A revert cancels what it reverts. The caller holds the write lock."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection

from intents.history.records import SyncFindings
from intents.merge.agreement import agrees
from intents.model import Intent, Source, State
from intents.store.rows import read_intents
from intents.store.schema import intents

_FROM_COMMITS = intents.c.source == Source.COMMIT
_CANCELLED = intents.c.state == State.SUPERSEDED


def cancel_reverted(connection: Connection, findings: SyncFindings, now: datetime) -> None:
    survey = findings.survey
    here = intents.c.repository == findings.repository

    def cancel(*conditions: ColumnElement[bool]) -> None:
        standing = intents.update().where(here, intents.c.state == State.RECORDED, *conditions)
        connection.execute(standing.values(state=State.SUPERSEDED, ended_at=now))

    def restore(*conditions: ColumnElement[bool]) -> None:
        cancelled = intents.update().where(here, _CANCELLED, *conditions)
        connection.execute(cancelled.values(state=State.RECORDED, ended_at=None))

    for name, ids in survey.reverted.items():
        own = (_FROM_COMMITS, intents.c.branch == name)
        # A force-push may have taken the revert away.
        if name in survey.unmerged or survey.dropped.get(name):
            restore(*own, intents.c.ref.not_in(ids))
        if ids:
            cancel(*own, intents.c.ref.in_(ids))
    # A pull request's title seldom follows a revert.
    changed = {*survey.unmerged, *(pull.branch for pull in findings.poll.pull_requests.values())}
    pulls = {**findings.memory.pull_requests, **findings.poll.pull_requests}
    for name in changed & {pull.branch for pull in pulls.values()}:
        found = read_intents(connection, now, here, intents.c.branch == name)
        commits = [each for each in found if each.source is Source.COMMIT]
        stated = [each for each in found if each.source is Source.PULL_REQUEST]
        for intent in stated:
            (cancel if _is_taken_back(intent, commits) else restore)(intents.c.id == intent.row)


def _is_taken_back(stated: Intent, commits: list[Intent]) -> bool:
    states = {each.state for each in commits if agrees(stated.decision, each.decision)}
    return states == {State.SUPERSEDED}
