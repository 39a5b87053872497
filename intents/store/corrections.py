"""The changes that people make to chat intents."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from intents.merge.recording import unrecorded
from intents.model import BranchRule, Decision, Intent, State, end_of_keeping
from intents.store import superseding
from intents.store.channels import Channels
from intents.store.database import Database
from intents.store.rows import decision_values, to_values
from intents.store.schema import intents

_UNVOUCHED = {"confirmed": False, "kept": False}
_AS_CAPTURED = {"state": State.PENDING, "kept": False} | dict.fromkeys(
    ("kept_until", "ended_at", "ref", "recorded_link", "effects", "merged_silent")
)


class Corrections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, intent: Intent, now: datetime, *, opted_in: bool = False) -> Intent:
        """With an `id`, it is one more place of that decision."""
        # It comes from no message, so its key matches none.
        values = to_values(intent) | {"message_key": secrets.token_hex(16), "opted_in": opted_in}
        if intent.channel:
            Channels(self._database).ensure(intent.channel)
        return self._insert(values | {"decision_id": intent.id}, now)

    def copy(self, intent: Intent, repository: str, branch: str | None, now: datetime) -> Intent:
        """One more place of its decision, resting on the same message, and not yet in git."""
        with self._database.reading() as connection:
            row = connection.execute(intents.select().filter_by(id=intent.row)).one()._asdict()
        del row["id"]
        rule = intent.branch_rule if branch == intent.branch else None
        there = replace(unrecorded(intent), repository=repository, branch=branch, branch_rule=rule)
        values = row | to_values(there) | {"decision_id": intent.id, "superseded_by": None}
        if there.state is not State.DISMISSED:
            values["ended_at"] = None
        if there.state in (State.EXPIRED, State.SUPERSEDED):
            values["state"] = State.PENDING
        if there.state is State.KEPT and not there.standing:
            values["expires_at"] = there.expires_at or end_of_keeping(branch, None, now)
        return self._insert(values, now)

    def withdraw(self, places: Iterable[Intent], now: datetime) -> None:
        """Erase places where a decision turned out not to apply."""
        with self._database.writing() as connection:
            superseding.erase(connection, [each.row for each in places if each.row], now)

    def drop(self, intent: Intent, now: datetime) -> Intent:
        return self._revise(intent, now, state=State.DISMISSED, ended_at=now, standing=False)

    def confirm(self, intent: Intent, now: datetime) -> Intent:
        """It gains no time. One that was dismissed comes back for the rest of its 24 hours."""
        values: dict[str, Any] = {"confirmed": True}
        if intent.state is State.DISMISSED:
            values |= _AS_CAPTURED | {"expires_at": intent.unkept_end}
        return self._revise(intent, now, **values)

    def keep(
        self, intent: Intent, now: datetime, *, standing: bool, until: datetime | None = None
    ) -> Intent:
        standing = until is None and (standing or intent.standing)
        values: dict[str, Any] = {"confirmed": True, "kept": True, "kept_until": until}
        values |= {"standing": standing, "ended_at": None, "merged_silent": None}
        # An archived intent's branch is gone, so it goes on as the repository's.
        branch = None if standing or intent.state is State.ARCHIVED else intent.branch
        # A date is about time, so it does not settle a branch that was only guessed.
        if until and intent.state is not State.RECORDED:
            branch = branch and intent.sure_branch
        if standing:
            values |= {"state": State.KEPT, "expires_at": None}
        elif intent.state is not State.RECORDED:
            values |= {"state": State.KEPT, "expires_at": end_of_keeping(branch, until, now)}
        elif until and intent.expires_at:
            values["expires_at"] = max(until, intent.expires_at)
        if not intent.is_done:
            values |= dict.fromkeys(("ref", "recorded_link", "effects"))
        if branch is None:
            values |= {"branch": None, "branch_rule": None}
        return self._revise(intent, now, **values)

    def move(self, intent: Intent, branch: str | None, now: datetime) -> Intent:
        values: dict[str, Any] = {"branch": branch, "standing": False, "corrected": True}
        if intent.state is State.KEPT:
            values["expires_at"] = end_of_keeping(branch, intent.kept_until, now)
        return self._revise(intent, now, branch_rule=BranchRule.MOVED, **values)

    def name(self, intent: Intent, decision: Decision, now: datetime) -> Intent:
        # What a person confirmed was the old wording.
        values = decision_values(decision) | _UNVOUCHED | {"corrected": True}
        if intent.state is State.UNNAMED:
            values["state"] = State.PENDING
        return self._revise(intent, now, **values)

    def bind(self, intent: Intent, decision: Decision, now: datetime) -> Intent:
        """What recorded it was a change to the keys that it had, so the next sync looks again."""
        values = decision_values(decision) | {"effects": None, "corrected": True}
        if intent.state is State.UNNAMED and decision.is_named:
            values["state"] = State.PENDING
        if decision.weakens_security and not intent.decision.weakens_security:
            values |= _UNVOUCHED
        return self._revise(intent, now, **values)

    def _insert(self, values: dict[str, Any], now: datetime) -> Intent:
        with self._database.writing() as connection:
            added = connection.execute(intents.insert().returning(intents.c.id), values)
            return superseding.settle(connection, added.scalar_one(), now)

    def _revise(self, intent: Intent, now: datetime, **values: Any) -> Intent:
        assert intent.row is not None
        with self._database.writing() as connection:
            return superseding.revise(connection, intent.row, values, now)
