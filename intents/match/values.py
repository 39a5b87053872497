"""Compares a value from chat with a setting's value, which may have its unit in its name."""

import math
import re
from typing import NamedTuple

from intents.amounts import flag_of, is_amount, is_unit, magnitudes, version_direction
from intents.keys import Entry, ValueKind
from intents.model import Amount, Bound
from intents.vocabulary.tokens import parts_of

MAX_DIGITS = 12

_VERSION = re.compile(r"\d{1,8}(?:\.\d{1,8}){0,3}")
_CAP = re.compile(r"<(?!=)\s*v?(\d[\d.]*)")
_RANGE = re.compile(rf"(?:(?:[<>=!~^]=?|~>) ?v?{_VERSION.pattern}(?:\.[x*])?[, ]*){{1,3}}")
_BARE_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NUMBER_AND_UNIT = re.compile(rf"({_BARE_NUMBER.pattern})(\D+)")
# What a number without a unit is likely to count.
_LIKELY_UNITS = {"seconds": (0.001, 1, 60, 3600, 86_400), "bytes": (1, 2**10, 2**20, 2**30)}


class Comparison(NamedTuple):
    # 1 if what was said is above the setting's value, and -1 if below.
    sign: int
    # 0 for the same size or version; 1 for four times as much, or the next major version.
    distance: float


def compare_said(said: str, key: str, value: str, *, is_version: bool) -> Comparison | None:
    """None if the two are not of a kind. `16` is as much as `16.1`."""
    if is_version:
        if _NUMBER_AND_UNIT.fullmatch(said):
            return None
        pairs = list(zip(_components(said), _components(value), strict=False))
        at = next((at for at, (a, b) in enumerate(pairs) if a != b), None)
        if at is None:
            return Comparison(0, 0.0) if pairs else None
        step = pairs[at][0] - pairs[at][1]
        return Comparison(1 if step > 0 else -1, math.log2(1 + abs(step)) / 4**at)
    readings = (_compared(*pair) for pair in _in_like_units(said, key, value))
    return min(readings, key=lambda each: each.distance, default=None)


def _compared(said: float, held: float) -> Comparison:
    if math.isclose(said, held):
        return Comparison(0, 0.0)
    distance = abs(math.log(said / held, 4)) if said > 0 < held else 2.0
    return Comparison(1 if said > held else -1, distance)


def _components(text: str) -> list[int]:
    found = _VERSION.search(text)
    return [int(part) for part in found[0].split(".")] if found else []


def _in_like_units(said: str, key: str, value: str) -> list[tuple[float, float]]:
    """Each way to read the two, where neither the value nor its key gives a unit."""
    wanted, held = magnitudes(said), magnitudes(value)
    if "cpu" in key.lower() and "count" in wanted.keys() & held.keys():
        return [(wanted["count"], held["count"])]
    if _BARE_NUMBER.fullmatch(said) and (written := _NUMBER_AND_UNIT.fullmatch(value)):
        # "To 60" where it is 30s.
        return [(float(said), float(written[1]))]
    if _BARE_NUMBER.fullmatch(said) or held.keys() != {"count"}:
        return [(wanted[name], held[name]) for name in wanted if name in held]
    last_word = "".join(parts_of(key.rpartition(".")[2])[1:][-1:])
    named = magnitudes(f"1{last_word}") if is_unit(last_word) and len(last_word) > 1 else {}
    # 604800 is a week of seconds. Nobody writes that many milliseconds.
    is_round = held["count"] < 1000 or held["count"] % 500 == 0
    return [
        (size, held["count"] * unit)
        for name, size in wanted.items()
        for unit in ([named[name]] if name in named else _LIKELY_UNITS.get(name, (1,)))
        if unit >= 1 or is_round or name in named
    ]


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
    compared = compare_said(amount.value, key, value, is_version=is_version)
    if compared is None:
        return None
    return compared.sign in (0, -{Bound.FLOOR: 1, Bound.CEILING: -1}.get(amount.bound, way))


def _is_below(versions: str, ceiling: str) -> bool:
    if cap := _CAP.search(versions):
        return version_direction(cap[1], ceiling) >= 0
    return not versions.startswith(">") and version_direction(versions, ceiling) > 0


def next_version(version: str) -> str:
    """The first that "up to 15.2" leaves out."""
    first, dot, last = version.rpartition(".")
    return f"{first}{dot}{int(last) + 1}"
