"""Erases what is past its retention. Reads enforce expiry by themselves; this frees the bytes."""

from datetime import datetime, timedelta

from sqlalchemy import exists, text

from intents.store.database import Database
from intents.store.outlived import OUTLIVED, cut_offs
from intents.store.schema import intents, subject_marks


def erase_outlived(database: Database, now: datetime, retention: timedelta) -> int:
    """Return how many intents were erased."""
    times = cut_offs(now, retention)
    with database.writing() as connection:
        erased = {
            table: connection.execute(text(f"DELETE FROM {table} WHERE {rule}"), times).rowcount
            for table, rule in OUTLIVED.items()
        }
        orphaned = ~exists().where(intents.c.id == subject_marks.c.intent_id)
        connection.execute(subject_marks.delete().where(orphaned))
    database.scrub()
    return erased["intents"]
