"""Keyed hashes that stand in for message pointers and speakers. Text never comes here."""

import hmac
from collections.abc import Callable
from functools import partial

from sqlalchemy import select

from intents.store.channels import Channels
from intents.store.database import Database
from intents.store.schema import hash_keys

_DIGEST_CHARACTERS = 32


class Keys:
    def __init__(self, database: Database, outside_secret: str | None) -> None:
        """With an outside secret, a copy of the store is not enough to test guesses."""
        with database.reading() as connection:
            stored = connection.execute(select(hash_keys.c.secret)).scalar_one()
        self._secret = f"{stored}{outside_secret or ''}".encode()
        self._channels = Channels(database)

    def message(self, channel_key: str, message_id: str) -> str:
        return self.in_channel(channel_key)(message_id)

    def in_channel(self, channel_key: str) -> Callable[[str], str]:
        """Gives the keys of many messages for one query."""
        # A hash cannot be made again without its message's id, so it outlasts a new channel id.
        return partial(self._hash, "message", self._channels.first_key(channel_key))

    def speaker(self, user: str) -> str:
        return self._hash("speaker", user)

    def _hash(self, *parts: str) -> str:
        return hmac.new(self._secret, repr(parts).encode(), "sha256").hexdigest()[
            :_DIGEST_CHARACTERS
        ]
