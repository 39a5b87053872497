"""Finds the decisions that an edit left as they were, so that their ids and corrections stay."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from intents.model import BranchRule, Captured, Intent, State, end_of_keeping
from intents.placed import PlacedDecision, by_decision
from intents.store import superseding
from intents.store.records import to_intent

STATED_RULES = (BranchRule.NAMED, BranchRule.TICKET, BranchRule.PULL_REQUEST)


@dataclass(frozen=True)
class StoredDecision:
    placed: PlacedDecision
    message_key: str
    # A person has said where it applies.
    corrected: bool


def stored_decisions(rows: Sequence[Any], now: datetime) -> list[StoredDecision]:
    keys = {row.id: row.message_key for row in rows}
    corrected = {row.decision_id or row.id for row in rows if row.corrected}
    return [
        StoredDecision(placed, keys[placed.lead.row], placed.id in corrected)
        for placed in by_decision(to_intent(row, now) for row in rows)
    ]


def said_decisions(captured: Iterable[Captured]) -> list[list[Captured]]:
    groups: dict[int, list[Captured]] = {}
    for one in captured:
        groups.setdefault(one.ordinal, []).append(one)
    return list(groups.values())


def take_same(
    stored: list[StoredDecision], message_key: str, places: Sequence[Captured]
) -> StoredDecision | None:
    """Remove and return the one with the same tag, best of all in the same repository."""
    said = {_identity(one.intent) for one in places}
    tags = {one.intent.tag for one in places}
    alike = [
        each
        for each in stored
        if each.message_key == message_key and any(i.tag in tags for i in each.placed.intents)
    ]
    same = min(alike, key=lambda e: said.isdisjoint(map(_identity, e.placed.intents)), default=None)
    if same:
        stored.remove(same)
    return same


def follow_edit(
    connection: Connection, old: StoredDecision, places: Sequence[Captured], now: datetime
) -> tuple[list[Captured], list[Intent]]:
    """Return the places that the edit adds, and those that it leaves."""
    left = {_identity(intent): intent for intent in old.placed.intents}
    new = []
    for one in places:
        if before := left.pop(_identity(one.intent), None):
            _follow_branch(connection, before, one.intent, now)
            _follow_end(connection, before, one.intent, now)
        else:
            new.append(one)
    return ([], []) if old.corrected else (new, list(left.values()))


def _identity(intent: Intent) -> tuple[str, str]:
    return intent.repository, intent.tag


def _follow_end(connection: Connection, old: Intent, new: Intent, now: datetime) -> None:
    """An edit may name another end. The date that a person kept it until stays."""
    if old.row is not None and old.named_end != new.named_end:
        # As for a new row, so that it does not give away the message's id.
        edited = replace(old, named_end=new.named_end and new.named_end.replace(microsecond=0))
        values = {"named_end": edited.named_end}
        if not old.kept and old.state not in (State.RECORDED, State.ARCHIVED):
            values["expires_at"] = edited.unkept_end
        superseding.revise(connection, old.row, values, now)


def _follow_branch(connection: Connection, old: Intent, new: Intent, now: datetime) -> None:
    """An edit may state another branch, but does not undo a person's correction."""
    stated = old.branch_rule in STATED_RULES or new.branch_rule in STATED_RULES
    corrected = old.branch_rule is BranchRule.MOVED or old.standing
    if old.row is not None and old.branch != new.branch and stated and not corrected:
        values: dict[str, Any] = {"branch": new.branch, "branch_rule": new.branch_rule}
        if old.state is State.KEPT:
            values["expires_at"] = end_of_keeping(new.branch, old.kept_until, now)
        superseding.revise(connection, old.row, values, now)
