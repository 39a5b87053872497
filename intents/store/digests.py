"""Which digests have gone out, so that none goes twice."""

from collections.abc import Collection
from datetime import date, datetime

from sqlalchemy import func, select

from intents.store.database import Database
from intents.store.rows import DECISION_ID
from intents.store.schema import digests, intents


class Digests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last_date(self, destination: str) -> date | None:
        query = select(func.max(digests.c.local_date)).where(digests.c.destination == destination)
        with self._database.reading() as connection:
            last: date | None = connection.scalar(query)
            return last

    def last_complete(self, destination: str) -> datetime | None:
        whole = (digests.c.destination == destination, digests.c.complete)
        query = select(func.max(digests.c.started_at)).where(*whole)
        with self._database.reading() as connection:
            last: datetime | None = connection.scalar(query)
            return last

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

    def complete(
        self, destination: str, local_date: date, listed_ids: Collection[int], now: datetime
    ) -> None:
        key = {"destination": destination, "local_date": local_date}
        with self._database.writing() as connection:
            self._database.put(digests, key, {"complete": True})
            listed = intents.update().where(DECISION_ID.in_(listed_ids))
            connection.execute(listed.values(listed_at=now))

    def _note(self, destination: str, local_date: date, now: datetime, *, attempted: bool) -> None:
        key = {"destination": destination, "local_date": local_date}
        self._database.put(
            digests, key, {"started_at": now, "attempted": attempted, "complete": False}
        )
