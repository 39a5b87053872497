"""The intent store: one database, and the parts that read and write it."""

from pathlib import Path

from intents.errors import StoreError
from intents.store.channels import Channels
from intents.store.corrections import Corrections
from intents.store.database import Database, parse_url
from intents.store.decisions import Decisions
from intents.store.digests import Digests
from intents.store.following import Following
from intents.store.health import Health
from intents.store.keys import Keys
from intents.store.messages import Messages
from intents.store.queries import Queries
from intents.store.team import Team
from intents.store.verdicts import Verdicts
from intents.store.versions import ensure_current


class Store:
    def __init__(
        self,
        url: str,
        *,
        owns_schema: bool = False,
        links: bool = True,
        hash_secret: str | None = None,
    ) -> None:
        """SQLite is upgraded by whoever opens it; PostgreSQL only by the owner of its schema."""
        self.database = Database(parse_url(url))
        try:
            if self.database.file:
                _create_private(self.database.file)
            ensure_current(self.database, may_upgrade=owns_schema or bool(self.database.file))
            self.keys = Keys(self.database, hash_secret)
        except StoreError:
            self.close()
            raise
        self.queries = Queries(self.database)
        self.decisions = Decisions(self.database)
        self.verdicts = Verdicts(self.database)
        self.messages = Messages(self.database, self.keys, links=links)
        self.corrections = Corrections(self.database)
        self.channels = Channels(self.database)
        self.team = Team(self.database, self.keys)
        self.following = Following(self.database, self.team)
        self.health = Health(self.database)
        self.digests = Digests(self.database)

    def close(self) -> None:
        self.database.close()


def _create_private(file: Path) -> None:
    try:
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"store {file}: {error.strerror}") from None
