"""Finds a message line's time. A time that is misread would make an old decision current."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

_HOW = "write it as 2026-01-31T09:30:00Z"
_EARLIEST = datetime(1980, 1, 1, tzinfo=UTC)
# A bare number that lands further ahead than this is in some other notation.
_MAX_NUMBER_AHEAD = timedelta(days=1)
_MAX_CHARACTERS = 60

_TIME_KEY = re.compile(
    r"(?:@|(?:msg|message|event|send|sent|created?|post(?:ed)?)[ _-]?)?"
    r"(?:time(?:stamp)?|date(?:[ _-]?time)?|ts|at)|created|sent|when|.*(?:时间|日期)"
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ]*(\d\d?)(?=:))?", re.ASCII)
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6}|\d{9})?", re.ASCII)
_NUMBER = re.compile(r"(\d+)(?:\.\d*)?", re.ASCII)
_TICKS_A_SECOND = {13: 10**3, 16: 10**6, 19: 10**9}


def time_among(fields: Mapping[str, object], now: datetime) -> datetime | str:
    """The time that a line's remaining fields give, or `now`; a string says what is wrong."""
    given = [fields["ts"]] if "ts" in fields else _likely_times(fields)
    times = {_parse(str(value).strip()[:_MAX_CHARACTERS].upper(), now) for value in given}
    if len(times) > 1:
        return f"several fields may be its time; give one named ts, and {_HOW}"
    found = times.pop() if times else now
    if found is None:
        return f"ts: cannot tell what time is meant; {_HOW}"
    return f"ts: before {_EARLIEST.year}; {_HOW}" if found < _EARLIEST else found


def _likely_times(fields: Mapping[str, object]) -> list[object]:
    named = [value for name, value in fields.items() if _TIME_KEY.fullmatch(name)]
    return named or [value for value in fields.values() if _YEAR_FIRST.match(str(value))]


def _parse(spelled: str, now: datetime) -> datetime | None:
    try:
        if number := _NUMBER.fullmatch(spelled):
            found = _from_number(number)
            return found if found <= now + _MAX_NUMBER_AHEAD else None
        found = _from_words(spelled)
    except (OSError, OverflowError, ValueError):
        return None
    return found.replace(tzinfo=found.tzinfo or UTC)


def _from_number(number: re.Match[str]) -> datetime:
    digits = number[1]
    if _COMPACT.fullmatch(digits):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:14] or '00'}Z")
    return datetime.fromtimestamp(float(number[0]) / _TICKS_A_SECOND.get(len(digits), 1), UTC)


def _from_words(spelled: str) -> datetime:
    if start := _YEAR_FIRST.match(spelled):
        year, month, day, hour = start.groups()
        rest = spelled[start.end() :].replace("UTC", "Z").replace(" ", "")
        spelled = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}" if hour else "") + rest
    elif spelled[3:4] == ",":
        return parsedate_to_datetime(spelled)
    return datetime.fromisoformat(spelled)
