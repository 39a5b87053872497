"""The repositories that were found in an organisation, and the remotes that renamed ones had."""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import select

from intents.store.database import Database
from intents.store.history_schema import followed_repositories, former_remotes
from intents.store.registered import Registered
from intents.store.team import Team


@dataclass(frozen=True, slots=True)
class Followed:
    # The forge's scheme and host.
    site: str
    forge_id: int
    # Its page on the web.
    url: str
    name: str
    gone_at: datetime | None = None


class Following:
    def __init__(self, database: Database, team: Team) -> None:
        self._database, self._team = database, team

    def registered(self) -> Registered:
        return Registered.read(self._database.fetch)

    def rename(self, old: str, new: str) -> None:
        """Move all that the store holds of it, and let clones of its old remote find it."""
        with self._database.writing() as connection:
            if remote := self._team.repositories().get(old):
                self._database.put(former_remotes, {"remote": remote.lower()}, {"repository": new})
            connection.execute(
                former_remotes.update().filter_by(repository=old).values(repository=new)
            )
            self._team.rename_repository(old, new)

    def every(self) -> list[Followed]:
        """Also those that have gone, since they may come back."""
        with self._database.reading() as connection:
            rows = [Followed(*row) for row in connection.execute(select(followed_repositories))]
        return sorted(rows, key=lambda row: row.name)

    def put(self, followed: Followed) -> None:
        values = asdict(followed)
        key = {column: values.pop(column) for column in ("site", "forge_id")}
        self._database.put(followed_repositories, key, values)
