"""Which digests have gone out and what they told, so that nothing goes twice."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import func, select

from intents.store.database import Database
from intents.store.rows import DECISION_ID
from intents.store.schema import digest_marks, digests, intents

# Below both databases' limits on a statement's parameters.
_BATCH = 5_000


@dataclass(frozen=True)
class DigestHistory:
    """Of one destination. The dates are local."""

    first: date | None
    attempted: date | None
    weekly: date | None
    # When the last one that arrived whole was gathered.
    complete: datetime | None


class Digests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last_date(self, destination: str) -> date | None:
        query = select(func.max(digests.c.local_date)).where(digests.c.destination == destination)
        with self._database.reading() as connection:
            last: date | None = connection.scalar(query)
            return last

    def history(self, destination: str) -> DigestHistory:
        query = select(
            func.min(digests.c.local_date),
            func.max(digests.c.local_date).filter(digests.c.attempted),
            func.max(digests.c.local_date).filter(digests.c.weekly),
            func.max(digests.c.started_at).filter(digests.c.complete),
        ).where(digests.c.destination == destination)
        with self._database.reading() as connection:
            return DigestHistory(*connection.execute(query).one())

    def skip(self, destination: str, local_date: date, now: datetime) -> None:
        """Note that the day's turn has passed with nothing sent."""
        with self._database.writing():
            if (self.last_date(destination) or date.min) < local_date:
                self._note(destination, local_date, now, attempted=False)

    def claim(self, destination: str, local_date: date, now: datetime) -> bool:
        """Call before sending: after a crash, a late digest is better than a second one."""
        taken = select(digests.c.local_date).where(
            digests.c.destination == destination,
            digests.c.local_date >= local_date,
            digests.c.attempted,
        )
        with self._database.writing() as connection:
            if connection.execute(taken).first():
                return False
            self._note(destination, local_date, now, attempted=True)
            return True

    def release(self, destination: str, local_date: date) -> None:
        this = digests.delete().filter_by(destination=destination, local_date=local_date)
        with self._database.writing() as connection:
            connection.execute(this)

    def complete(self, destination: str, local_date: date, *, weekly: bool = False) -> None:
        key = {"destination": destination, "local_date": local_date}
        self._database.put(digests, key, {"complete": True, "weekly": weekly})

    def told(self, destination: str) -> dict[int, set[str]]:
        """By decision, a mark for each thing that the destination has been told about it."""
        query = select(digest_marks).filter_by(destination=destination)
        found: dict[int, set[str]] = {}
        with self._database.reading() as connection:
            for row in connection.execute(query):
                found.setdefault(row.decision_id, set()).add(row.mark)
        return found

    def remember(
        self, destination: str, marks: Mapping[int, Collection[str]], now: datetime
    ) -> None:
        """Replace these decisions' marks. Their erasure no longer waits for a digest."""
        ids, here = sorted(marks), digest_marks.delete().filter_by(destination=destination)
        rows = [
            {"destination": destination, "decision_id": number, "mark": mark}
            for number in ids
            for mark in marks[number]
        ]
        with self._database.writing() as connection:
            for start in range(0, len(ids), _BATCH):
                batch = ids[start : start + _BATCH]
                connection.execute(here.where(digest_marks.c.decision_id.in_(batch)))
                unlisted = DECISION_ID.in_(batch), intents.c.listed_at.is_(None)
                connection.execute(intents.update().where(*unlisted).values(listed_at=now))
            if rows:
                connection.execute(digest_marks.insert(), rows)

    def _note(self, destination: str, local_date: date, now: datetime, *, attempted: bool) -> None:
        key = {"destination": destination, "local_date": local_date}
        self._database.put(
            digests, key, {"started_at": now, "attempted": attempted, "complete": False}
        )
