"""Reads chat decisions whole: a scope picks them by any one place, and gets all it may see."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, func, or_, select

from intents.model import Action, Intent, Source, State
from intents.placed import PlacedDecision, by_decision
from intents.store.database import Database
from intents.store.queries import Scope
from intents.store.rows import DECISION_ID, in_force, read_intents, unexpired
from intents.store.schema import intents

# Below both databases' limits on a statement's parameters.
_BATCH = 5_000
_FROM_CHAT = intents.c.source == Source.CHAT


@dataclass(frozen=True)
class DecisionPage:
    """The newest first, and how many matched in all."""

    decisions: list[PlacedDecision]
    total: int


def _within(scope: Scope) -> ColumnElement[bool]:
    """One term, which no index serves: SQLite would prefer that of the source, and walk it all."""
    return (_FROM_CHAT & scope.condition()).self_group().is_(True)


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_id(self, scope: Scope, number: int, now: datetime) -> list[PlacedDecision]:
        """One or none. The id of any of its rows reaches it, as buttons in old digests need."""
        has_it = or_(intents.c.id == number, intents.c.decision_id == number)
        return self._matching(scope, now, has_it)

    def by_tag(self, scope: Scope, tag: str, now: datetime) -> list[PlacedDecision]:
        # Only a known action goes to the database, since a typed tag may be anything.
        actions = [action for action in Action if tag.startswith(action)]
        actions += [Action.AVOID] * tag.startswith("freeze-")
        found = self._matching(scope, now, intents.c.action.in_(actions))
        return [each for each in found if any(place.tag == tag for place in each.places)]

    def of(self, found: Iterable[Intent], now: datetime) -> list[PlacedDecision]:
        """The decisions that these intents belong to, oldest first."""
        return self._whole(Scope(), {each.id for each in found if each.id}, now)

    def ended_by(self, scope: Scope, later: PlacedDecision, now: datetime) -> list[PlacedDecision]:
        rows = [each.row for each in later.intents]
        # A retraction is stored as superseded by itself.
        ended = intents.c.superseded_by.in_(rows) & intents.c.id.not_in(rows)
        return self._matching(scope, now, ended)

    def since(self, scope: Scope, since: datetime, now: datetime) -> list[PlacedDecision]:
        """In any state, oldest first: those made, live or merged at some time since then."""
        times = (intents.c.decided_at, intents.c.expires_at, intents.c.merged_silent)
        return self._matching(scope, now, or_(*(time > since for time in times)))

    def in_force(
        self, scope: Scope, now: datetime, limit: int | None = None, offset: int = 0
    ) -> DecisionPage:
        return self._page(scope, now, limit, offset, in_force(now))

    def unnamed(self, scope: Scope, now: datetime, limit: int) -> DecisionPage:
        return self._page(scope, now, limit, 0, intents.c.state == State.UNNAMED, unexpired(now))

    def expired_since(
        self, scope: Scope, since: datetime, now: datetime, limit: int
    ) -> list[PlacedDecision]:
        """The last to expire of those in force nowhere, so that none is listed as both."""
        lapsed = (intents.c.state == State.PENDING) & intents.c.expires_at.between(since, now)
        rows = select(DECISION_ID).where(_within(scope))
        live = rows.where(in_force(now)).correlate(None)
        # Grouping would sort every one of them, where the index has the newest at hand.
        newest = rows.where(lapsed, DECISION_ID.not_in(live)).order_by(
            intents.c.expires_at.desc(), intents.c.id.desc()
        )
        with (
            self._database.reading() as connection,
            connection.scalars(newest, execution_options={"yield_per": limit}) as found,
        ):
            ids: set[int] = set()
            while len(ids) < limit and (each := next(found, None)):
                ids.add(each)
        return self._whole(scope, ids, now)[::-1]

    def _matching(
        self, scope: Scope, now: datetime, condition: ColumnElement[bool]
    ) -> list[PlacedDecision]:
        query = select(DECISION_ID).where(condition, _within(scope)).distinct()
        with self._database.reading() as connection:
            ids = connection.scalars(query).all()
        return self._whole(scope, ids, now)

    def _page(
        self,
        scope: Scope,
        now: datetime,
        limit: int | None,
        offset: int,
        *conditions: ColumnElement[bool],
    ) -> DecisionPage:
        query = (
            select(DECISION_ID)
            .where(*conditions, _within(scope))
            .group_by(DECISION_ID)
            .order_by(func.max(intents.c.decided_at).desc(), DECISION_ID.desc())
        )
        # Only the page is fetched: beside busy threads, each row waits for Python's lock.
        counted = query.add_columns(func.count().over()).limit(limit).offset(offset)
        with self._database.reading() as connection:
            rows = connection.execute(counted).all()
            total = rows[0][1] if rows else len(connection.execute(query).all())
        return DecisionPage(self._whole(scope, [row[0] for row in rows], now)[::-1], total)

    def _whole(self, scope: Scope, ids: Collection[int], now: datetime) -> list[PlacedDecision]:
        numbers, found = sorted(ids), []
        with self._database.reading() as connection:
            for start in range(0, len(numbers), _BATCH):
                batch = numbers[start : start + _BATCH]
                belongs = or_(intents.c.id.in_(batch), intents.c.decision_id.in_(batch))
                found += read_intents(connection, now, scope.visible(), belongs)
        return by_decision(sorted(found, key=lambda each: (each.decided_at, each.id)))
