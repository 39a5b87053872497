"""Compares pins and ranges of versions: `1.2.3`, `>=1.26,<2`, `^4.1`, `~> 5.0`, `[1.0,2.0)`."""

import re
from typing import NamedTuple

from anchors.config.releases import Parsed, Release, parse_release

MAX_VERSION_CHARACTERS = 200

_CLAUSE = re.compile(r"(===?|~=|~>|[<>!]=|[<>=^~]|)\s*([\w*+][\w.*+~:@/-]*)[\s,]*")
_CLAUSES = re.compile(f"(?>{_CLAUSE.pattern})+")
_INTERVAL = re.compile(r"([\[(])([^,\[\]()]*)(?:(,)([^,\[\]()]*))?([\])])")
_WILDCARD = re.compile(r"(?:\.[x*+])+$")
_ANY = ("", "*", "x", "+")
# They follow the newest release, so they are ahead of any pin.
_NEWEST = ("latest", "latest.release")

# A version, and whether the bound is just below it (-1), at it or just above it (1).
_Bound = tuple[Release, int]
_LOWEST: _Bound = (Release((), ()), 0)
_HIGHEST: _Bound = (Release((10**MAX_VERSION_CHARACTERS,)), 0)


class _Range(NamedTuple):
    lower: _Bound = _LOWEST
    upper: _Bound = _HIGHEST
    # What else tells two ranges apart: a flavour, a digest, excluded versions.
    rest: frozenset[str] = frozenset()


def is_version(text: str, ecosystem: str = "") -> bool:
    return _range(text, ecosystem) is not None


def compare_versions(a: str, b: str, ecosystem: str = "") -> int | None:
    """-1 if `a` is older than `b`, 0 if they mean the same, 1 if newer; None if there is no order.

    Ranges are ordered by their lower bounds, then by their upper ones.
    """
    if a == b:
        return 0
    first, second = _range(a, ecosystem), _range(b, ecosystem)
    if first is None or second is None:
        return None
    left, right = first[:2], second[:2]
    if _LOWEST in (first.lower, second.lower) and first.upper != second.upper:
        # `<2` after `>=1.26`, or a pin after nothing: what counts is the cap.
        left, right = (first.upper, first.lower), (second.upper, second.lower)
    if left == right:
        return 0 if first.rest == second.rest else None
    return 1 if left > right else -1


def allows(spec: str, version: str, ecosystem: str = "") -> bool | None:
    """Whether a pin or range lets in `version` or a later one. None if either is no version."""
    allowed, asked = _range(spec, ecosystem), _range(version, ecosystem)
    if allowed is None or asked is None:
        return None
    return allowed.upper >= asked.lower


def _range(text: str, ecosystem: str) -> _Range | None:
    text = text.strip().lower()
    if len(text) > MAX_VERSION_CHARACTERS:
        return None
    if text in _ANY or text in _NEWEST:
        return _Range(rest=frozenset({text} & set(_NEWEST)))
    if text[0] in "[(":
        choices = [_clauses_of_interval(*found) for found in _INTERVAL.findall(text)]
    else:
        choices = re.split(r"\|\|?", re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", text))
    ranges = [found for choice in choices if (found := _all_of(choice.strip(), ecosystem))]
    if not ranges or len(ranges) < len(choices):
        return None
    lowers, uppers, rests = zip(*ranges, strict=True)
    return _Range(min(lowers), max(uppers), frozenset().union(*rests))


def _clauses_of_interval(opening: str, low: str, comma: str, high: str, closing: str) -> str:
    if not comma:
        return low
    clauses = [(">=" if opening == "[" else ">", low), ("<=" if closing == "]" else "<", high)]
    return " ".join(operator + version for operator, version in clauses if version.strip())


def _all_of(text: str, ecosystem: str) -> _Range | None:
    if ecosystem == "pypi" and re.fullmatch(r"(?:==)?\d+![\w.]+", text):
        return _clause("==", text.lstrip("="), ecosystem)
    clauses = _CLAUSE.findall(text) if _CLAUSES.fullmatch(text) else []
    ranges = [found for clause in clauses if (found := _clause(clause[0], clause[1], ecosystem))]
    if not ranges or len(ranges) < len(clauses):
        return None
    lowers, uppers, rests = zip(*ranges, strict=True)
    return _Range(max(lowers), min(uppers), frozenset().union(*rests))


def _clause(operator: str, text: str, ecosystem: str) -> _Range | None:
    if operator == "!=":
        return _Range(rest=frozenset({operator + text}))
    stem = _WILDCARD.sub("", text)
    parsed = parse_release(stem, ecosystem)
    if parsed is None:
        return None
    rest = frozenset({parsed.flavour, text.partition("@")[2]} - {""})
    at = parsed.release
    if operator.startswith(">"):
        return _Range((at, int(operator == ">")), _HIGHEST, rest)
    if operator.startswith("<"):
        return _Range(_LOWEST, (at, -int(operator == "<")), rest)
    fixed = _fixed_numbers(operator, parsed, ecosystem, stem != text)
    if fixed is None:
        return _Range((at, 0), (at, 0), rest)
    *same, last = parsed.numbers[:fixed]
    return _Range((at, 0), (Release((*same, last + 1)), -1), rest)


def _fixed_numbers(operator: str, parsed: Parsed, ecosystem: str, wildcard: bool) -> int | None:
    """How many of the leading numbers may not move. None for an exact pin."""
    written = len(parsed.numbers)
    if operator == "^" or (ecosystem == "cargo" and not operator and not wildcard):
        return next((at for at, number in enumerate(parsed.numbers, 1) if number), written)
    if operator in ("~=", "~>") or (operator == "~" and ecosystem == "composer"):
        return max(written - 1, 1)
    if operator == "~":
        return min(written, 2)
    # To npm, `14` stands for the newest 14.x.
    floats = ecosystem == "npm" and written < len(("major", "minor", "patch"))
    return written if wildcard or floats else None
