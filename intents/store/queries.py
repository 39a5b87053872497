"""Reads intents. Every query says which channels its reader may see."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, func, or_, select, text, true

from intents.model import Intent, Source, State
from intents.store.briefing import Briefing
from intents.store.briefing_query import REACHES, read_briefing
from intents.store.database import Database
from intents.store.records import to_intent
from intents.store.rows import (
    in_force,
    read_intents,
    select_intents,
)
from intents.store.schema import channels, intents


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Which intents to read. None leaves a field unrestricted."""

    # Keys of the channels that the reader may see. Intents from git belong to no channel.
    channels: Collection[str] | None = None
    # The repositories that the reader may see.
    granted: Collection[str] | None = None
    # Only chat decisions that a pack may carry.
    shared_only: bool = False
    repository: str | None = None
    branch: str | None = None
    sources: Collection[Source] | None = None

    def visible(self) -> ColumnElement[bool]:
        """What the reader may see, whatever they asked for."""
        condition: ColumnElement[bool] = true()
        if self.channels is not None:
            condition &= or_(intents.c.channel.is_(None), intents.c.channel.in_(self.channels))
        if self.granted is not None:
            condition &= intents.c.repository.in_(self.granted)
        if self.shared_only:
            shared = select(channels.c.key).where(channels.c.shared).correlate(None)
            condition &= intents.c.opted_in | intents.c.channel.in_(shared)
            condition &= ~intents.c.weakens_security | intents.c.kept
        return condition

    def condition(self) -> ColumnElement[bool]:
        condition = self.visible()
        if self.repository is not None:
            condition &= intents.c.repository == self.repository
        if self.branch is not None:
            condition &= intents.c.branch == self.branch
        if self.sources is not None:
            condition &= intents.c.source.in_(self.sources)
        return condition


@dataclass(frozen=True)
class Page:
    """The newest intents that matched, and how many matched in all."""

    intents: list[Intent]
    total: int


def landed() -> ColumnElement[bool]:
    """Of a chat intent: what recorded it is on a long-lived branch."""
    return (intents.c.state == State.RECORDED) & intents.c.expires_at.is_not(None)


class Queries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def every(self, scope: Scope, now: datetime) -> list[Intent]:
        return self._all(now, scope.condition())

    def in_force(self, scope: Scope, now: datetime, limit: int | None = None) -> Page:
        return self._newest(now, limit, scope.condition(), in_force(now))

    def reaching(self, scope: Scope, branch: str, now: datetime) -> list[Intent]:
        """Those in force that a change on the branch must respect."""
        reaches = text(REACHES).bindparams(branch=branch)
        return self._newest(now, None, scope.condition(), in_force(now), reaches).intents

    def changing_keys(
        self, scope: Scope, decided: Collection[Intent], now: datetime
    ) -> list[Intent]:
        """The commits in force that may change a setting that one of the decisions is about."""
        marks = {json.dumps(key.name) for intent in decided for key in intent.keys}
        marks.update(*(intent.decision.words for intent in decided if not intent.keys))
        if not marks:
            return []
        holding = [intents.c.effects.contains(mark, autoescape=True) for mark in sorted(marks)]
        if frozen := [intent.decided_at for intent in decided if intent.decision.is_freeze]:
            holding.append(intents.c.decided_at >= min(frozen).replace(microsecond=0))
        return self._all(
            now, scope.condition(), intents.c.source == Source.COMMIT, in_force(now), or_(*holding)
        )

    def briefing(self, repository: str, branch: str | None, now: datetime) -> Briefing:
        return read_briefing(self._database.fetch, repository, branch, now)

    def _all(self, now: datetime, *conditions: ColumnElement[bool]) -> list[Intent]:
        with self._database.reading() as connection:
            return read_intents(connection, now, *conditions)

    def _newest(self, now: datetime, limit: int | None, *conditions: Any) -> Page:
        query = select_intents(*conditions)
        newest = query.order_by(intents.c.decided_at.desc(), intents.c.id.desc()).limit(limit)
        with self._database.reading() as connection:
            found = [to_intent(row, now) for row in connection.execute(newest)]
            if len(found) != limit:
                return Page(found, len(found))
            count = select(func.count()).select_from(intents).where(*conditions)
            return Page(found, connection.scalar(count) or 0)
