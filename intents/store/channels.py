"""The channels that the bot knows, and the times when it was told not to listen."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from intents.model import Channel
from intents.store.database import Database
from intents.store.records import to_channel
from intents.store.schema import channels, pauses

_PAUSES_AT = select(pauses.c.channel, pauses.c.starts_at, pauses.c.ends_at).where(
    pauses.c.starts_at <= bindparam("moment"), pauses.c.ends_at > bindparam("moment")
)
_BY_KEY = select(channels.c.key).where(channels.c.key == bindparam("key"))
_FIRST_KEY = _BY_KEY.with_only_columns(channels.c.first_key)


@dataclass(frozen=True)
class Pause:
    channel_key: str
    starts_at: datetime
    ends_at: datetime


class Channels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, channel: Channel, *, watched: bool) -> None:
        """A new name or privacy applies at once to the intents already stored."""
        values = {"name": channel.name, "private": channel.private, "shared": channel.shared}
        self._database.put(channels, {"key": channel.key}, values | {"watched": watched})

    def ensure(self, channel: Channel) -> None:
        """Add a channel that is missing, without overruling what the platform said of it."""
        with self._database.writing() as connection:
            if not connection.scalar(_BY_KEY, {"key": channel.key}):
                self.save(channel, watched=False)

    def first_key(self, key: str) -> str:
        """The key that it had when first stored."""
        with self._database.reading() as connection:
            return connection.scalar(_FIRST_KEY, {"key": key}) or key

    def read_until(self, key: str) -> datetime | None:
        """Every message that was sent before this time has been read."""
        with self._database.reading() as connection:
            marks = select(channels.c.read_until).filter_by(key=key)
            until: datetime | None = connection.scalar(marks)
            return until

    def mark_read(self, keys: Collection[str], until: datetime) -> None:
        # Slack's message id is its time to the microsecond.
        read = {"read_until": until.replace(microsecond=0)}
        with self._database.writing() as connection:
            connection.execute(channels.update().where(channels.c.key.in_(keys)).values(read))

    def unwatch_except(self, platform: str, keys: Collection[str]) -> None:
        others = (channels.c.key.startswith(f"{platform}:"), channels.c.key.not_in(keys))
        with self._database.writing() as connection:
            connection.execute(channels.update().where(*others).values(watched=False))

    def known(self, *, watched_only: bool = False) -> list[Channel]:
        query = select(channels).order_by(channels.c.name, channels.c.key)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(channels.c.watched) if watched_only else query)
            return [to_channel(row.key, row) for row in rows]

    def pause(self, channel_key: str, starts_at: datetime, ends_at: datetime) -> None:
        """Replaces the rest of a running pause. The past stays paused, so backfill skips it."""
        running = (pauses.c.channel == channel_key, pauses.c.ends_at > starts_at)
        with self._database.writing() as connection:
            connection.execute(pauses.update().where(*running).values(ends_at=starts_at))
            period = {"starts_at": starts_at, "ends_at": ends_at}
            connection.execute(pauses.insert().values(channel=channel_key, **period))

    def is_paused(self, channel_key: str, moments: Collection[datetime]) -> bool:
        running = (pause for moment in set(moments) for pause in self.pauses_at(moment))
        return any(pause.channel_key == channel_key for pause in running)

    def pauses_at(self, moment: datetime) -> list[Pause]:
        with self._database.reading() as connection:
            return [Pause(*row) for row in connection.execute(_PAUSES_AT, {"moment": moment})]
