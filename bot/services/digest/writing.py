"""Words a digest: a line for each decision that needs a person, and counts in small print."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from bot.services.chat.catalog import Catalog
from bot.services.digest.gathering import Digest
from bot.services.digest.items import Item, Need
from bot.services.reports.cards import Cards
from bot.services.reports.intent_lines import MAX_NAMES_SHOWN, SEPARATOR, IntentLines
from bot.services.reports.report import (
    Button,
    CodeSpan,
    Control,
    Line,
    Link,
    Part,
    Report,
    Search,
    Section,
)
from bot.services.reports.wording import Wording
from intents.merge.reversals import Conflict
from intents.model import KEPT_WITHOUT_BRANCH, Action, Intent, Source, State
from intents.placed import PlacedDecision

MAX_CONFLICTS_SHOWN = 2
MAX_GAPS = 3
SHORT_COMMIT = 7

# What a diff can do to a setting, each with a verb among the phrases.
_WITH_VERB = (
    *(Action.INCREASE, Action.DECREASE, Action.ENABLE, Action.DISABLE),
    *(Action.UPGRADE, Action.DOWNGRADE, Action.ADD, Action.REMOVE),
)

Detail = Sequence[Part]


class DigestWriter:
    def __init__(
        self,
        digest: Digest,
        catalog: Catalog,
        language: str,
        now: datetime,
        *,
        for_guests: bool = False,
    ) -> None:
        """`for_guests`: with nothing from git, neither a name, a key nor a commit."""
        self._digest, self._for_guests = digest, for_guests
        self._say = Wording(language, now, digest.audience.zone)
        self._lines = IntentLines(self._say)
        self._cards = Cards(self._say, catalog.zone_of)
        self._written = {i.id: self._line(i) for need in Need for i in digest.listed(need)}

    def report(self) -> Report:
        say, digest = self._say, self._digest
        sections = [self._section(need) for need in Need if digest.listed(need)]
        if digest.gaps:
            gaps = (Line((self._lines.gap(gap),)) for gap in digest.gaps[-MAX_GAPS:])
            sections.append(Section(say("digest_gaps"), tuple(gaps)))
        count = len(self._written) + bool(digest.gaps)
        title = say(
            "digest_title" if count else "digest_title_quiet",
            channel=digest.audience.channel.name,
            date=digest.audience.date_at(say.now),
            count=count,
        )
        return Report(title, tuple(sections), tuple(filter(None, self._notes())))

    def items_on(self, pages: Iterable[Report]) -> set[int]:
        lines = {line for page in pages for section in page.sections for line in section.lines}
        return {number for number, line in self._written.items() if line in lines}

    def _section(self, need: Need) -> Section:
        listed = self._digest.listed(need)
        lines = [self._written[each.id] for each in listed]
        # A change to a key records a decision by itself.
        unseen = (i for i in listed if i.merged or not any(each.keys for each in i.to_do))
        if need is Need.TO_DO and (first := next(unseen, None)):
            lines.append(Line((self._say("digest_record"), CodeSpan(f"anchors record {first.id}"))))
        return Section(self._say(f"digest_{need.name.lower()}"), tuple(lines))

    def _notes(self) -> Iterator[str]:
        say, digest = self._say, self._digest
        if waiting := len(digest.new) - len(self._written):
            yield say("digest_waiting", count=waiting)
        total = len(digest.decisions)
        holding, still_open = len(digest.holding), len(digest.still_open)
        counts = (
            holding and say("digest_holding", count=holding),
            digest.finished and say("digest_done", count=digest.finished, total=total),
            still_open and say("digest_open", count=still_open),
        )
        yield " ".join(each for each in counts if each)
        if self._for_guests and self._written:
            yield say("digest_for_guests")
        if digest.week:
            yield say("digest_week", date=digest.week.last_day, **vars(digest.week.verdicts))

    def _line(self, item: Item) -> Line:
        details = [*self._details(item), self._lapse(item), self._origin(item.placed.lead)]
        joined = (part for detail in details if detail for part in (SEPARATOR, *detail))
        parts = (f"[{item.id}]", CodeSpan(item.placed.tag), *joined)
        return Line(parts, tuple(self._controls(item)))

    def _details(self, item: Item) -> Iterator[Detail]:
        conflicts = item.new_conflicts
        if self._for_guests:
            conflicts = [each for each in conflicts if each.settled.source is Source.CHAT]
        yield from map(self._conflict, conflicts[:MAX_CONFLICTS_SHOWN])
        if hidden := len(conflicts[MAX_CONFLICTS_SHOWN:]):
            yield [self._say("card_more", count=hidden)]
        if conflicts or self._for_guests:
            return
        if item.need is Need.TO_DO:
            yield from self._work(item)
        else:
            yield from (self._keys(item.placed), self._where(item.placed.places, "in"))

    def _conflict(self, conflict: Conflict) -> Detail:
        say, other = self._say, conflict.settled
        if other.source is Source.CHAT:
            state = say("standing" if other.standing else f"state_{other.state}")
            return say("conflicts_with"), f"[{other.id}]", CodeSpan(other.tag), f"({state})"
        is_commit = other.source is Source.COMMIT
        ref = (other.ref or "")[:SHORT_COMMIT] if is_commit else other.ref
        name = say("digest_commit" if is_commit else "digest_pull_request", ref=ref)
        where = say(
            "digest_on" if other.branch else "digest_in",
            repository=other.repository,
            branch=other.branch,
        )
        who = Link(name, other.link) if other.link else name
        if not (effect := conflict.effect):
            return who, where, say("digest_says"), CodeSpan(other.tag)
        verb = say(f"digest_{effect.action}" if effect.action in _WITH_VERB else "digest_changed")
        key = effect.keys[0]
        return who, where, verb, CodeSpan(str(key).removesuffix("::*"))

    def _work(self, item: Item) -> Iterator[Detail]:
        say, placed = self._say, item.placed
        yield self._keys(PlacedDecision(item.to_do))
        if placed.lead.files and not placed.lead.keys:
            yield say("likely_files"), *map(CodeSpan, placed.lead.files)
        yield self._where(item.to_do, "where")
        if item.merged:
            yield [say("digest_merged", branch=_names(each.branch for each in item.merged))]
        elif branches := _names(each.sure_branch for each in item.to_do):
            yield [say("digest_on_branch", branch=branches)]
        if placed.done:
            yield [say("done_in", repositories=_names(each.repository for each in placed.done))]

    def _keys(self, placed: PlacedDecision) -> Detail:
        """A frozen folder reads better as a path."""
        parts = self._lines.setting(placed)[1:]
        return [
            CodeSpan(p.text.removesuffix("::*")) if isinstance(p, CodeSpan) else p for p in parts
        ]

    def _where(self, places: Sequence[Intent], phrase: str) -> Detail:
        """Nothing for a decision that went to every repository for want of a key."""
        if len(places) > MAX_NAMES_SHOWN and not any(each.keys for each in places):
            return ()
        names = _names(each.repository for each in places)
        return [self._say(f"digest_{phrase}", repository=names, repositories=names)]

    def _lapse(self, item: Item) -> Detail:
        if not item.lapses_at:
            return ()
        if item.lapses_at <= self._say.now:
            return [self._say("digest_lapsed")]
        local = item.lapses_at.astimezone(self._digest.audience.zone)
        return [self._say("digest_lapses", end=self._cards.day(local))]

    def _origin(self, intent: Intent) -> Detail:
        """Its channel is named only where that is not the digest's own."""
        is_ours = not intent.channel or intent.channel.name == self._digest.audience.channel.name
        name = None if is_ours or not intent.channel else f"#{intent.channel.name}"
        if intent.link:
            return [Link(name or self._say("message"), intent.link)]
        return [name] if name else ()

    def _controls(self, item: Item) -> Iterator[Control]:
        say, intent = self._say, item.placed.lead
        if item.is_unnamed:
            yield Search(say("name_it"), f"name {item.id}", say("words_hint"))
        elif until := self._cards.keep_until(item.placed):
            yield until
        elif item.lapses_at:
            has_days = not intent.branch
            label = say("digest_keep_days" if has_days else "keep", days=KEPT_WITHOUT_BRANCH.days)
            yield Button(label, f"keep {item.id}", is_main=True)
        elif intent.state not in (State.KEPT, State.RECORDED):
            yield Button(say("keep"), f"keep {item.id}")
        # Beside a conflict, "Dismiss" alone would seem to wave the warning away.
        if item.need is not Need.LAPSING:
            yield Button(say("digest_drop" if item.new_conflicts else "drop"), f"drop {item.id}")
        is_unsure = not item.merged and any(each.is_unsure for each in item.to_do)
        if item.need is Need.TO_DO and is_unsure and not self._for_guests:
            yield from self._lines.key_menu(item.placed)


def _names(found: Iterable[str | None]) -> str:
    names = list(dict.fromkeys(filter(None, found)))
    hidden = len(names[MAX_NAMES_SHOWN:])
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (f" +{hidden}" if hidden else "")
