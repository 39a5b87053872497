"""Erases chat intents on request, for good: neither backfill nor a redelivery restores them."""

from datetime import datetime

from sqlalchemy import select

from intents.model import CHAT_LIFETIME
from intents.store import superseding
from intents.store.outlived import MAX_RETENTION
from intents.store.rows import DECISION_ID
from intents.store.schema import channels, intents, pauses, verdicts
from intents.store.store import Store

# Below both databases' limits on a statement's parameters.
_BATCH = 5_000


def erase_channel(store: Store, channel_key: str, now: datetime) -> int:
    """Return how many decisions were erased. What is said from now on is captured as usual."""
    here = intents.c.channel == channel_key
    with store.database.writing() as connection:
        rows = connection.execute(select(intents.c.id, DECISION_ID).where(here)).all()
        ids = [row for row, _ in rows]
        # The platform's clock may run ahead of ours, which would put these after the pause.
        latest = select(intents.c.message_key).where(
            here, intents.c.decided_at > now - CHAT_LIFETIME
        )
        keys = set(connection.scalars(latest))
        for start in range(0, len(ids), _BATCH):
            superseding.erase(connection, ids[start : start + _BATCH], now)
        for key in keys:
            store.messages.erase(key, now)
        connection.execute(verdicts.delete().filter_by(channel=channel_key))
        past = {"starts_at": now - MAX_RETENTION, "ends_at": now}
        connection.execute(pauses.insert().values(channel=channel_key, **past))
        connection.execute(channels.delete().filter_by(key=channel_key, watched=False))
    return len({decision_id for _, decision_id in rows})


def keys_of_message(store: Store, channel_key: str, message_id: str) -> set[str]:
    """With the stored one, which differs if this process lacks the daemon's outside secret."""
    stored = select(intents.c.message_key).filter_by(channel=channel_key, message_id=message_id)
    with store.database.reading() as connection:
        found = set(filter(None, connection.scalars(stored)))
    return found | {store.keys.message(channel_key, message_id)}


def holds_message(store: Store, channel_key: str, message_id: str) -> bool:
    keys = keys_of_message(store, channel_key, message_id)
    rests_on = intents.c.message_key.in_(keys) | intents.c.agreement_key.in_(keys)
    with store.database.reading() as connection:
        return connection.scalar(select(intents.c.id).where(rests_on).limit(1)) is not None
