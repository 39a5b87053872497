"""Who gets a digest, when, and which channels it may name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from tzlocal import get_localzone

from bot.services.chat.caller import LOCAL_PLATFORM, local_channel
from bot.services.chat.listening import matches
from bot.setting_types import WEEKDAYS
from bot.settings import Destination, DigestSettings, Schedule
from intents.model import Channel
from intents.store.store import Store


@dataclass(frozen=True)
class Audience:
    channel: Channel
    schedule: Schedule
    # Keys of the channels whose decisions it is shown.
    readable: frozenset[str]

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.schedule.timezone) if self.schedule.timezone else get_localzone()

    @property
    def covers_others(self) -> bool:
        return self.readable != self.alone().readable

    def alone(self) -> "Audience":
        return replace(self, readable=_keys([self.channel]))

    def is_due(self, now: datetime) -> bool:
        """By the wall clock, so an hour that is skipped or repeated still has one digest a day."""
        local = now.astimezone(self.zone)
        return (
            WEEKDAYS[local.weekday()] in self.schedule.days and local.time() >= self.schedule.time
        )

    def date_at(self, now: datetime) -> date:
        return now.astimezone(self.zone).date()

    def time_on(self, day: date) -> datetime:
        return datetime.combine(day, self.schedule.time, self.zone).astimezone(UTC)

    def next_after(self, today: date) -> datetime:
        """When the first digest of a later date goes."""
        ahead = (today + timedelta(days=n) for n in range(1, 8))
        scheduled = (day for day in ahead if WEEKDAYS[day.weekday()] in self.schedule.days)
        return self.time_on(next(scheduled, today + timedelta(days=1)))

    def week_end(self, today: date) -> date:
        """The latest date, up to today, that was the last scheduled one of its week."""
        last = max(map(WEEKDAYS.index, self.schedule.days), default=len(WEEKDAYS) - 1)
        return today - timedelta(days=(today.weekday() - last) % 7)


def audiences(settings: DigestSettings, store: Store) -> list[Audience]:
    """Each watched channel, and each channel that the settings add."""
    known = store.channels.known()
    watched = store.channels.known(watched_only=True)
    found = []
    for channel in known:
        own = (d for d in settings.destinations if matches([d.channel], channel.id, channel.name))
        destination = next(own, None)
        if channel.platform != LOCAL_PLATFORM and (destination or channel in watched):
            found.append(_audience(channel, settings, destination, known))
    # Replayed intents of a channel that the bot is not in can still be previewed.
    covered = {key for audience in found for key in audience.readable}
    local = (c for c in known if c.platform == LOCAL_PLATFORM and c.key not in covered)
    return found + [_audience(channel, settings, None, known) for channel in local]


def _audience(
    channel: Channel,
    settings: DigestSettings,
    destination: Destination | None,
    known: Sequence[Channel],
) -> Audience:
    if destination is None:
        return Audience(channel, settings, _keys([channel]))
    own = {name: getattr(destination, name) for name in destination.model_fields_set}
    covered = [
        other
        for other in known
        if other.platform == channel.platform
        and not other.private
        and matches(destination.covers, other.id, other.name)
    ]
    schedule = settings.model_copy(update={n: own[n] for n in own if n in Schedule.model_fields})
    return Audience(channel, schedule, _keys([channel, *covered]))


def _keys(channels: Sequence[Channel]) -> frozenset[str]:
    return frozenset(key for c in channels for key in (c.key, local_channel(c.name).key))
