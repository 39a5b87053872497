"""Compares a value from chat with a setting's value, which may have its unit in its name."""

import math
import re

from intents.amounts import compare_amounts, flag_of, is_amount, is_unit, version_direction
from intents.keys import Entry, ValueKind
from intents.model import Amount, Bound
from intents.vocabulary.tokens import parts_of

MAX_DIGITS = 12

_VERSION = re.compile(r"\d{1,8}(?:\.\d{1,8}){0,3}")
_CAP = re.compile(r"<(?!=)\s*v?(\d[\d.]*)")
_RANGE = re.compile(rf"(?:(?:[<>=!~^]=?|~>) ?v?{_VERSION.pattern}(?:\.[x*])?[, ]*){{1,3}}")
_BARE_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NUMBER_AND_UNIT = re.compile(rf"({_BARE_NUMBER.pattern})(\D+)")
# What a number without a unit is likely to count, each 1,000 or 60 times the one before.
_LIKELY_UNITS = (
    {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86_400},
    {"b": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30, "tb": 2**40},
)


def compare_said(said: str, key: str, value: str, *, is_version: bool) -> int | None:
    """1 if what was said is above the setting's value, -1 if below. `16` is as much as `16.1`."""
    if is_version:
        wanted, held = _VERSION.match(said), _VERSION.search(value)
        if not (wanted and held):
            return None
        depth = wanted[0].count(".") + 1
        return version_direction(".".join(held[0].split(".")[:depth]), wanted[0])
    return compare_amounts(*_in_like_units(said, key, value))


def distance(said: str, key: str, value: str, *, is_version: bool) -> float:
    """0 for the next patch release or the same size; 1 for the next major or four times as much."""
    if is_version:
        pairs = zip(*(_components(text) for text in (said, value)), strict=False)
        steps = (math.log2(1 + abs(a - b)) / 4**at for at, (a, b) in enumerate(pairs) if a != b)
        return next(steps, 0.0)
    said, value = _in_like_units(said, key, value)
    number = _BARE_NUMBER.match(said)
    if number is None:
        return 4.0
    for step in range(1, 4):
        low, high = (f"{float(number[0]) * 4**n:f}{said[number.end() :]}" for n in (-step, step))
        if compare_amounts(low, value) != 1 and compare_amounts(high, value) != -1:
            return step - 0.5
    return 4.0


def _components(text: str) -> list[int]:
    found = _VERSION.search(text)
    return [int(part) for part in found[0].split(".")] if found else []


def _in_like_units(said: str, key: str, value: str) -> tuple[str, str]:
    has_unit = _NUMBER_AND_UNIT.fullmatch(said)
    if has_unit and _BARE_NUMBER.fullmatch(value):
        value += _unit_of(key, value, said)
    elif _BARE_NUMBER.fullmatch(said) and (written := _NUMBER_AND_UNIT.fullmatch(value)):
        # "To 60" where it is 30s. Only `500m` of a processor is no unit to borrow.
        said += "" if "cpu" in key.lower() else written[2]
    return said, value


def _unit_of(key: str, number: str, said: str) -> str:
    """The one in the key's name, or else the one that brings it nearest to what was said."""
    named = [word for word in parts_of(key.rpartition(".")[2])[1:] if len(word) > 1][-1:]
    if named and is_unit(named[0]) and compare_amounts(said, f"1{named[0]}") is not None:
        return named[0]
    for units in _LIKELY_UNITS:
        reached = [unit for unit in units if compare_amounts(said, f"1{unit}") in (0, 1)]
        if reached and float(number) and "cpu" not in key.lower():
            parts = _NUMBER_AND_UNIT.fullmatch(said)
            own = (u for u in units if parts and compare_amounts(f"1{parts[2]}", f"1{u}") == 0)
            size = float(parts[1] if parts else 1) * units[next(own, reached[-1])] or 1
            return min(units, key=lambda unit: abs(math.log(float(number) * units[unit] / size)))
    return ""


def typed_value(kind: ValueKind, written: str) -> str | None:
    """The number, version or flag that it is, and nothing else of it."""
    written = written.strip()
    if kind is ValueKind.FLAG:
        flag = flag_of(written)
        return None if flag is None else str(flag).lower()
    if kind is ValueKind.VERSION:
        found = _RANGE.fullmatch(written) or _VERSION.search(written)
        return found[0] if found else None
    is_short = sum(map(str.isdigit, written)) <= MAX_DIGITS
    return written if kind is ValueKind.NUMBER and is_short and is_amount(written) else None


def keeps_its_ceiling(before: Entry, after: Entry) -> bool:
    """Whether a version stays under the same cap or, having none, in its major version."""
    if _CAP.search(before.value):
        return _CAP.findall(before.value) == _CAP.findall(after.value)
    old, new = _VERSION.search(before.value), _VERSION.search(after.value)
    return bool(old and new and old[0].partition(".")[0] == new[0].partition(".")[0])


def has_cap(value: str) -> bool:
    return _CAP.search(value) is not None


def satisfies(value: str, key: str, amount: Amount, way: int, *, is_version: bool) -> bool | None:
    """Whether a setting's value has come as far as the amount asks. None if that is not known.

    `way` is 1 if a target is to be reached from below, -1 from above, and 0 if it must be met.
    """
    if amount.value is None:
        return None
    if flag_of(amount.value) is not None:
        return flag_of(amount.value) == flag_of(value)
    if is_version and amount.bound is Bound.CEILING:
        return _is_below(value, amount.value)
    sign = compare_said(amount.value, key, value, is_version=is_version)
    if sign is None:
        return None
    return sign in (0, -{Bound.FLOOR: 1, Bound.CEILING: -1}.get(amount.bound, way))


def _is_below(versions: str, ceiling: str) -> bool:
    if cap := _CAP.search(versions):
        return version_direction(cap[1], ceiling) >= 0
    return not versions.startswith(">") and version_direction(versions, ceiling) > 0


def next_version(version: str) -> str:
    """The first that "up to 15.2" leaves out."""
    first, dot, last = version.rpartition(".")
    return f"{first}{dot}{int(last) + 1}"
