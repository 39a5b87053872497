"""Gathers and words one destination's digest of silent decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.services.chat.catalog import Catalog
from bot.services.chat.conflicts import conflicts_of
from bot.services.digest.destinations import Audience
from bot.services.digest.likely_files import likely_files
from bot.services.reports.intent_lines import SEPARATOR, IntentLines
from bot.services.reports.report import CodeSpan, Line, Report, Section
from bot.services.reports.wording import Wording
from intents.merge.reversals import Conflict
from intents.model import Source, State
from intents.placed import PlacedDecision
from intents.store.health import Gap
from intents.store.outlived import MAX_RETENTION
from intents.store.queries import Scope
from intents.store.store import Store

# Of each kind of decision. Nobody reads a longer digest.
MAX_LISTED = 100
MAX_WITH_FILES = 30
MAX_GAPS = 5
# A gap as short as a restart is not worth reporting.
MIN_GAP = timedelta(minutes=1)

_NOT_COUNTED = (State.DISMISSED, State.SUPERSEDED, State.UNNAMED)


@dataclass(frozen=True, kw_only=True)
class Digest:
    audience: Audience
    merged_silent: list[PlacedDecision]
    silent: list[PlacedDecision]
    conflicts: list[Conflict]
    unnamed: list[PlacedDecision]
    gaps: list[Gap]
    # Each chat decision of the period that git could record.
    decisions: list[PlacedDecision]

    @property
    def listed(self) -> list[PlacedDecision]:
        return [*self.merged_silent, *self.silent, *self.unnamed]

    @property
    def is_empty(self) -> bool:
        return not (self.listed or self.gaps)

    @property
    def recorded(self) -> int:
        return sum(bool(each.done) for each in self.decisions)


def gather(store: Store, catalog: Catalog, audience: Audience, now: datetime) -> Digest:
    """Everything since the last digest that arrived whole."""
    since = store.digests.last_complete(audience.channel.key) or now - MAX_RETENTION
    scope = Scope(channels=audience.readable, sources=(Source.CHAT,))
    recent = store.decisions.since(scope, since, now)
    owed = [(each, each.to_do if each.done else each.unrecorded) for each in recent]
    merged, silent, waiting = [], [], []
    for placed, places in owed:
        unsettled = [each for each in places if each.state in (State.PENDING, State.EXPIRED)]
        if any(each.merged_silent and each.merged_silent > since for each in places):
            merged.append(placed)
        elif unsettled:
            silent.append(placed)
        waiting += unsettled if len(silent) <= MAX_LISTED else []
    with_files = _with_files(catalog, merged + silent)
    return Digest(
        audience=audience,
        merged_silent=with_files[: len(merged)],
        silent=with_files[len(merged) :],
        conflicts=conflicts_of(store, audience.readable, waiting, now),
        unnamed=[d for d in recent if d.lead.state is State.UNNAMED and d.lead.decided_at > since],
        gaps=[
            gap
            for gap in store.health.gaps_since(since)
            if gap.platform.partition("-")[0] == audience.channel.platform
            and not gap.recovered
            and gap.ends_at - gap.starts_at >= MIN_GAP
        ],
        decisions=counted_decisions(recent),
    )


def digest_report(digest: Digest, catalog: Catalog, language: str, now: datetime) -> Report:
    say = Wording(language, now, digest.audience.zone)
    lines = IntentLines(say, catalog.known.places)

    def silent_line(placed: PlacedDecision, place: str | None = None) -> Line:
        intent = placed.lead
        expired = say("state_expired") if intent.state is State.EXPIRED else None
        line = lines.line(placed, place, say.ago(intent.decided_at), expired)
        label = (SEPARATOR, say("likely_files")) if intent.files else ()
        return Line((*line.parts, *label, *map(CodeSpan, intent.files)), line.controls)

    def section(heading: str, found: Sequence[Line]) -> list[Section]:
        return [Section(say(heading), tuple(found[:MAX_LISTED]))] if found else []

    sections = [
        *section("merged_silent", [silent_line(i, lines.place(i)) for i in digest.merged_silent]),
        *lines.by_branch(digest.silent[:MAX_LISTED], silent_line),
        *section("conflicts", [lines.conflict_line(conflict) for conflict in digest.conflicts]),
        *section("unnamed", [lines.unnamed_line(intent) for intent in digest.unnamed]),
        *section("gaps", [Line((lines.gap(gap),)) for gap in digest.gaps[-MAX_GAPS:]]),
    ]
    kinds = (digest.merged_silent, digest.silent, digest.unnamed)
    hidden = sum(len(kind[MAX_LISTED:]) for kind in kinds)
    notes = [say("digest_more", count=hidden)] if hidden else []
    if total := len(digest.decisions):
        percent = round(100 * digest.recorded / total)
        notes.append(say("share", recorded=digest.recorded, total=total, percent=percent))
    date = now.astimezone(digest.audience.zone).date()
    title = say("digest_title", channel=digest.audience.channel.name, date=date)
    return Report(title, tuple(sections), tuple(notes))


def counted_decisions(decisions: Iterable[PlacedDecision]) -> list[PlacedDecision]:
    """The chat decisions that git could record."""
    return [each for each in decisions if each.lead.state not in _NOT_COUNTED]


def _with_files(catalog: Catalog, decisions: list[PlacedDecision]) -> list[PlacedDecision]:
    """Files are guessed only for a decision of one repository."""
    directories = {each.name: each.directory for each in catalog.repositories}

    def with_files(placed: PlacedDecision) -> PlacedDecision:
        intent = placed.lead
        if len(placed.places) > 1 or intent.keys or intent.repository not in directories:
            return placed
        files = likely_files(directories[intent.repository], intent.decision, catalog.vocabulary)
        return PlacedDecision((replace(intent, files=files),))

    return [*map(with_files, decisions[:MAX_WITH_FILES]), *decisions[MAX_WITH_FILES:]]
