"""Sends each destination one digest for each local date, however often it is called."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum

from bot.services.chat.catalog import Catalog
from bot.services.chat.door import Check, NotDeliveredError, Poster
from bot.services.digest.destinations import Audience, audiences
from bot.services.digest.gathering import digest_report, gather
from bot.services.workspace import Workspace
from intents.errors import AnchorsError, StoreError
from intents.model import Channel

logger = logging.getLogger(__name__)


class Outcome(StrEnum):
    SENT = "sent"
    ALREADY_SENT = "already sent today"
    NOTHING = "nothing to report"
    FAILED = "failed"


@dataclass(frozen=True)
class Delivery:
    channel: Channel
    outcome: Outcome
    problem: str | None = None
    # Why the channels that it covers were left out.
    withheld: str | None = None


def send_due(workspace: Workspace, catalog: Catalog, posters: Sequence[Poster]) -> list[Delivery]:
    """The scheduler's job. A day missed altogether is covered by the next digest."""
    if not workspace.settings.digest.enabled:
        return []
    digests, now = workspace.store.digests, workspace.clock()
    deliveries = []
    for audience, poster in _reachable(workspace, posters):
        key, today = audience.channel.key, now.astimezone(audience.zone).date()
        last = digests.last_date(key)
        if last is None:
            # A channel that the bot joins after digest time gets its first one the next day.
            digests.skip(key, today if audience.is_due(now) else today - timedelta(days=1), now)
        elif last < today and audience.is_due(now):
            delivery = _send(workspace, catalog, audience, poster)
            for warning in filter(None, (delivery.problem, delivery.withheld)):
                logger.warning("digest for #%s: %s", audience.channel.name, warning)
            deliveries.append(delivery)
            if delivery.outcome is Outcome.NOTHING:
                digests.skip(key, today, now)
    return deliveries


def send_now(workspace: Workspace, catalog: Catalog, posters: Sequence[Poster]) -> list[Delivery]:
    """Send today's digests whatever the time, except those that have gone."""
    for poster in posters:
        poster.discover_channels()
    return [_send(workspace, catalog, *pair) for pair in _reachable(workspace, posters)]


def check_covers(workspace: Workspace, posters: Sequence[Poster]) -> list[Check]:
    """For `doctor`: each destination whose `covers` would be withheld."""
    return [
        Check(f"digest for #{audience.channel.name}", ok=False, detail=withheld)
        for audience, poster in _reachable(workspace, posters)
        if (withheld := _why_withheld(audience, poster))
    ]


def _why_withheld(audience: Audience, poster: Poster) -> str | None:
    if audience.covers_others and (cause := poster.limited_readers(audience.channel)):
        return f"`covers` is withheld, since {cause}; cover those channels in one without guests"
    return None


def _reachable(workspace: Workspace, posters: Sequence[Poster]) -> list[tuple[Audience, Poster]]:
    return [
        (audience, poster)
        for audience in audiences(workspace)
        for poster in posters
        if poster.platform == audience.channel.platform
    ]


def _send(workspace: Workspace, catalog: Catalog, audience: Audience, poster: Poster) -> Delivery:
    withheld = _why_withheld(audience, poster)
    delivery = _post(workspace, catalog, audience.alone() if withheld else audience, poster)
    return replace(delivery, withheld=withheld)


def _post(workspace: Workspace, catalog: Catalog, audience: Audience, poster: Poster) -> Delivery:
    digests, now, channel = workspace.store.digests, workspace.clock(), audience.channel
    today = now.astimezone(audience.zone).date()
    digest = gather(workspace, catalog, audience, now)
    if digest.is_empty:
        return Delivery(channel, Outcome.NOTHING)
    report = digest_report(digest, catalog, audience.schedule.language or poster.language, now)
    pages = poster.pages(report)
    if not digests.claim(channel.key, today, now):
        return Delivery(channel, Outcome.ALREADY_SENT)
    for number, page in enumerate(pages):
        try:
            poster.post(channel, page)
        except StoreError:
            raise
        except AnchorsError as error:
            # Once anything may have been seen, the rest waits for tomorrow's digest.
            if number == 0 and isinstance(error, NotDeliveredError):
                digests.release(channel.key, today)
            return Delivery(channel, Outcome.FAILED, str(error))
    digests.complete(channel.key, today, [intent.id for intent in digest.listed if intent.id], now)
    return Delivery(channel, Outcome.SENT)
