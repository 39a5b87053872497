"""Turns intents into rows, and selects them."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, or_, select

from intents.model import IN_FORCE, Decision, Intent
from intents.store.decision_json import (
    amount_to_json,
    decision_to_json,
    keys_to_json,
)
from intents.store.records import to_intent
from intents.store.schema import channels, intents

_WITH_CHANNEL = select(intents, channels.c.name, channels.c.private, channels.c.shared).outerjoin(
    channels, intents.c.channel == channels.c.key
)
DECISION_ID = func.coalesce(intents.c.decision_id, intents.c.id)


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
    # Multiplied out, or SQLite would not use the index of expiry.
    live, ends = intents.c.state.in_(sorted(IN_FORCE)), intents.c.expires_at
    return (live & ends.is_(None)) | (live & (ends > now))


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
        "kept": intent.kept,
        "named_end": intent.named_end,
        "kept_until": intent.kept_until,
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
