"""What each sync remembers, and the one transaction in which it changes the intents."""

from dataclasses import asdict, fields, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Row, func, select

from intents.history.branches import Branch
from intents.history.records import (
    MergeStatus,
    PollPosition,
    PostedComment,
    SyncFindings,
    SyncMemory,
    SyncTally,
    TrackedBranch,
    TrackedPullRequest,
)
from intents.store.database import Database
from intents.store.history_intents import (
    MAX_SILENT_WEIGHED,
    IntentMerge,
    open_chat_intents,
    waiting_chat_intents,
)
from intents.store.history_schema import branches, pull_requests, sync_positions
from intents.store.schema import intents

ENDED_PULL_REQUEST_RETENTION = timedelta(days=30)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def memory(self, repository: str) -> SyncMemory:
        with self._database.reading() as connection:
            # Read first: if a sync commits meanwhile, the stale revision shows that.
            position = _position(connection, repository)
            if position is None:
                return SyncMemory()
            tracked = connection.execute(select(branches).filter_by(repository=repository)).all()
            pulls = connection.execute(select(pull_requests).filter_by(repository=repository))
            return SyncMemory(
                position.revision,
                {row.name: _to_branch(row) for row in tracked},
                {row.number: _to_pull_request(row) for row in pulls},
                PollPosition(position.updated_at, position.etag, position.retry_at),
            )

    def awaited_branches(self, repository: str, now: datetime) -> set[str]:
        """The branches whose end would change a chat intent."""
        query = select(intents.c.branch).where(*waiting_chat_intents(repository, now)).distinct()
        with self._database.reading() as connection:
            return set(filter(None, connection.scalars(query)))

    def longest_wait(self, repository: str, now: datetime) -> datetime:
        """When the oldest decision that git may yet record was made."""
        query = select(func.min(intents.c.decided_at)).where(*waiting_chat_intents(repository, now))
        with self._database.reading() as connection:
            return connection.scalar(query) or now

    def notices(self, repository: str, now: datetime) -> list[str]:
        query = select(func.count()).where(*open_chat_intents(repository, now))
        with self._database.reading() as connection:
            if (connection.scalar(query) or 0) <= MAX_SILENT_WEIGHED:
                return []
        return [f"only the newest {MAX_SILENT_WEIGHED:,} decisions were weighed against git"]

    def open_pull_requests(self, repository: str) -> dict[int, str]:
        """The branch of each."""
        query = select(pull_requests).filter_by(repository=repository, status=MergeStatus.OPEN)
        with self._database.reading() as connection:
            return {row.number: row.branch for row in connection.execute(query)}

    def posted_comments(self, repository: str) -> dict[int, PostedComment]:
        query = select(pull_requests).filter_by(repository=repository)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(pull_requests.c.comment_id.is_not(None)))
            return {row.number: PostedComment(row.comment_id, row.comment_checksum) for row in rows}

    def note_comment(self, repository: str, number: int, comment: PostedComment) -> None:
        this = pull_requests.update().filter_by(repository=repository, number=number)
        with self._database.writing() as connection:
            connection.execute(
                this.values(comment_id=comment.id, comment_checksum=comment.checksum)
            )

    def apply(self, findings: SyncFindings, now: datetime) -> SyncTally:
        """Store all of the findings or none. None are, if another sync got there first."""
        with self._database.writing() as connection:
            position = _position(connection, findings.repository)
            if (position.revision if position else 0) != findings.memory.revision:
                return SyncTally()
            tally = IntentMerge(connection, findings, now).run()
            self._remember(connection, findings, now)
            return tally

    def _remember(self, connection: Connection, findings: SyncFindings, now: datetime) -> None:
        memory, poll, current = findings.memory, findings.poll, findings.survey.branches
        here = {"repository": findings.repository}
        stale = [name for name, tracked in memory.branches.items() if current.get(name) != tracked]
        fresh = [each for name, each in current.items() if memory.branches.get(name) != each]
        pulls = [
            pull
            for number, pull in poll.pull_requests.items()
            if memory.pull_requests.get(number) != pull
        ]
        if not (stale or fresh or pulls or poll.position != memory.position):
            return
        for name in stale:
            connection.execute(branches.delete().filter_by(name=name, **here))
        if fresh:
            connection.execute(branches.insert(), [here | _branch_values(each) for each in fresh])
        for pull in pulls:
            self._database.put(pull_requests, here | {"number": pull.number}, asdict(pull))
        long_over = (
            pull_requests.c.status != MergeStatus.OPEN,
            pull_requests.c.updated_at < now - ENDED_PULL_REQUEST_RETENTION,
        )
        connection.execute(pull_requests.delete().filter_by(**here).where(*long_over))
        revision = {"revision": memory.revision + 1}
        self._database.put(sync_positions, here, asdict(poll.position) | revision)


def _position(connection: Connection, repository: str) -> Row[Any] | None:
    return connection.execute(select(sync_positions).filter_by(repository=repository)).first()


def _branch_values(tracked: TrackedBranch) -> dict[str, Any]:
    values = asdict(tracked)
    return {**values.pop("branch"), **values}


def _to_branch(row: Row[Any]) -> TrackedBranch:
    branch = Branch(row.name, row.tip, row.committed_at, row.other_tip)
    return TrackedBranch(
        branch, MergeStatus(row.status), row.started_at, tuple(row.files), row.closed_at
    )


def _to_pull_request(row: Row[Any]) -> TrackedPullRequest:
    values: dict[str, Any] = {
        field.name: getattr(row, field.name) for field in fields(TrackedPullRequest)
    }
    return replace(TrackedPullRequest(**values), status=MergeStatus(row.status))
