"""When something ends, as people say it: `till Monday`, `for 2 hours`, `Jan 5`, `下周一之前`.

A day counts in full, unless the end is `before` it. The whole phrase must be understood, and one
with two readings is refused, which the date libraries do not do.
"""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from intents.reading.days import EndError, Fault, day_named
from intents.reading.spans_of_time import span_named, with_digits
from intents.vocabulary.tokens import fold

MAX_END_CHARACTERS = 80

_LAST_SECOND = time(23, 59, 59)
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dt\d\d:\d\d[\d:.]*(?:z|[+-][\d:]+)?")
_OPENING = re.compile(
    r"(?:(?:until|untill|'?till?|through|thru|up to(?: and including)?|to|for|over|before|on|in"
    r"|at least|the)\b ?|一直|持续|保持|保留|直?到|截[止至]到?|至|在)*"
)
_CLOSING = re.compile(r"(?: ?(?:inclusive|为止|截止|[之以]?[前内]))?$")
_BEFORE = re.compile(r"\bbefore\b|前$")
_THROUGH = re.compile(r"\b(?:through|thru|including|inclusive)\b")
_ZONES = {
    spelling: name
    for name, spellings in {
        "UTC": "utc gmt",
        "America/Los_Angeles": "pt pst pdt",
        "America/New_York": "et est edt",
        "Europe/Berlin": "cet cest",
        "Asia/Shanghai": "北京时间",
    }.items()
    for spelling in spellings.split()
}
_ZONE = re.compile(rf"(?<![a-z])(?:{'|'.join(_ZONES)})(?![a-z])")
_CLOCK = re.compile(
    r"(?:\bat )?(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上)? ?(?<![\d/-])(?P<hour>\d{1,2})"
    r"(?:(?:[:.](?=\d\d ?[ap]\.?m)|:|点)(?P<minute>\d\d?|半)?(?::\d\d|[分钟整])?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
# Each lasts to its end.
_PARTS_OF_DAY = {
    re.compile(r"(?:\bat )?\b(?:noon|midday|lunch(?:time)?|morning)\b|早上|上午|中午"): time(12),
    re.compile(r"\b(?:afternoon|cob|close of business)\b|下午|下班"): time(18),
    re.compile(r"\b(?:evening|night|midnight|eod|end of(?: the)? day)\b|晚上"): _LAST_SECOND,
}
_SHORT_FORMS = {"今晚": "今天晚上", "明晚": "明天晚上", "明早": "明天早上"}


def end_named(text: str, now: datetime, zone: tzinfo) -> datetime:
    """In UTC, and later than `now`. Raises EndError, which quotes nothing."""
    if len(text) > MAX_END_CHARACTERS:
        raise EndError(Fault.UNREADABLE)
    words = " ".join(fold(text).lower().replace(",", " ").split()).strip("`\"'“”.!。 ")
    try:
        end = _end(words, now, zone).astimezone(UTC)
    except (ValueError, OverflowError):
        # February 30, or 25:00.
        raise EndError(Fault.UNREADABLE) from None
    if end <= now:
        raise EndError(Fault.PAST)
    return end


def _end(words: str, now: datetime, zone: tzinfo) -> datetime:
    bare = _CLOSING.sub("", _OPENING.sub("", words, count=1), count=1)
    if _ISO_TIME.fullmatch(bare):
        moment = datetime.fromisoformat(bare.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    if span := span_named(bare):
        return now.astimezone(UTC) + span
    if named := _ZONE.search(bare):
        zone, bare = ZoneInfo(_ZONES[named[0]]), _ZONE.sub("", bare)
    for short, long in _SHORT_FORMS.items():
        bare = bare.replace(short, long)
    local = now.astimezone(zone)
    times, rest = _times(with_digits(bare))
    if not rest:
        return _next_of(times, local)
    is_ahead = any(each > local.time() for each in times)
    day = day_named(rest, local.date(), may_be_today=is_ahead or bool(_THROUGH.search(words)))
    if len(times) > 1:
        # Nobody means three in the night by "Friday 3:00", or nine at night by "9:00".
        times = times[1:] if times[0].hour < 7 else times[:1]
    whole_day = time() if _BEFORE.search(words) else _LAST_SECOND
    return datetime.combine(day, times[0] if times else whole_day, zone)


def _times(words: str) -> tuple[list[time], str]:
    """The times of day that it may name, the earlier first, and the other words."""
    if clock := _CLOCK.search(words):
        return _readings(clock), _without(clock)
    for pattern, moment in _PARTS_OF_DAY.items():
        if part := pattern.search(words):
            return [moment], _without(part)
    return [], words.strip()


def _readings(clock: re.Match[str]) -> list[time]:
    hour, part = int(clock["hour"]), clock["part"]
    minute = 30 if clock["minute"] == "半" else int(clock["minute"] or 0)
    if (hour, minute) == (24, 0) or (hour, minute, part) == (12, 0, "晚上"):
        return [_LAST_SECOND]
    if hour > 12 or (hour >= 11 and part in ("上午", "中午")):
        return [time(hour, minute)]
    early, late = time(hour % 12, minute), time(hour % 12 + 12, minute)
    if clock["half"] or part:
        return [early if clock["half"] == "a" or part in ("凌晨", "早上", "上午") else late]
    return [early] if clock["hour"].startswith("0") else [early, late]


def _without(found: re.Match[str]) -> str:
    rest = f"{found.string[: found.start()]} {found.string[found.end() :]}"
    return " ".join(word for word in rest.split() if word not in ("on", "in", "the", "this"))


def _next_of(times: list[time], local: datetime) -> datetime:
    if not times:
        raise EndError(Fault.UNREADABLE)
    today = local.date()
    ahead = [each for each in times if each > local.time()]
    day = today if ahead else today + timedelta(days=1)
    return datetime.combine(day, (ahead or times)[0], local.tzinfo)
