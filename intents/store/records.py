"""Turns a row, with its columns as attributes, into an intent. Expiry is applied on every read."""

import json
from datetime import datetime
from typing import Any

from intents.model import Action, BranchRule, Channel, Decision, Intent, Source, State
from intents.store.decision_json import amount_from_json, decision_from_json, keys_from_json

# What a stored state reads as once `expires_at` has passed.
_LAPSED = {State.PENDING: State.EXPIRED, State.KEPT: State.EXPIRED, State.RECORDED: State.ARCHIVED}


def to_channel(key: str, row: Any, *, opted_in: bool = False) -> Channel:
    platform, _, channel_id = key.partition(":")
    return Channel(
        platform=platform,
        id=channel_id,
        name=row.name,
        private=row.private,
        shared=row.shared or opted_in,
    )


def to_intent(row: Any, now: datetime) -> Intent:
    state = State(row.state)
    if row.expires_at is not None and row.expires_at <= now:
        state = _LAPSED.get(state, state)
    return Intent(
        id=row.decision_id or row.id,
        row=row.id,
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
        kept=row.kept,
        named_end=row.named_end,
        kept_until=row.kept_until,
        merged_silent=row.merged_silent,
        effects=tuple(map(decision_from_json, json.loads(row.effects))) if row.effects else (),
    )
