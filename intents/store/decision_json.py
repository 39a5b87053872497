"""The JSON form of a decision, for the store's columns and the API alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from intents.model import Action, Amount, Bound, Decision, Key

_T = TypeVar("_T")


def decision_to_json(decision: Decision) -> dict[str, Any]:
    return {
        "action": decision.action,
        "subjects": list(decision.subjects),
        "leaves": list(decision.leaves),
        "forbids": decision.forbids,
        "environment": decision.environment,
        "confidence": decision.confidence,
        "weakens_security": decision.weakens_security,
        "keys": keys_to_json(decision.keys),
        "amount": optional(amount_to_json, decision.amount),
    }


def decision_from_json(value: Mapping[str, Any]) -> Decision:
    """Raises KeyError, TypeError or ValueError if it has any other shape."""
    return Decision(
        action=Action(value["action"]),
        subjects=texts(value["subjects"]),
        leaves=texts(value["leaves"]),
        forbids=optional(Action, value["forbids"]),
        environment=optional(text, value["environment"]),
        confidence=float(value["confidence"]),
        weakens_security=checked(bool, value["weakens_security"]),
        keys=keys_from_json(value.get("keys", [])),
        amount=optional(amount_from_json, value.get("amount")),
    )


def keys_to_json(keys: Sequence[Key]) -> list[dict[str, Any]]:
    return [
        {"file": key.path, "key": key.name, "line": key.line}
        | ({"base": key.base} if key.base else {})
        for key in keys
    ]


def keys_from_json(value: object) -> tuple[Key, ...]:
    return tuple(
        Key(
            text(each["file"]),
            text(each["key"]),
            checked(int, each["line"]),
            text(each.get("base", "")),
        )
        for each in checked(list, value)
    )


def amount_to_json(amount: Amount) -> dict[str, Any]:
    return {"bound": amount.bound, "value": amount.value}


def amount_from_json(value: Mapping[str, Any]) -> Amount:
    return Amount(Bound(value["bound"]), optional(text, value["value"]))


def optional(convert: Callable[[Any], _T], value: object) -> _T | None:
    return None if value is None else convert(value)


def checked(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


def text(value: object) -> str:
    return checked(str, value)


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(text, checked(list, value)))
