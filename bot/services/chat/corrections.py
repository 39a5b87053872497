"""What people may change about chat intents, and who may change it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.services.chat.caller import Caller, CommandReply, local_channel, visible_channels
from bot.services.chat.catalog import Catalog
from bot.services.chat.durations import parse_end
from bot.services.chat.status import intents_report
from bot.services.reports.report import Report
from bot.services.reports.wording import CommandError, Wording
from intents.attribution.mention import MentionKind
from intents.attribution.place import KnownRepository
from intents.attribution.rules import Clues, attribute, reachable
from intents.detect.typed import parse_typed
from intents.match.binding import bound_to
from intents.match.key_index import Setting
from intents.match.said import read_said
from intents.model import MAX_KEPT, Channel, Decision, Intent, Key, Source, State, chat_intent
from intents.store.queries import Scope
from intents.store.store import Store
from intents.vocabulary.security import weakens_security
from intents.vocabulary.vocabulary import normalise_term

LINK_LIFETIME = timedelta(days=14)
MAX_TYPED_TERMS = 4
NO_BRANCH = ("none", "-", "无", "無")

_UNSETTLED = (State.PENDING, State.UNNAMED, State.EXPIRED, State.SUPERSEDED)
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
        self._catalog = catalog
        self._caller = caller
        self._now = now
        self._say = Wording(caller.language, self._now)
        self._is_maintainer = caller.channels is None or caller.user in maintainers
        self._scope = Scope(channels=visible_channels(caller, self._store), sources=(Source.CHAT,))

    def add(self, text: str) -> CommandReply:
        known, channel = self._catalog.known, self._channel()
        mentions = known.finder.find(text)
        for mention in mentions:
            if mention.kind is MentionKind.UNKNOWN_BRANCH:
                raise CommandError("unknown_branch")
            if mention.kind is not MentionKind.REPOSITORY:
                text = text[: mention.start].ljust(mention.end) + text[mention.end :]
        decisions = parse_typed(text, known.vocabulary)
        if not decisions:
            raise CommandError("no_decision")
        linked = self._store.team.linked_branches(self._caller.user, self._now)
        clues = Clues(at=self._now, mentions=mentions, linked=linked)
        mapped = self._catalog.mapped_to(channel)
        places = reachable(known.places, mapped, mentions)
        # With several decisions in it, the text says too much about each.
        texts = [text] if len(decisions) == 1 else [" ".join(d.subjects) for d in decisions]
        bound = [self._bound(places, *pair) for pair in zip(decisions, texts, strict=True)]
        if not decisions[0].is_named and not bound[0]:
            raise CommandError("no_known_words")
        intents = [
            chat_intent(
                placement.decision,
                self._now,
                repository=placement.repository,
                branch=placement.branch,
                branch_rule=placement.rule,
                channel=channel,
            )
            for decision, keyed in zip(decisions, bound, strict=True)
            for placement in attribute(
                decision, clues, known.places, mapped, known.vocabulary, keyed
            )
        ]
        if not intents:
            raise CommandError("no_repository")
        with self._store.database.writing():
            add = partial(self._store.corrections.add, opted_in=self._caller.opts_in)
            return self._done("added", *(add(intent, self._now) for intent in intents))

    def drop(self, target: str) -> CommandReply:
        with self._store.database.writing():
            return self._done(
                "dropped", self._store.corrections.drop(self._find(target), self._now)
            )

    def drop_since(self, span: timedelta) -> CommandReply:
        """Dismiss the channel's recent decisions, but none that was kept or recorded."""
        scope = self._scope
        if self._caller.channel or self._caller.channels is not None:
            channel = self._channel()
            scope = replace(scope, channels={channel.key, local_channel(channel.name).key})
        since = self._now - span
        with self._store.database.writing():
            recent = self._store.queries.chat_since(scope, since, self._now)
            unsettled = [i for i in recent if i.decided_at >= since and i.state in _UNSETTLED]
            for intent in unsettled:
                self._store.corrections.drop(intent, self._now)
        return self._told("dropped_many", count=len(unsettled))

    def confirm(self, target: str) -> CommandReply:
        """The bot understood it rightly. That neither keeps it nor lets it weaken security."""
        with self._store.database.writing():
            confirmed = self._store.corrections.confirm(self._find_named(target), self._now)
        return self._done("confirmed", confirmed)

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
            intent = self._find_named(target)
            kept = self._store.corrections.keep(intent, self._now, standing=standing, until=until)
        reply = self._done("kept", kept)
        if kept.channel is None or not standing or intent.standing:
            return reply
        title = self._say("new_standing_rule", repository=kept.repository)
        return replace(
            reply, announcements=((kept.channel, intents_report(title, [kept], self._say)),)
        )

    def keep_until(self, target: str, typed: str, *, standing: bool = False) -> CommandReply:
        """The date is read in the zone of the decision's channel."""
        zone = self._catalog.zone_of(self._find(target).channel)
        self._say = Wording(self._caller.language, self._now, zone)
        return self.keep(target, standing=standing, until=parse_end(typed, self._now, zone))

    def move(self, target: str, branch: str) -> CommandReply:
        branches = self._branches(branch)
        with self._store.database.writing():
            intent = self._find_unsettled(target)
            repository = intent.repository
            if branches and repository not in branches:
                if len(branches) > 1:
                    raise CommandError("unknown_branch")
                repository = next(iter(branches))
            if repository != intent.repository:
                words = " ".join(intent.decision.subjects)
                there = self._rebound(repository, intent.decision, words)
                intent = self._store.corrections.bind(intent, there, self._now)
            moved = self._store.corrections.move(
                intent, repository, branches.get(repository), self._now
            )
        return self._done("moved", moved)

    def name(self, target: str, words: str) -> CommandReply:
        with self._store.database.writing():
            intent = self._find_unsettled(target)
            decision = self._renamed(intent.decision, words)
            # The person's wording stands, whatever the key is called.
            keys = self._rebound(intent.repository, decision, words).keys
            decision = replace(decision, keys=keys, amount=None)
            return self._done("named", self._store.corrections.name(intent, decision, self._now))

    def bind(self, target: str, choice: str) -> CommandReply:
        """`choice` is PATH::KEY, a candidate's number, or `none`."""
        with self._store.database.writing():
            intent = self._find(target)
            decision = replace(intent.decision, keys=(), amount=None)
            if choice.lower() not in NO_BRANCH:
                setting = self._setting(intent, choice)
                # An amount was checked only against the key that it was bound to.
                is_same = intent.decision.keys == (Key(setting.path, setting.entry.key),)
                kept = intent.decision if is_same else decision
                decision = bound_to(kept, [setting], self._catalog.vocabulary)
            return self._done("bound", self._store.corrections.bind(intent, decision, self._now))

    def link(self, branch: str) -> CommandReply:
        branches = self._branches(branch)
        self._store.team.link(self._caller.user, branches, self._now, self._now + LINK_LIFETIME)
        if not branches:
            return self._told("unlinked")
        return self._told("linked", days=LINK_LIFETIME.days, branch=next(iter(branches.values())))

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

    def _bound(
        self, places: Sequence[KnownRepository], decision: Decision, text: str
    ) -> dict[str, Decision]:
        said = read_said(text, 0, len(text), self._catalog.vocabulary)
        return self._catalog.bind(places, decision, said)

    def _rebound(self, repository: str, decision: Decision, text: str) -> Decision:
        places = [place for place in self._catalog.known.places if place.name == repository]
        unbound = replace(decision, keys=(), amount=None)
        return self._bound(places, unbound, text).get(repository, unbound)

    def _setting(self, intent: Intent, choice: str) -> Setting:
        candidates = {str(n): str(key) for n, key in enumerate(intent.decision.keys, start=1)}
        path, _, name = candidates.get(choice, choice).partition("::")
        places = (place for place in self._catalog.known.places if place.name == intent.repository)
        index = next((place.keys for place in places), None)
        settings = index.in_file(path.removeprefix("./")) if index else []
        if not settings:
            raise CommandError("unknown_file")
        setting = next((each for each in settings if each.entry.key == name), None)
        if setting is None:
            raise CommandError("unknown_key")
        return setting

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

    def _find(self, target: str) -> Intent:
        """An intent of another channel is answered like one that does not exist."""
        number = target.strip("#[]")
        found: Sequence[Intent]
        if number.isdecimal() and len(number) < 10:
            found = self._store.queries.by_id(self._scope, int(number), self._now)
        else:
            tagged = self._store.queries.by_tag(self._scope, target.lower(), self._now)
            found = [intent for intent in tagged if intent.state not in _ENDED] or tagged
        if not found:
            raise CommandError("no_such_intent")
        if len(found) > 1:
            raise CommandError(
                "ambiguous_intent", numbers=", ".join(str(i.id) for i in found[-10:])
            )
        if found[0].standing:
            self._require_maintainer()
        return found[0]

    def _find_named(self, target: str) -> Intent:
        intent = self._find(target)
        if not intent.decision.is_named:
            raise CommandError("needs_name", number=intent.id)
        return intent

    def _find_unsettled(self, target: str) -> Intent:
        intent = self._find(target)
        if intent.state in (State.RECORDED, State.ARCHIVED):
            raise CommandError("already_settled")
        return intent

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

    def _done(self, phrase: str, *intents: Intent) -> CommandReply:
        return CommandReply(intents_report(self._say(phrase), intents, self._say))

    def _told(self, phrase: str, **values: object) -> CommandReply:
        return CommandReply(Report(self._say(phrase, **values)))
