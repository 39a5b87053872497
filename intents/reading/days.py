"""The day that people mean by `Monday`, `Jan 5`, `the 12th`, `end of the month` or `下周三`."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from enum import StrEnum

from intents.errors import AnchorsError

# A date without a year that was this recent is a slip, and does not mean next year's.
MAX_DAYS_BEHIND = 90


class Fault(StrEnum):
    UNREADABLE = "unreadable"
    AMBIGUOUS = "ambiguous"
    PAST = "past"


class EndError(AnchorsError):
    def __init__(self, fault: Fault, *readings: date) -> None:
        self.fault, self.readings = fault, readings
        super().__init__(f"The date is {fault}.")


_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAYS_AHEAD = {
    word: days
    for days, words in enumerate(
        ("today|tonight|day|今天|今日", "tomorrow|tmrw|tmr|明天|明日", "day after tomorrow|后天")
    )
    for word in words.split("|")
}
_PADDING = re.compile(r"\b(?:the|of)\b|(?<=\d)(?:st|nd|rd|th)(?= \S)|(?<=[a-z])\.")
_END_OF = re.compile(r"(?:end|rest)[ -]|[ -]end$")
_WEEKDAY = re.compile(
    r"(?:(?P<which>this|next|coming) |(?P<chinese>本|这|下+)?个?(?:周|星期|礼拜))?"
    r"(?P<name>[a-z]{3,9}|[一二三四五六日天])(?P<later> next week)?"
)
_DATES = [
    re.compile(pattern.format(y=r"(?P<year>\d{4})", d=r"(?P<day>\d\d?)", m=r"(?P<month>\d\d?)"))
    for pattern in (
        "{y}[-/. ]{m}[-/. ]{d}",
        r"{y}(?=\d\d\d\d$){m}{d}",
        "(?:{y} ?年 ?)?(?:{m} ?月 ?{d} ?[日号]?)",
        "(?P<month>[a-z]+)[ -]?{d}(?:st|nd|rd|th)?(?:[ -]{y})?",
        "{d}[ -]?(?P<month>[a-z][a-z][a-z]+)(?:[ -]{y})?",
    )
]
_DAY_OF_MONTH = re.compile(r"(\d\d?) ?(?:st|nd|rd|th|[日号])")
_EITHER_WAY = re.compile(r"(\d\d?)[-/.](\d\d?)(?:[-/.](\d{4}|\d\d))?")


def day_named(words: str, today: date, *, may_be_today: bool) -> date:
    """`may_be_today`: whether `Friday`, said on a Friday, is that day. Raises EndError."""
    words = " ".join(_PADDING.sub("", words).split())
    first, _, rest = words.partition(" ")
    if (weekday := _number(first, _WEEKDAYS)) and (day := _date(rest, today)):
        if day.isoweekday() != weekday:
            raise EndError(Fault.AMBIGUOUS, day, day + timedelta(weekday - day.isoweekday()))
        return day
    day = _date(words, today) or _last_day(words, today) or _weekday(words, today, may_be_today)
    if day is None:
        raise EndError(Fault.UNREADABLE)
    return day


def _number(word: str, names: tuple[str, ...]) -> int | None:
    """From 1. Three letters are enough."""
    short = "wed" if word == "weds" else word
    return next((n for n, name in enumerate(names, 1) if word[2:] and name.startswith(short)), None)


def _date(words: str, today: date) -> date | None:
    for found in filter(None, (pattern.fullmatch(words) for pattern in _DATES)):
        named = found["month"]
        if month := int(named) if named.isdecimal() else _number(named, _MONTHS):
            return _dated(found["year"], month, int(found["day"]), today)
    if found_day := _DAY_OF_MONTH.fullmatch(words):
        day = int(found_day[1])
        return (today if day >= today.day else _month_end(today) + timedelta(1)).replace(day=day)
    if not (numbers := _EITHER_WAY.fullmatch(words)):
        return None
    readings = set()
    for month, day in ((int(numbers[1]), int(numbers[2])), (int(numbers[2]), int(numbers[1]))):
        with suppress(ValueError):
            readings.add(_dated(numbers[3], month, day, today))
    if len(readings) > 1 and max(readings) >= today:
        raise EndError(Fault.AMBIGUOUS, *sorted(readings))
    return max(readings, default=None)


def _dated(year: str | None, month: int, day: int, today: date) -> date:
    if year:
        return date(int(year) + 2000 * (len(year) == 2), month, day)
    earliest = today - timedelta(MAX_DAYS_BEHIND)
    return date(earliest.year + ((month, day) < (earliest.month, earliest.day)), month, day)


def _last_day(words: str, today: date) -> date | None:
    period = _END_OF.sub("", words).removeprefix("this ")
    sunday = today + timedelta(7 - today.isoweekday())
    if period in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[period])
    if period in ("week", "weekend", "eow", "本周", "这周", "周末", "这周末", "本周末"):
        return sunday
    if period in ("next week", "下周", "下周末"):
        # "Until next week" is over once that week has begun.
        return sunday + timedelta(1 if words in ("next week", "下周") else 7)
    if period in ("month", "eom", "月底", "月末", "本月", "本月底", "这个月", "这个月底"):
        return _month_end(today)
    if period in ("year", "eoy", "年底", "今年", "今年底"):
        return date(today.year, 12, 31)
    chinese = re.fullmatch(r"(\d\d?)月[底末]", words)
    month = int(chinese[1]) if chinese else period != words and _number(period, _MONTHS)
    return _month_end(_dated(None, month, 28, today)) if month else None


def _month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _weekday(words: str, today: date, may_be_today: bool) -> date | None:
    if not (found := _WEEKDAY.fullmatch(words)):
        return None
    name, chinese = found["name"].replace("天", "日"), found["chinese"] or ""
    if not (number := _number(name, _WEEKDAYS) or "一二三四五六日".find(name) + 1):
        return None
    this_week = today + timedelta(number - today.isoweekday())
    next_week = this_week + timedelta(weeks=1)
    if chinese or found["later"]:
        return this_week + timedelta(weeks=1 if found["later"] else chinese.count("下"))
    if found["which"] == "next":
        if this_week > today:
            raise EndError(Fault.AMBIGUOUS, this_week, next_week)
        return next_week
    is_today = this_week == today and (may_be_today or found["which"] == "this")
    return this_week if this_week > today or is_today else next_week
