"""The lengths of time and the ends that commands take."""

from datetime import datetime, timedelta, tzinfo

from bot.services.reports.wording import CommandError
from intents.reading.dates import end_named
from intents.reading.days import EndError
from intents.reading.spans_of_time import span_named
from intents.vocabulary.tokens import fold

MAX_DURATION = timedelta(days=7)


def parse_duration(text: str) -> timedelta:
    span = span_named(fold(text).lower())
    if span is None or not timedelta() < span <= MAX_DURATION:
        raise CommandError("bad_duration", days=MAX_DURATION.days)
    return span


def parse_end(text: str, now: datetime, zone: tzinfo) -> datetime:
    try:
        return end_named(text, now, zone)
    except EndError as error:
        readings = " / ".join(day.isoformat() for day in error.readings)
        raise CommandError(f"date_{error.fault}", readings=readings) from None
