"""Lengths of time as people type them: `2h`, `90 min`, `1h30m`, `2小时`."""

import re
from datetime import timedelta

from bot.services.reports.wording import CommandError

MAX_DURATION = timedelta(days=7)

_UNITS = {
    timedelta(minutes=1): ("m", "min", "mins", "minute", "minutes", "分", "分钟", "分鐘"),
    timedelta(hours=1): ("h", "hr", "hrs", "hour", "hours", "小时", "小時", "个小时", "個小時"),
    timedelta(days=1): ("d", "day", "days", "天"),
}
_SPANS = {name: span for span, names in _UNITS.items() for name in names}
_PART = re.compile(r"(\d{1,5}(?:\.\d{1,2})?)\s*([^\d\s.]+)\s*")


def parse_duration(text: str) -> timedelta:
    spelled = text.strip().lower()
    parts = _PART.findall(spelled)
    if not _PART.sub("", spelled) and all(unit in _SPANS for _, unit in parts):
        span = sum((float(count) * _SPANS[unit] for count, unit in parts), timedelta())
        if timedelta() < span <= MAX_DURATION:
            return span
    raise CommandError("bad_duration", days=MAX_DURATION.days)
