"""Finds the kept and recorded intents that may bear on some decisions.

A week of a large team's git holds thousands, so each is read whole only once it is asked for.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache

from sqlalchemy import select

from intents.match.words import core_words, same_thing
from intents.model import Intent, Source, State
from intents.store.database import Database
from intents.store.queries import Scope
from intents.store.rows import read_intents, unexpired
from intents.store.schema import intents

# Of one decision in one repository. The newest are weighed.
MAX_RELATED = 200

_TELLING = ("id", "repository", "subjects", "leaves", "bound_keys", "effects")
_Terms = tuple[str, ...]


class Related:
    def __init__(
        self, database: Database, scope: Scope, decided: Sequence[Intent], now: datetime
    ) -> None:
        self._database, self._now = database, now
        self._settled = (
            scope.visible(),
            intents.c.state.in_((State.KEPT, State.RECORDED)),
            unexpired(now),
        )
        sides: defaultdict[str, set[_Terms]] = defaultdict(set)
        for terms in {terms for intent in decided for terms in _sides(intent)}:
            for word in core_words(terms):
                sides[word].add(terms)
        self._sides = dict(sides)
        self._key_names = {name for intent in decided for name in _key_names(intent)}
        self._alike = cache(self._sides_alike)
        # By repository, and by a key's name or a decision's terms.
        self._rows: defaultdict[tuple[str, str | _Terms], list[int]] = defaultdict(list)
        here = intents.c.repository.in_({each.repository for each in decided})
        query = select(*(intents.c[name] for name in _TELLING)).where(here, *self._settled)
        with database.reading() as connection:
            for row, repository, *telling in connection.execute(query).all():
                for mark in self._marks(*telling):
                    self._rows[repository, mark].append(row)

    def to(self, places: Sequence[Intent]) -> list[Intent]:
        """Those about the same key or subject in one of these places, oldest first."""
        rows: list[int] = []
        for place in places:
            marks: list[str | _Terms] = [*_sides(place), *_key_names(place)]
            found = {row for mark in marks for row in self._rows.get((place.repository, mark), ())}
            rows += sorted(found - {place.row})[-MAX_RELATED:]
            rows += self._commits_since(place) if place.decision.is_freeze else ()
        if not rows:
            return []
        with self._database.reading() as connection:
            return read_intents(connection, self._now, intents.c.id.in_(rows))

    def _commits_since(self, freeze: Intent) -> Sequence[int]:
        query = select(intents.c.id).where(
            *self._settled,
            intents.c.repository == freeze.repository,
            intents.c.source == Source.COMMIT,
            intents.c.decided_at >= freeze.decided_at.replace(microsecond=0),
        )
        with self._database.reading() as connection:
            return connection.scalars(query.order_by(intents.c.id.desc()).limit(MAX_RELATED)).all()

    def _marks(
        self, subjects: str, leaves: str, keys: str | None, effects: str | None
    ) -> list[str | _Terms]:
        marks: list[str | _Terms] = [*self._alike(subjects), *self._alike(leaves)]
        named = json.loads(keys) if keys else []
        for effect in json.loads(effects) if effects else ():
            marks += self._alike(" ".join(effect["subjects"]))
            marks += self._alike(" ".join(effect["leaves"]))
            named += effect.get("keys", ())
        return marks + [key["key"] for key in named if key["key"] in self._key_names]

    def _sides_alike(self, subject: str) -> list[_Terms]:
        terms = tuple(subject.split())
        sharing = {side for word in core_words(terms) for side in self._sides.get(word, ())}
        return [side for side in sharing if same_thing(side, terms)]


def _sides(intent: Intent) -> Iterator[_Terms]:
    return filter(None, (intent.decision.subjects, intent.decision.leaves))


def _key_names(intent: Intent) -> Iterator[str]:
    return (key.name for key in (*intent.keys, *intent.decision.keys))
