"""The JSON form of intents and briefings. Fields may be added to it, never changed or removed."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from intents.model import BranchRule, Channel, Intent, Source, State
from intents.store.briefing import Briefing
from intents.store.decision_json import (
    checked,
    decision_from_json,
    decision_to_json,
    optional,
    text,
    texts,
)


def intent_to_json(intent: Intent) -> dict[str, Any]:
    return {
        "id": intent.id,
        "tag": intent.tag,
        **decision_to_json(intent.decision),
        "source": intent.source,
        "repository": intent.repository,
        "branch": intent.branch,
        "branch_rule": intent.branch_rule,
        "state": intent.state,
        "standing": intent.standing,
        "confirmed": intent.confirmed,
        "kept": intent.kept,
        "kept_until": optional(datetime.isoformat, intent.kept_until),
        "decided_at": intent.decided_at.isoformat(),
        "expires_at": optional(datetime.isoformat, intent.expires_at),
        "named_end": optional(datetime.isoformat, intent.named_end),
        "merged_silent": optional(datetime.isoformat, intent.merged_silent),
        "channel": optional(_channel_to_json, intent.channel),
        "link": intent.link,
        "ref": intent.ref,
        "recorded_link": intent.recorded_link,
        "files": list(intent.files),
        "effects": [decision_to_json(effect) for effect in intent.effects],
    }


def briefing_to_json(briefing: Briefing) -> dict[str, Any]:
    return {
        "intents": [intent_to_json(intent) for intent in briefing.intents],
        "chat_last_heard": optional(datetime.isoformat, briefing.chat_last_heard),
        "left_out": briefing.left_out,
    }


def briefing_from_json(value: Mapping[str, Any]) -> Briefing:
    """Raises KeyError, TypeError or ValueError if it has any other shape."""
    intents = tuple(intent_from_json(each) for each in checked(list, value["intents"]))
    left_out = checked(int, value.get("left_out", 0))
    return Briefing(intents, optional(_time, value["chat_last_heard"]), left_out)


def _channel_to_json(channel: Channel) -> dict[str, Any]:
    names = ("platform", "id", "name", "private", "shared")
    return {name: getattr(channel, name) for name in names}


def intent_from_json(value: Mapping[str, Any]) -> Intent:
    return Intent(
        id=checked(int, value["id"]),
        decision=decision_from_json(value),
        source=Source(value["source"]),
        repository=text(value["repository"]),
        branch=optional(text, value["branch"]),
        branch_rule=optional(BranchRule, value["branch_rule"]),
        state=State(value["state"]),
        standing=checked(bool, value["standing"]),
        confirmed=checked(bool, value["confirmed"]),
        kept=checked(bool, value.get("kept", value["confirmed"])),
        kept_until=optional(_time, value.get("kept_until")),
        decided_at=_time(value["decided_at"]),
        expires_at=optional(_time, value["expires_at"]),
        named_end=optional(_time, value.get("named_end")),
        merged_silent=optional(_time, value["merged_silent"]),
        channel=optional(_channel, value["channel"]),
        link=optional(text, value["link"]),
        ref=optional(text, value["ref"]),
        recorded_link=optional(text, value["recorded_link"]),
        files=texts(value["files"]),
        effects=tuple(map(decision_from_json, checked(list, value.get("effects", [])))),
    )


def _channel(value: Mapping[str, Any]) -> Channel:
    return Channel(
        platform=text(value["platform"]),
        id=text(value["id"]),
        name=text(value["name"]),
        private=checked(bool, value["private"]),
        shared=checked(bool, value["shared"]),
    )


def _time(value: str) -> datetime:
    moment = datetime.fromisoformat(value)
    if moment.tzinfo is None:
        raise ValueError("expected a time with an offset")
    return moment
