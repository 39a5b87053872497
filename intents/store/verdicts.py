"""What people made of each decision that the bot read: the team's own measure of its precision."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, func, select

from intents.model import Intent
from intents.store.database import Database
from intents.store.schema import verdicts

_INSERT = verdicts.insert()


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class VerdictCount:
    """Each captured decision has one verdict at most."""

    captured: int = 0
    confirmed: int = 0
    corrected: int = 0
    dismissed: int = 0

    @property
    def judged(self) -> int:
        return self.confirmed + self.corrected + self.dismissed


class Verdicts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def give(self, decision_id: int | None, verdict: Verdict) -> None:
        """The last word counts, but to confirm a correction does not make the bot right."""
        this = verdicts.update().filter_by(decision_id=decision_id)
        if verdict is Verdict.CONFIRMED:
            this = this.where(verdicts.c.verdict.is_distinct_from(Verdict.CORRECTED))
        with self._database.writing() as connection:
            connection.execute(this.values(verdict=verdict))

    def count(
        self, since: datetime, until: datetime, channels: Collection[str] | None = None
    ) -> VerdictCount:
        """Of the decisions whose hour began after `since` and by `until`, in these channels."""
        query = select(verdicts.c.verdict, func.count().label("total"))
        query = query.group_by(verdicts.c.verdict).where(
            verdicts.c.hour > since, verdicts.c.hour <= until
        )
        if channels is not None:
            query = query.where(verdicts.c.channel.in_(channels))
        with self._database.reading() as connection:
            found = {row.verdict: row.total for row in connection.execute(query)}
        return VerdictCount(sum(found.values()), *(found.get(each, 0) for each in Verdict))


def count_captured(connection: Connection, intent: Intent, channel_key: str) -> None:
    # A finer time would point at the message, and so at its author, long after the intent is gone.
    hour = intent.decided_at.replace(minute=0, second=0, microsecond=0)
    connection.execute(_INSERT, {"decision_id": intent.id, "channel": channel_key, "hour": hour})


def uncount(connection: Connection, decision_ids: Collection[int | None]) -> None:
    """For decisions that went with their message. A mistake stays counted if it was judged."""
    unjudged = verdicts.c.decision_id.in_(decision_ids), verdicts.c.verdict.is_(None)
    if decision_ids:
        connection.execute(verdicts.delete().where(*unjudged))
