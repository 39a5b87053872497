"""Sends each destination one digest for each local date, however often it is called."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum

from bot.services.chat.catalog import Catalog
from bot.services.chat.door import DoctorCheck, NotDeliveredError, Poster
from bot.services.digest.destinations import Audience, audiences
from bot.services.digest.gathering import gather
from bot.services.digest.writing import DigestWriter
from bot.settings import DigestSettings
from intents.errors import AnchorsError, StoreError
from intents.model import Channel, Clock
from intents.store.store import Store

logger = logging.getLogger(__name__)


class Outcome(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already sent today"
    NOTHING = "nothing to report"
    FAILED = "failed"


@dataclass(frozen=True)
class DigestDelivery:
    channel: Channel
    outcome: Outcome
    problem: str | None = None
    # Why the channels that it covers were left out.
    withheld: str | None = None


@dataclass(frozen=True)
class DigestSender:
    settings: DigestSettings
    store: Store
    clock: Clock
    catalog: Catalog

    def send_due(self, posters: Sequence[Poster]) -> list[DigestDelivery]:
        """The scheduler's job. A day missed altogether is covered by the next digest."""
        if not self.settings.enabled:
            return []
        digests, now = self.store.digests, self.clock()
        deliveries = []
        for audience, poster in _reachable(self._audiences(), posters):
            key, today = audience.channel.key, audience.date_at(now)
            last = digests.last_date(key)
            if last is None:
                # A channel that the bot joins after digest time gets its first one the next day.
                digests.skip(key, today if audience.is_due(now) else today - timedelta(days=1), now)
            elif last < today and audience.is_due(now):
                delivery = self._send(audience, poster)
                for warning in filter(None, (delivery.problem, delivery.withheld)):
                    logger.warning("digest for #%s: %s", audience.channel.name, warning)
                deliveries.append(delivery)
                if delivery.outcome is Outcome.NOTHING:
                    digests.skip(key, today, now)
        return deliveries

    def send_now(self, posters: Sequence[Poster]) -> list[DigestDelivery]:
        """Send today's digests whatever the time, except those that have gone."""
        for poster in posters:
            poster.discover_channels()
        return [self._send(*pair) for pair in _reachable(self._audiences(), posters)]

    def _send(self, audience: Audience, poster: Poster) -> DigestDelivery:
        withheld = _why_withheld(audience, poster)
        delivery = self._post(audience.alone() if withheld else audience, poster)
        return replace(delivery, withheld=withheld)

    def _post(self, audience: Audience, poster: Poster) -> DigestDelivery:
        digests, now, channel = self.store.digests, self.clock(), audience.channel
        today = audience.date_at(now)
        if (digests.history(channel.key).attempted or date.min) >= today:
            return DigestDelivery(channel, Outcome.ALREADY_SENT)
        digest = gather(self.store, self.catalog, audience, now)
        if digest.is_empty:
            digests.remember(channel.key, digest.marks_after(()), now)
            return DigestDelivery(channel, Outcome.NOTHING)
        language = audience.schedule.language or poster.language
        # One that still covers others has just been found to have no guest.
        for_guests = not audience.covers_others and bool(poster.limited_readers(channel))
        writer = DigestWriter(digest, self.catalog, language, now, for_guests=for_guests)
        pages = poster.pages(writer.report())
        if not digests.claim(channel.key, today, now):
            return DigestDelivery(channel, Outcome.ALREADY_SENT)
        for number, page in enumerate(pages):
            try:
                poster.post(channel, page)
            except StoreError:
                raise
            except AnchorsError as error:
                # Once anything may have been seen, the rest waits for tomorrow's digest.
                if number == 0 and isinstance(error, NotDeliveredError):
                    digests.release(channel.key, today)
                return DigestDelivery(channel, Outcome.FAILED, str(error))
            # Only what surely arrived is told: a repeat costs less than a conflict nobody saw.
            arrived = writer.items_on(pages[: number + 1])
            digests.remember(channel.key, digest.marks_after(arrived), now)
        digests.complete(channel.key, today, weekly=digest.week is not None)
        return DigestDelivery(channel, Outcome.SENT)

    def _audiences(self) -> list[Audience]:
        return audiences(self.settings, self.store)


def check_covers(everyone: Sequence[Audience], posters: Sequence[Poster]) -> list[DoctorCheck]:
    """For `doctor`: each destination whose `covers` would be withheld."""
    return [
        DoctorCheck(f"digest for #{audience.channel.name}", ok=False, detail=withheld)
        for audience, poster in _reachable(everyone, posters)
        if (withheld := _why_withheld(audience, poster))
    ]


def _why_withheld(audience: Audience, poster: Poster) -> str | None:
    if audience.covers_others and (cause := poster.limited_readers(audience.channel)):
        return f"`covers` is withheld, since {cause}; cover those channels in one without guests"
    return None


def _reachable(
    everyone: Sequence[Audience], posters: Sequence[Poster]
) -> list[tuple[Audience, Poster]]:
    return [
        (audience, poster)
        for audience in everyone
        for poster in posters
        if poster.platform == audience.channel.platform
    ]
