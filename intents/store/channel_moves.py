"""Lets everything stored about a channel follow it to a new id."""

from datetime import datetime

from sqlalchemy import select

from intents.store import superseding
from intents.store.database import Database
from intents.store.schema import channels, digest_marks, digests, intents, pauses, verdicts


def move_channel(database: Database, old_key: str, new_key: str, now: datetime) -> bool:
    """False if nothing is stored under the old key, as when it has been moved already."""
    with database.writing() as connection:
        old = connection.execute(select(channels).filter_by(key=old_key)).first()
        if old is None or old_key == new_key:
            return False
        # These were read under the new id, without the channel's pauses. Catch-up rereads them.
        early = connection.scalars(select(intents.c.id).filter_by(channel=new_key))
        superseding.erase(connection, list(early), now)
        replaced = (
            channels.c.key,
            digests.c.destination,
            digest_marks.c.destination,
            verdicts.c.channel,
        )
        for key in replaced:
            connection.execute(key.table.delete().where(key == new_key))
        for key in (*replaced, intents.c.channel, pauses.c.channel):
            connection.execute(key.table.update().where(key == old_key).values({key: new_key}))
        moved = channels.update().filter_by(key=new_key)
        connection.execute(moved.values(first_key=old.first_key or old_key, read_until=None))
        return True
