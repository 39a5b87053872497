"""Erases what is past its retention. Reads enforce expiry by themselves; this frees the bytes."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Table, exists, func, or_, select

from intents.model import CHAT_LIFETIME, Source, State
from intents.store.database import Database
from intents.store.schema import (
    digests,
    gaps,
    intents,
    pauses,
    revisions,
    speaker_links,
    subject_marks,
)

MAX_RETENTION = timedelta(days=30)
# Longer than any platform goes on redelivering.
REVISION_RETENTION = timedelta(days=7)


def erase_outlived(database: Database, now: datetime, retention: timedelta) -> int:
    """Return how many intents were erased."""
    with database.writing() as connection:
        erased = {
            table: connection.execute(table.delete().where(condition)).rowcount
            for table, condition in _outlived(now, retention).items()
        }
        orphaned = ~exists().where(intents.c.id == subject_marks.c.intent_id)
        connection.execute(subject_marks.delete().where(orphaned))
    database.scrub()
    return erased[intents]


def holds_outlived(database: Database, now: datetime, retention: timedelta) -> bool:
    """Asked first by commands, most of which should not queue for the write lock."""
    found = (exists().where(condition) for condition in _outlived(now, retention).values())
    with database.reading() as connection:
        return bool(connection.scalar(select(or_(*found))))


def _outlived(now: datetime, retention: timedelta) -> dict[Table, ColumnElement[bool]]:
    left_packs = func.coalesce(intents.c.ended_at, intents.c.expires_at)
    awaits_digest = intents.c.listed_at.is_(None) & or_(
        intents.c.state.in_((State.PENDING, State.UNNAMED)), intents.c.merged_silent.is_not(None)
    )
    # While backfill can still read its message, an erased intent would come back.
    beyond_backfill = intents.c.decided_at <= now - CHAT_LIFETIME
    from_chat = (intents.c.source == Source.CHAT) & beyond_backfill
    outlived = or_(
        from_chat & (left_packs <= now - retention) & ~awaits_digest,
        left_packs <= now - MAX_RETENTION,
    )
    ages = (
        (revisions.c.revised_at, REVISION_RETENTION),
        (pauses.c.ends_at, REVISION_RETENTION),
        (speaker_links.c.ends_at, timedelta(0)),
        (gaps.c.ends_at, MAX_RETENTION),
        (digests.c.started_at, MAX_RETENTION),
    )
    return {intents: outlived} | {time.table: time <= now - age for time, age in ages}
