"""What people may change about chat intents, and who may change it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.services.chat.adding import read_added
from bot.services.chat.caller import Caller, CommandReply, local_channel, visible_channels
from bot.services.chat.catalog import Catalog
from bot.services.chat.durations import parse_end
from bot.services.chat.placing import Placing
from bot.services.reports.cards import number_and_tag
from bot.services.reports.listing import intents_report
from bot.services.reports.report import Line, Report, Section
from bot.services.reports.wording import CommandError, Wording
from intents.detect.typed import parse_typed
from intents.model import MAX_KEPT, Channel, Decision, Intent, Source, State
from intents.placed import PlacedDecision
from intents.store.queries import Scope
from intents.store.store import Store
from intents.store.verdicts import Verdict
from intents.vocabulary.security import weakens_security
from intents.vocabulary.vocabulary import normalise_term

LINK_LIFETIME = timedelta(days=14)
MAX_TYPED_TERMS = 4
NO_BRANCH = ("none", "-", "无", "無")

_UNSETTLED = (State.PENDING, State.UNNAMED, State.EXPIRED, State.SUPERSEDED)
_SETTLED = (State.RECORDED, State.ARCHIVED)
_ENDED = (State.SUPERSEDED, State.DISMISSED, State.ARCHIVED, State.EXPIRED)


class Corrector:
    """One caller's corrections. Each raises CommandError, which never quotes what was typed."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        caller: Caller,
        now: datetime,
        maintainers: Collection[str] = (),
    ) -> None:
        self._store = store
        self._rows = store.corrections
        self._catalog = catalog
        self._caller = caller
        self._now = now
        self._say = Wording(caller.language, self._now)
        self._is_maintainer = caller.channels is None or caller.user in maintainers
        self._scope = Scope(channels=visible_channels(caller, self._store), sources=(Source.CHAT,))

    def add(self, text: str) -> CommandReply:
        channel = self._channel()
        linked = self._store.team.linked_branches(self._caller.user, self._now)
        decisions = read_added(self._catalog, text, channel, linked, self._now)
        with self._store.database.writing():
            return self._done("added", [i for each in decisions for i in self._add(each)])

    def drop(self, target: str) -> CommandReply:
        with self._store.database.writing():
            return self._done("dropped", self._drop(self._find(target)))

    def drop_since(self, span: timedelta) -> CommandReply:
        """Dismiss the channel's recent decisions, but none that was kept or recorded."""
        scope = self._scope
        if self._caller.channel or self._caller.channels is not None:
            channel = self._channel()
            scope = replace(scope, channels={channel.key, local_channel(channel.name).key})
        since = self._now - span
        with self._store.database.writing():
            unsettled = [
                placed
                for placed in self._store.decisions.since(scope, since, self._now)
                if all(i.decided_at >= since and i.state in _UNSETTLED for i in placed.places)
            ]
            for placed in unsettled:
                self._drop(placed)
        return self._told("dropped_many", count=len(unsettled))

    def confirm(self, target: str) -> CommandReply:
        """The bot understood it rightly. That neither keeps it nor lets it weaken security."""
        with self._store.database.writing():
            placed = self._find_named(target)
            self._store.verdicts.give(placed.id, Verdict.CONFIRMED)
            return self._done(
                "confirmed", [self._rows.confirm(i, self._now) for i in placed.places]
            )

    def keep(
        self, target: str, *, standing: bool = False, until: datetime | None = None
    ) -> CommandReply:
        if standing and until:
            raise CommandError("standing_has_no_end")
        if until and until <= self._now:
            raise CommandError("until_past", time=self._say.time(until))
        if until and until > self._now + MAX_KEPT:
            raise CommandError("until_too_far", days=MAX_KEPT.days)
        if standing:
            self._require_maintainer()
        with self._store.database.writing():
            placed = self._find_named(target)
            self._store.verdicts.give(placed.id, Verdict.CONFIRMED)
            kept = [
                self._rows.keep(each, self._now, standing=standing, until=until)
                for each in placed.places
            ]
            reply = self._done("kept", kept)
        channel = placed.lead.channel
        if channel is None or not standing or all(each.standing for each in placed.places):
            return reply
        # The tag alone, since guests may read the channel.
        named = Section(None, (Line(number_and_tag(placed)),))
        announcement = Report(self._say("new_standing_rule"), (named,))
        return replace(reply, announcements=((channel, announcement),))

    def keep_until(self, target: str, typed: str, *, standing: bool = False) -> CommandReply:
        """The date is read in the zone of the decision's channel."""
        zone = self._catalog.zone_of(self._find(target).lead.channel)
        self._say = Wording(self._caller.language, self._now, zone)
        return self.keep(target, standing=standing, until=parse_end(typed, self._now, zone))

    def move(self, target: str, branch: str) -> CommandReply:
        """A branch leaves the decision to the repositories that have it, and where it is done."""
        branches = self._branches(branch)
        with self._store.database.writing():
            placed = self._find(target)
            settled = {each.repository for each in placed.places if each.state in _SETTLED}
            chosen = Placing(self._catalog, placed).moved(branches or placed.repositories)
            chosen = {name: each for name, each in chosen.items() if name not in settled}
            if not chosen or settled.issuperset(placed.repositories):
                raise CommandError("already_settled")
            moved = []
            for intent, decision in self._place(placed, chosen, settled):
                if decision != intent.decision:
                    self._rows.bind(intent, decision, self._now)
                moved.append(self._rows.move(intent, branches.get(intent.repository), self._now))
            return self._done("moved", moved)

    def name(self, target: str, words: str) -> CommandReply:
        with self._store.database.writing():
            placed = self._find(target)
            if placed.done or all(each.state in _SETTLED for each in placed.places):
                raise CommandError("already_settled")
            renamed = self._renamed(placed.lead.decision, words)
            places = self._place(placed, Placing(self._catalog, placed).named(renamed, words))
            return self._done("named", [self._rows.name(*each, self._now) for each in places])

    def bind(self, target: str, choice: str) -> CommandReply:
        """`choice` is [REPOSITORY:]PATH::KEY, a candidate's number, or `none`."""
        with self._store.database.writing():
            placed = self._find(target)
            placing = Placing(self._catalog, placed)
            chosen = placing.unbound() if choice.lower() in NO_BRANCH else placing.bound(choice)
            places = self._place(placed, chosen)
            return self._done("bound", [self._rows.bind(*each, self._now) for each in places])

    def link(self, branch: str) -> CommandReply:
        branches = self._branches(branch)
        self._store.team.link(self._caller.user, branches, self._now, self._now + LINK_LIFETIME)
        if not branches:
            return self._told("unlinked")
        return self._told("linked", days=LINK_LIFETIME.days, branch=next(iter(branches.values())))

    def replies(self, *, wanted: bool) -> CommandReply:
        self._store.team.set_quiet(self._caller.user, not wanted)
        return self._told("replies_on" if wanted else "replies_off")

    def pause(self, span: timedelta) -> CommandReply:
        channel = self._channel()
        self._store.channels.ensure(channel)
        self._store.channels.pause(channel.key, self._now, self._now + span)
        phrase = "paused" if span else "resumed"
        return self._told(phrase, channel=channel.name, time=self._say.time(self._now + span))

    def resume(self) -> CommandReply:
        return self.pause(timedelta())

    def teach(self, word: str) -> CommandReply:
        self._require_maintainer()
        term = normalise_term(word)
        if term is None:
            raise CommandError("bad_term")
        self._store.team.teach(term)
        self._catalog.refresh_words()
        return self._told("taught", term=term)

    def _add(self, places: Sequence[Intent]) -> Iterator[Intent]:
        number = None
        for intent in places:
            added = self._rows.add(
                replace(intent, id=number), self._now, opted_in=self._caller.opts_in
            )
            number = added.id
            yield added

    def _drop(self, placed: PlacedDecision) -> list[Intent]:
        # To end a decision that was kept or carried out says nothing against the bot's reading.
        if not any(each.kept or each.is_done for each in placed.places):
            self._store.verdicts.give(placed.id, Verdict.DISMISSED)
        return [self._rows.drop(each, self._now) for each in placed.intents]

    def _place(
        self, placed: PlacedDecision, chosen: Mapping[str, Decision], spared: Collection[str] = ()
    ) -> list[tuple[Intent, Decision]]:
        """Leave it one intent in each chosen repository, and pair that with its new reading."""
        self._store.verdicts.give(placed.id, Verdict.CORRECTED)
        own = {each.repository: each for each in placed.places}
        known = {place.name: place for place in self._catalog.known.places}
        for name in sorted(chosen.keys() - own):
            branch = placed.lead.sure_branch and known[name].branch_called(placed.lead.sure_branch)
            own[name] = self._rows.copy(placed.lead, name, branch, self._now)
        staying = {own[name].row for name in (*chosen, *spared)}
        self._rows.withdraw([i for i in placed.intents if i.row not in staying], self._now)
        return [(own[name], chosen[name]) for name in sorted(chosen)]

    def _renamed(self, decision: Decision, words: str) -> Decision:
        """Whole decisions replace the action too; bare words only the subject."""
        vocabulary = self._catalog.vocabulary
        whole = [typed for typed in parse_typed(words, vocabulary) if typed.is_named]
        if whole and not vocabulary.term_for(words):
            return whole[0]
        subjects = vocabulary.terms_in(words)[:MAX_TYPED_TERMS]
        if not subjects:
            raise CommandError("no_known_words")
        renamed = replace(decision, subjects=subjects, confidence=1.0)
        return replace(renamed, weakens_security=weakens_security(renamed))

    def _branches(self, typed: str) -> dict[str, str]:
        """The branch as git spells it, in each repository that has it. Empty for `none`."""
        if typed.lower() in NO_BRANCH:
            return {}
        found = {
            p.name: name for p in self._catalog.known.places if (name := p.branch_called(typed))
        }
        if not found:
            raise CommandError("unknown_branch")
        return found

    def _find(self, target: str) -> PlacedDecision:
        """A decision of another channel is answered like one that does not exist."""
        number = target.strip("#[]")
        if number.isdecimal() and len(number) < 10:
            found = self._store.decisions.by_id(self._scope, int(number), self._now)
        else:
            tagged = self._store.decisions.by_tag(self._scope, target.lower(), self._now)
            found = [each for each in tagged if each.lead.state not in _ENDED] or tagged
        if not found:
            raise CommandError("no_such_intent")
        if len(found) > 1:
            raise CommandError(
                "ambiguous_intent", numbers=", ".join(str(i.id) for i in found[-10:])
            )
        if any(each.standing for each in found[0].intents):
            self._require_maintainer()
        return found[0]

    def _find_named(self, target: str) -> PlacedDecision:
        placed = self._find(target)
        if not placed.lead.decision.is_named:
            raise CommandError("needs_name", number=placed.id)
        return placed

    def _channel(self) -> Channel:
        caller = self._caller
        if caller.channel is None or not (
            caller.channels is None or caller.channel.key in caller.channels
        ):
            raise CommandError("needs_channel")
        return caller.channel

    def _require_maintainer(self) -> None:
        if not self._is_maintainer:
            raise CommandError("needs_maintainer")

    def _done(self, phrase: str, changed: Sequence[Intent]) -> CommandReply:
        intents = [i for each in self._store.decisions.of(changed, self._now) for i in each.intents]
        return CommandReply(intents_report(self._say(phrase), intents, self._say))

    def _told(self, phrase: str, **values: object) -> CommandReply:
        return CommandReply(Report(self._say(phrase, **values)))
