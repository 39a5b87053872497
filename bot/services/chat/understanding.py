"""Shows people what the bot understood, with the means to correct it, on any platform."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.services.chat.caller import Caller, CommandReply, visible_channels
from bot.services.chat.catalog import Catalog
from bot.services.chat.choices import ABRIDGED, Choices
from bot.services.chat.commands import Commands
from bot.services.chat.events import Deletion, Event, ThumbsUp
from bot.services.chat.status import page_count
from bot.services.reports.cards import Cards, number_and_tag
from bot.services.reports.report import Button, Line, Menu, Report, Section
from bot.services.reports.wording import Wording
from intents.model import Channel, Clock, State
from intents.placed import PlacedDecision
from intents.store.messages import MessageChange
from intents.store.queries import Scope
from intents.store.store import Store

# After this, the speaker has moved on, and a reply would stand far from its message.
MAX_REPLY_DELAY = timedelta(minutes=5)
MAX_IN_REPLY = 5
PAGE_SIZE = 15
MAX_UNNAMED = 5

_NUMBER = r"(\d{1,9})"
_PAGE = re.compile(rf"page {_NUMBER}")
_CORRECTION = re.compile(rf"[a-z]+ {_NUMBER}\b")
_SEARCH = re.compile(rf"(bind|name|move) {_NUMBER}")


@dataclass(frozen=True, kw_only=True)
class Heard:
    """Whom to tell of new decisions, and where. It holds none of the message."""

    speaker: str = field(repr=False)
    channel: Channel
    thread: str | None
    at: datetime
    numbers: tuple[int, ...]
    # They agreed to someone's proposal, which is what made it a decision.
    agreed: bool

    def is_stale(self, now: datetime) -> bool:
        return now - self.at > MAX_REPLY_DELAY


def heard_in(event: Event, change: MessageChange) -> Heard | None:
    """Only what is new is told: not a second delivery, nor an edit that means the same."""
    if isinstance(event, Deletion) or not event.author or not change.added:
        return None
    is_thumb = isinstance(event, ThumbsUp)
    return Heard(
        speaker=event.author,
        channel=event.pointer.channel,
        # A reaction does not say which thread it is in.
        thread=(change.holders[0] if is_thumb else event.pointer).thread,
        at=event.at if isinstance(event, ThumbsUp) else event.edited_at or event.sent_at,
        numbers=tuple(dict.fromkeys(intent.id for intent in change.added if intent.id)),
        agreed=is_thumb or all(each.message != event.pointer.message for each in change.holders),
    )


class Understanding:
    """Numbers and commands come back from buttons, so each is checked against what one may see."""

    def __init__(self, store: Store, clock: Clock, catalog: Catalog, commands: Commands) -> None:
        self._store, self._clock = store, clock
        self._catalog = catalog
        self._commands = commands

    def answers(self, user: str) -> bool:
        return not self._store.team.is_quiet(user)

    def run(self, caller: Caller, typed: str) -> CommandReply:
        """A command, or a choice that stands for one."""
        found = ABRIDGED.fullmatch(typed)
        choices = found and self._choices(caller, int(found[1]))
        return self._commands.run(caller, choices.in_full(typed) if choices else typed)

    def reply(
        self,
        caller: Caller,
        numbers: Sequence[int],
        *,
        agreed: bool = False,
        outcome: Report | None = None,
    ) -> Report | None:
        """None if they are gone. `outcome` is that of the click which has it drawn again."""
        say = Wording(caller.language, self._clock())
        decisions = self._decisions(caller, numbers[:MAX_IN_REPLY], say.now)
        if not decisions:
            return None
        cards, switch = Cards(say, self._catalog.zone_of), self._switch(caller, say)
        sections = tuple(
            cards.card(each, *[switch] * (each is decisions[-1]), ended=self._ended(caller, each))
            for each in decisions
        )
        hidden = len(numbers[MAX_IN_REPLY:])
        notes = (say("reply_more", count=hidden),) if hidden else ()
        if outcome:
            return Report(outcome.title, sections, (*outcome.notes, *notes))
        if all(each.lead.state is State.UNNAMED for each in decisions):
            return Report(say("reply_unnamed"), sections, notes)
        return Report(say("reply_agreed" if agreed else "reply_title"), sections, notes)

    def overview(self, caller: Caller, page: int, clicked: str = "") -> tuple[Report, int]:
        """A page of the decisions in the caller's channels, after a click on it, and its number."""
        told: list[Section] = []
        if turned := _PAGE.fullmatch(clicked):
            page = int(turned[1])
        elif clicked:
            told = [self._outcome(caller, self.run(caller, clicked).report, clicked)]
        say = Wording(caller.language, self._clock())
        scope, stored = self._scope(caller), self._store.decisions
        total = stored.in_force(scope, say.now, 0).total
        last = page_count(total, PAGE_SIZE)
        page = min(max(page, 1), last)
        decisions = stored.in_force(scope, say.now, PAGE_SIZE, (page - 1) * PAGE_SIZE).decisions
        if page == 1:
            decisions += stored.unnamed(scope, say.now, MAX_UNNAMED).decisions
        sections = list(map(Cards(say, self._catalog.zone_of, with_origin=True).card, decisions))
        turns = ((say("newer"), page - 1), (say("older"), page + 1))
        if buttons := tuple(Button(text, f"page {to}") for text, to in turns if 1 <= to <= last):
            sections.append(_said(say("home_page", page=page, pages=last, count=total), *buttons))
        state = say("home_replies_on" if self.answers(caller.user) else "home_replies_off")
        body = (*told, *(sections or [_said(say("home_empty"))]))
        switch = _said(state, self._switch(caller, say))
        return Report(say("home_title"), (*body, switch), (say("home_note"),)), page

    def choices(self, caller: Caller, command: str, typed: str) -> list[Menu]:
        """What a `Search` offers. The typed words choose among known ones, and are not repeated."""
        found = _SEARCH.fullmatch(command)
        if not found or not (choices := self._choices(caller, int(found[2]))):
            return []
        searches = {"bind": choices.keys, "name": choices.names, "move": choices.branches}
        return searches[found[1]](typed)

    def _outcome(self, caller: Caller, outcome: Report, clicked: str) -> Section:
        """A dismissed decision leaves the list, so it is shown once more, to undo a slip."""
        say, found = Wording(caller.language, self._clock()), _CORRECTION.match(clicked)
        for placed in self._decisions(caller, [int(found[1])] if found else [], say.now):
            if placed.lead.state is State.DISMISSED:
                return Cards(say, self._catalog.zone_of, with_origin=True).card(placed)
            return Section(None, (Line((*number_and_tag(placed), "→", outcome.title)),))
        return _said(outcome.title)

    def _ended(self, caller: Caller, placed: PlacedDecision) -> list[PlacedDecision]:
        if not placed.lead.decision.is_retraction:
            return []
        return self._store.decisions.ended_by(self._scope(caller), placed, self._clock())

    def _choices(self, caller: Caller, number: int) -> Choices | None:
        say = Wording(caller.language, self._clock())
        found = self._decisions(caller, [number], say.now)
        return Choices(self._catalog, found[0], say) if found else None

    def _switch(self, caller: Caller, say: Wording) -> Button:
        wanted = "off" if self.answers(caller.user) else "on"
        return Button(say(f"turn_replies_{wanted}"), f"replies {wanted}")

    def _scope(self, caller: Caller) -> Scope:
        return Scope(channels=visible_channels(caller, self._store))

    def _decisions(
        self, caller: Caller, numbers: Sequence[int], now: datetime
    ) -> list[PlacedDecision]:
        scope = self._scope(caller)
        return [each for n in numbers for each in self._store.decisions.by_id(scope, n, now)]


def _said(text: str, *buttons: Button) -> Section:
    return Section(None, (Line((text,), buttons),))
