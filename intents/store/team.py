"""What the team has told the bot: its repositories, its terms, and each person's own settings."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import bindparam, select

from intents.store.database import Database
from intents.store.history_schema import branches, pull_requests, sync_positions
from intents.store.keys import Keys
from intents.store.schema import intents, quiet_speakers, repositories, speaker_links, terms
from intents.store.token_schema import api_tokens

_LINKS_AT = select(speaker_links).where(
    speaker_links.c.speaker_key == bindparam("key"),
    speaker_links.c.starts_at <= bindparam("moment"),
    speaker_links.c.ends_at > bindparam("moment"),
)


class Team:
    def __init__(self, database: Database, keys: Keys) -> None:
        self._database = database
        self._keys = keys

    def register_repository(self, name: str, remote: str | None) -> None:
        self._database.put(repositories, {"name": name}, {"remote": remote})

    def rename_repository(self, old: str, new: str) -> None:
        """Move all that the store holds of it. The new name must not have been synced."""
        with self._database.writing() as connection:
            connection.execute(speaker_links.delete().filter_by(repository=new))
            for table in (intents, speaker_links, sync_positions, branches, pull_requests):
                connection.execute(table.update().filter_by(repository=old).values(repository=new))
            for token in connection.execute(select(api_tokens)).all():
                covered = sorted({new if name == old else name for name in token.repositories})
                this = api_tokens.update().filter_by(name=token.name)
                connection.execute(this.values(repositories=covered))
            connection.execute(repositories.delete().filter_by(name=old))

    def repositories(self) -> dict[str, str | None]:
        """Each repository's name, and its remote as `host/path`."""
        with self._database.reading() as connection:
            return {row.name: row.remote for row in connection.execute(select(repositories))}

    def teach(self, term: str) -> None:
        self._database.put(terms, {"term": term}, {})

    def taught_terms(self) -> frozenset[str]:
        with self._database.reading() as connection:
            return frozenset(connection.scalars(select(terms.c.term)))

    def link(
        self,
        user: str,
        linked: Mapping[str, str],
        starts_at: datetime,
        ends_at: datetime,
    ) -> None:
        """Replace the person's links with these, given by repository."""
        key = self._keys.speaker(user)
        common = {"speaker_key": key, "starts_at": starts_at, "ends_at": ends_at}
        with self._database.writing() as connection:
            connection.execute(speaker_links.delete().where(speaker_links.c.speaker_key == key))
            for repository, branch in linked.items():
                row = common | {"repository": repository, "branch": branch}
                connection.execute(speaker_links.insert().values(row))

    def set_quiet(self, user: str, is_quiet: bool) -> None:
        """Whether the bot leaves the person's decisions unanswered."""
        key = {"speaker_key": self._keys.speaker(user)}
        with self._database.writing() as connection:
            connection.execute(quiet_speakers.delete().filter_by(**key))
            if is_quiet:
                connection.execute(quiet_speakers.insert().values(key))

    def is_quiet(self, user: str) -> bool:
        query = select(quiet_speakers).filter_by(speaker_key=self._keys.speaker(user))
        with self._database.reading() as connection:
            return connection.scalar(query) is not None

    def forget(self, user: str) -> int:
        """Erase the person's own settings, and count them."""
        key = self._keys.speaker(user)
        with self._database.writing() as connection:
            deletions = (
                t.delete().filter_by(speaker_key=key) for t in (speaker_links, quiet_speakers)
            )
            return sum(connection.execute(each).rowcount for each in deletions)

    def linked_branches(self, user: str, moment: datetime) -> dict[str, str]:
        values = {"key": self._keys.speaker(user), "moment": moment}
        with self._database.reading() as connection:
            return {row.repository: row.branch for row in connection.execute(_LINKS_AT, values)}
