"""Turns intents into rows and back. Expiry is applied here, on every read."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, or_, select

from intents.model import IN_FORCE, Action, BranchRule, Channel, Decision, Intent, Source, State
from intents.store.decision_json import (
    amount_from_json,
    amount_to_json,
    decision_from_json,
    decision_to_json,
    keys_from_json,
    keys_to_json,
)
from intents.store.schema import channels, intents

# What a stored state reads as once `expires_at` has passed.
_LAPSED = {State.PENDING: State.EXPIRED, State.KEPT: State.EXPIRED, State.RECORDED: State.ARCHIVED}

_WITH_CHANNEL = select(intents, channels.c.name, channels.c.private, channels.c.shared).outerjoin(
    channels, intents.c.channel == channels.c.key
)
SUBJECT_TEXT = intents.c.subjects + " " + intents.c.leaves


def select_intents(*conditions: ColumnElement[bool]) -> Select[Any]:
    return _WITH_CHANNEL.where(*conditions)


def read_intents(
    connection: Connection, now: datetime, *conditions: ColumnElement[bool]
) -> list[Intent]:
    """The matching intents, oldest first."""
    query = select_intents(*conditions).order_by(intents.c.decided_at, intents.c.id)
    return [to_intent(row, now) for row in connection.execute(query)]


def unexpired(now: datetime) -> ColumnElement[bool]:
    return or_(intents.c.expires_at.is_(None), intents.c.expires_at > now)


def in_force(now: datetime) -> ColumnElement[bool]:
    return intents.c.state.in_(sorted(IN_FORCE)) & unexpired(now)


def decision_values(decision: Decision) -> dict[str, Any]:
    return {
        "action": decision.action,
        "subjects": " ".join(decision.subjects),
        "leaves": " ".join(decision.leaves),
        "forbids": decision.forbids,
        "environment": decision.environment,
        "confidence": decision.confidence,
        "weakens_security": decision.weakens_security,
        "bound_keys": _dumped(keys_to_json(decision.keys)),
        "amount": _dumped(decision.amount and amount_to_json(decision.amount)),
    }


def _dumped(value: object) -> str | None:
    return json.dumps(value) if value else None


def to_values(intent: Intent) -> dict[str, Any]:
    return decision_values(intent.decision) | {
        "source": intent.source,
        "repository": intent.repository,
        "branch": intent.branch,
        "branch_rule": intent.branch_rule,
        "state": intent.state,
        "standing": intent.standing,
        "confirmed": intent.confirmed,
        "decided_at": intent.decided_at,
        "expires_at": intent.expires_at,
        "merged_silent": intent.merged_silent,
        "channel": intent.channel and intent.channel.key,
        "link": intent.link,
        "ref": intent.ref,
        "recorded_link": intent.recorded_link,
        "files": list(intent.files),
        "effects": _dumped([decision_to_json(effect) for effect in intent.effects]),
    }


def to_channel(key: str, row: Row[Any], *, opted_in: bool = False) -> Channel:
    platform, _, channel_id = key.partition(":")
    return Channel(
        platform=platform,
        id=channel_id,
        name=row.name,
        private=row.private,
        shared=row.shared or opted_in,
    )


def to_intent(row: Row[Any], now: datetime) -> Intent:
    state = State(row.state)
    if row.expires_at is not None and row.expires_at <= now:
        state = _LAPSED.get(state, state)
    return Intent(
        id=row.id,
        decision=Decision(
            action=Action(row.action),
            subjects=tuple(row.subjects.split()),
            leaves=tuple(row.leaves.split()),
            forbids=Action(row.forbids) if row.forbids else None,
            environment=row.environment,
            confidence=row.confidence,
            weakens_security=row.weakens_security,
            keys=keys_from_json(json.loads(row.bound_keys)) if row.bound_keys else (),
            amount=amount_from_json(json.loads(row.amount)) if row.amount else None,
        ),
        source=Source(row.source),
        repository=row.repository,
        branch=row.branch,
        branch_rule=BranchRule(row.branch_rule) if row.branch_rule else None,
        state=state,
        decided_at=row.decided_at,
        expires_at=row.expires_at,
        channel=to_channel(row.channel, row, opted_in=row.opted_in) if row.channel else None,
        link=row.link,
        ref=row.ref,
        recorded_link=row.recorded_link,
        files=tuple(row.files),
        standing=row.standing,
        confirmed=row.confirmed,
        merged_silent=row.merged_silent,
        effects=tuple(map(decision_from_json, json.loads(row.effects))) if row.effects else (),
    )
