"""How the chat connections and the repository syncs are doing."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import or_, select

from intents.store.database import Database
from intents.store.schema import gaps, health


@dataclass(frozen=True)
class Condition:
    # A platform's name, or `repository:NAME`.
    component: str
    ok_at: datetime | None
    heard_at: datetime | None
    problem: str | None


@dataclass(frozen=True)
class Gap:
    platform: str
    starts_at: datetime
    ends_at: datetime
    # The messages sent meanwhile were read afterwards.
    recovered: bool = False


def repository_component(name: str) -> str:
    return f"repository:{name}"


def is_organization(name: str) -> bool:
    """An organisation's listing is on record as a repository such as `acme/*`."""
    return "*" in name


def delivery_component(platform: str) -> str:
    """On record only while the platform sends no events over a connection that is healthy."""
    return f"{platform}-events"


class Health:
    def __init__(self, database: Database) -> None:
        self._database = database

    def succeeded(self, component: str, now: datetime) -> None:
        self._database.put(health, {"component": component}, {"ok_at": now, "problem": None})

    def failed(self, component: str, problem: str) -> None:
        """The problem is shown in chat, so it must hold no secret and no message text."""
        self._database.put(health, {"component": component}, {"problem": problem})

    def heard(self, platform: str, at: datetime) -> None:
        earlier = or_(health.c.heard_at.is_(None), health.c.heard_at < at)
        with self._database.writing() as connection:
            self._database.put(health, {"component": platform}, {})
            this = health.update().where(health.c.component == platform, earlier)
            connection.execute(this.values(heard_at=at))

    def forget(self, component: str) -> None:
        """Stop reporting on a component that is no longer set up."""
        with self._database.writing() as connection:
            connection.execute(health.delete().where(health.c.component == component))

    def conditions(self) -> dict[str, Condition]:
        with self._database.reading() as connection:
            rows = connection.execute(select(health).order_by(health.c.component))
            return {row.component: Condition(*row) for row in rows}

    def failing_repositories(self) -> dict[str, str]:
        """The problem of each, and of each organisation whose listing fails."""
        prefix = repository_component("")
        return {
            component.removeprefix(prefix): condition.problem
            for component, condition in self.conditions().items()
            if condition.problem and component.startswith(prefix)
        }

    def note_gap(self, gap: Gap) -> None:
        key = {"platform": gap.platform, "starts_at": gap.starts_at}
        self._database.put(gaps, key, {"ends_at": gap.ends_at, "recovered": gap.recovered})

    def recover_gaps(self, platform: str, since: datetime, until: datetime) -> None:
        within = (gaps.c.platform == platform, gaps.c.starts_at >= since, gaps.c.ends_at <= until)
        with self._database.writing() as connection:
            connection.execute(gaps.update().where(*within).values(recovered=True))

    def gaps_since(self, since: datetime) -> list[Gap]:
        query = select(gaps).where(gaps.c.ends_at > since).order_by(gaps.c.starts_at)
        with self._database.reading() as connection:
            return [Gap(*row) for row in connection.execute(query)]
