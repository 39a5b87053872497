"""Gathers one destination's digest: what needs a person, and counts of the rest."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from bot.services.chat.catalog import Catalog
from bot.services.chat.conflicts import conflicts_by_decision
from bot.services.digest.destinations import Audience
from bot.services.digest.items import Item, Need, counted_decisions, is_open, is_rule, lapse_of
from bot.services.digest.likely_files import likely_files
from intents.merge.reversals import Conflict
from intents.model import CHAT_LIFETIME, IN_FORCE, Source, State
from intents.placed import PlacedDecision
from intents.store.digests import DigestHistory
from intents.store.health import Gap
from intents.store.outlived import MAX_RETENTION
from intents.store.queries import Scope
from intents.store.store import Store
from intents.store.verdicts import VerdictCount

# Under one heading. The rest wait for the next digest.
MAX_LISTED = 20
MAX_UNNAMED = 3
# A gap as short as a restart is not worth reporting.
MIN_GAP = timedelta(minutes=1)
WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Week:
    last_day: date
    verdicts: VerdictCount


@dataclass(frozen=True, kw_only=True)
class Digest:
    audience: Audience
    # Every decision that was weighed, oldest first, whether or not it needs anybody.
    items: list[Item]
    gaps: list[Gap]
    # The work of the period, which git could record.
    decisions: list[PlacedDecision]
    week: Week | None

    def needing(self, need: Need) -> list[Item]:
        """Work that was merged without, or is half done, comes before the rest; then the newest."""
        found = (each for each in reversed(self.items) if each.need is need)
        return sorted(found, key=lambda each: (not each.merged, not each.placed.done))

    def listed(self, need: Need) -> list[Item]:
        return self.needing(need)[: MAX_UNNAMED if need is Need.UNNAMED else MAX_LISTED]

    @property
    def new(self) -> list[Item]:
        return [each for each in self.items if each.need]

    @property
    def in_force(self) -> list[Item]:
        return [each for each in self.items if each.placed.lead.state in IN_FORCE]

    @property
    def holding(self) -> list[Item]:
        return [i for i in self.in_force if is_rule(i.placed) and not (i.objections or i.need)]

    @property
    def still_open(self) -> list[Item]:
        """Told before, and unchanged."""
        return [i for i in self.in_force if (i.objections or i.to_do) and not i.need]

    @property
    def is_empty(self) -> bool:
        return not (self.new or self.gaps or self.week)

    @property
    def finished(self) -> int:
        return sum(bool(each.done) and not each.to_do for each in self.decisions)

    def marks_after(self, arrived: Collection[int]) -> dict[int, Collection[str]]:
        """What is told once these lines have arrived. What is over is forgotten: it may recur."""
        return {i.id: i.marks.keys() for i in self.items if i.id in arrived or not i.need}


def gather(store: Store, catalog: Catalog, audience: Audience, now: datetime) -> Digest:
    """It changes nothing, so a preview marks nothing as told."""
    history = store.digests.history(audience.channel.key)
    since = history.complete or now - MAX_RETENTION
    items = _items(store, audience, since, now)
    digest = Digest(
        audience=audience,
        items=items,
        gaps=[
            gap
            for gap in store.health.gaps_since(since)
            if gap.platform.partition("-")[0] == audience.channel.platform
            and not gap.recovered
            and gap.ends_at - gap.starts_at >= MIN_GAP
        ],
        decisions=counted_decisions(i.placed for i in items if _was_live(i.placed, since)),
        week=_week(store, audience, history, now),
    )
    shown = {each.id for each in digest.listed(Need.TO_DO)}
    return replace(digest, items=[_with_files(catalog, i) if i.id in shown else i for i in items])


def _items(store: Store, audience: Audience, since: datetime, now: datetime) -> list[Item]:
    scope = Scope(channels=audience.readable, sources=(Source.CHAT,))
    # However old: work that did not fit a digest, or whose record was reverted, is still owed.
    found = [
        *store.decisions.since(scope, now - MAX_RETENTION, now),
        *store.decisions.in_force(scope, now).decisions,
    ]
    decisions = {placed.id: placed for placed in found if placed.id}
    conflicts = _conflicts(store, audience, decisions.values(), since, now)
    told = store.digests.told(audience.channel.key)
    # A digest that is late or previewed warns a day ahead too.
    horizon = max(audience.next_after(audience.date_at(now)), now + CHAT_LIFETIME)
    return [
        Item(
            placed=placed,
            conflicts=conflicts.get(number, ()),
            lapses_at=lapse_of(placed, since, horizon) if is_open(placed) else None,
            is_unnamed=placed.lead.state is State.UNNAMED and _was_live(placed, since),
            told=told.get(number, ()),
        )
        for number, placed in sorted(decisions.items(), key=lambda d: (d[1].lead.decided_at, d[0]))
    ]


def _conflicts(
    store: Store,
    audience: Audience,
    decisions: Iterable[PlacedDecision],
    since: datetime,
    now: datetime,
) -> dict[int | None, list[Conflict]]:
    """By decision, for the places that were in force at some time since then."""
    places = [
        each
        for placed in decisions
        for each in placed.places
        if each.state in IN_FORCE
        or (each.state is State.EXPIRED and (each.expires_at or now) > since)
    ]
    found = conflicts_by_decision(store, audience.readable, places, now)
    return {own[0].silent.id: list(filter(_was_bound, own)) for own in found if own}


def _was_bound(conflict: Conflict) -> bool:
    """What comes after the end of a rule breaks none."""
    ours = conflict.silent
    end = ours.expires_at if ours.decision.is_rule or ours.named_end else None
    return end is None or conflict.settled.decided_at <= end


def _was_live(placed: PlacedDecision, since: datetime) -> bool:
    times = (t for p in placed.places for t in (p.decided_at, p.expires_at, p.merged_silent) if t)
    return placed.lead.state in IN_FORCE or max(times) > since


def _week(store: Store, audience: Audience, history: DigestHistory, now: datetime) -> Week | None:
    """If its day was missed, it goes with the next digest."""
    today = audience.date_at(now)
    last_day = audience.week_end(today)
    was_missed = (history.first or today) < last_day
    if (history.weekly or date.min) >= last_day or not (today == last_day or was_missed):
        return None
    # Decisions are counted by their hour, and the hour that has just begun is next week's.
    since, until = (
        audience.time_on(day).replace(minute=0, second=0) - timedelta(seconds=1)
        for day in (last_day - WEEK, last_day)
    )
    verdicts = store.verdicts.count(since, until, audience.readable)
    return Week(last_day, verdicts) if verdicts.captured else None


def _with_files(catalog: Catalog, item: Item) -> Item:
    """Files are guessed only for a decision of one repository."""
    directories = {each.name: each.directory for each in catalog.repositories}
    intent = item.placed.lead
    if len(item.placed.places) > 1 or intent.keys or intent.repository not in directories:
        return item
    files = likely_files(directories[intent.repository], intent.decision, catalog.vocabulary)
    return replace(item, placed=PlacedDecision((replace(intent, files=files),)))
