"""Settles the action where the values say it exactly: 30 to 5 is a decrease, whatever the verb."""

import re
from collections.abc import Sequence

from intents.amounts import amount_direction, flag_of, is_unit, version_direction
from intents.model import Action
from intents.reading.statement import Role, Statement
from intents.vocabulary.lexicon import Kind, Term

SWAPS = frozenset({Action.MIGRATE, Action.REPLACE})
RESIZES = frozenset({Action.INCREASE, Action.DECREASE})
VERSION_CHANGES = frozenset({Action.UPGRADE, Action.DOWNGRADE})

# An address is none.
_VERSION = re.compile(r"(?!\d\d+(?:\.\d+){3}$)(?:v\d|\d+\.(?:\d+[.-]|x))")
_VALUE = re.compile(r"(v?\d+(?:,\d{3})*(?:\.(?:\d+|x))*)\s?([^\W\d]+|%)?")
_NUMBER = r"(?<![a-z0-9.])v?\d[\d.,]{0,20}(?: ?[^\W\d]{1,8}?|%)?"
_OLD_AND_NEW = [
    re.compile(wording.format(old=f"(?P<old>{_NUMBER})", new=f"(?P<new>{_NUMBER}\\b)"), re.I)
    for wording in (
        "from {old} (?:up |down |back )?to {new}",
        "{old} ?(?:->|=>|→) ?{new}",
        r"{new},? \(?(?:was|instead of|up from|down from|from) {old}\b",
    )
]
_DECIMAL = re.compile(r"[1-9]\d*\.\d+")


def action_of(statement: Statement, text: str, things: Sequence[Term]) -> Action:
    action = statement.action
    old, new = _old_and_new(statement, text)
    values = statement.texts(Role.ADOPTED, text) + statement.texts(Role.NEW_AMOUNT, text)
    if action is Action.UPDATE and values and (flag := flag_of(values[-1])) is not None:
        return Action.ENABLE if flag else Action.DISABLE
    is_sized = bool(things) and things[-1].kind is Kind.QUANTITY
    is_version = not is_sized and (action in VERSION_CHANGES or bool(_VERSION.match(new)))
    if action is Action.REVERT and not is_sized and (is_version or _DECIMAL.fullmatch(new)):
        return Action.DOWNGRADE
    if action in (Action.REVERT, Action.AVOID) or not (old and new):
        return action
    if not (sign := version_direction(old, new) if is_version else _resized(old, new, action)):
        return action
    if is_version:
        return Action.UPGRADE if sign > 0 else Action.DOWNGRADE
    return Action.INCREASE if sign > 0 else Action.DECREASE


def _old_and_new(statement: Statement, text: str) -> tuple[str, str]:
    """Wording such as "from 30 to 5" is surer than the model about which is which."""
    for wording in _OLD_AND_NEW:
        for found in wording.finditer(text, max(0, statement.start - 20), statement.end + 20):
            if found.start() <= statement.end + 1 and statement.start < found.end():
                old, new = _value([found["old"]]), _value([found["new"]])
                return _in_unit_of(old, new) if found.end("new") < found.end("old") else old, new
    old, new = (_value(statement.texts(role, text)) for role in (Role.OLD_AMOUNT, Role.NEW_AMOUNT))
    return old, new


def _in_unit_of(old: str, new: str) -> str:
    """ "14 days (was 7)" gives the unit once. "1T (was 256)" does not."""
    unit = new.lstrip("0123456789")
    is_near = abs(len(old) - len(new.removesuffix(unit))) < 2
    return old + unit if old.isdigit() and unit.isalpha() and is_near else old


def _resized(old: str, new: str, action: Action) -> int:
    old_unit, new_unit = (value.lstrip("0123456789.,") for value in (old, new))
    if old_unit and not new_unit:
        # "From 30s to 60" gives the unit once.
        new += old_unit
    elif new_unit and not old_unit and action in RESIZES:
        # "Grow it from 256 to 1T" does not.
        return 0
    return amount_direction(old, new)


def _value(texts: Sequence[str]) -> str:
    """The first number, with its unit: "30s". Empty if there is none."""
    if not (found := _VALUE.search(" ".join(texts).lower())):
        return ""
    return found[1] + (found[2] if found[2] and is_unit(found[2]) else "")
