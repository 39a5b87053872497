"""The API's bearer tokens. Only hashes are kept, so a copy of the store grants no access."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from intents.errors import AnchorsError
from intents.store.access import token_hash
from intents.store.database import Database
from intents.store.token_schema import api_tokens

# Lets a secret scanner recognise one.
_PREFIX = "anchors_"
_RANDOM_BYTES = 32


@dataclass(frozen=True)
class Grant:
    name: str
    # Empty: every repository, those added later too.
    repositories: tuple[str, ...]
    created_at: datetime
    expires_at: datetime | None = None

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def covers(self, repository: str) -> bool:
        return not self.repositories or repository in self.repositories


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, grant: Grant) -> str:
        """Return the token, which cannot be had again."""
        token = _PREFIX + secrets.token_hex(_RANDOM_BYTES)
        with self._database.writing() as connection:
            if self._grants(api_tokens.c.name == grant.name):
                raise AnchorsError(f"a token called {grant.name} exists; revoke it, or rename this")
            connection.execute(api_tokens.insert().values(sha256=token_hash(token), **vars(grant)))
        return token

    def revoke(self, name: str) -> bool:
        with self._database.writing() as connection:
            return bool(connection.execute(api_tokens.delete().filter_by(name=name)).rowcount)

    def grants(self) -> list[Grant]:
        return self._grants()

    def grant_of(self, token: str) -> Grant | None:
        return next(iter(self._grants(api_tokens.c.sha256 == token_hash(token))), None)

    def _grants(self, *conditions: ColumnElement[bool]) -> list[Grant]:
        query = select(api_tokens).where(*conditions).order_by(api_tokens.c.name)
        with self._database.reading() as connection:
            rows = connection.execute(query)
            return [
                Grant(row.name, tuple(row.repositories), row.created_at, row.expires_at)
                for row in rows
            ]
