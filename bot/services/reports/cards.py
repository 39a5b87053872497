"""A chat decision in full: its tag, each file and key, and the buttons that answer it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta, tzinfo

from bot.services.reports.intent_lines import SEPARATOR, IntentLines
from bot.services.reports.report import Button, CodeSpan, Control, Line, Link, Part, Search, Section
from bot.services.reports.wording import Wording
from intents.model import EVERYTHING, Channel, Intent, Key, State
from intents.placed import PlacedDecision

MAX_KEYS_SHOWN = 5
# Further ahead, a weekday could mean two dates.
MAX_DAYS_BY_NAME = timedelta(days=6)

_END_OF_DAY = time(23, 59, 59)


class Cards:
    def __init__(
        self,
        say: Wording,
        zone_of: Callable[[Channel | None], tzinfo],
        *,
        with_origin: bool = False,
    ) -> None:
        """`with_origin`: for a card that does not stand beside its message."""
        self._say = say
        self._zone_of = zone_of
        self._with_origin = with_origin
        self._lines = IntentLines(say)

    def card(
        self, placed: PlacedDecision, *more: Control, ended: Sequence[PlacedDecision] = ()
    ) -> Section:
        """`ended`: what it lifted or took back, if it is a retraction."""
        *lines, last = self._heading(placed), *self._body(placed, ended)
        return Section(None, (*lines, replace(last, controls=(*self.controls(placed), *more))))

    def controls(self, placed: PlacedDecision) -> Iterator[Control]:
        """Those that would change something."""
        say, number, intent = self._say, placed.id, placed.lead
        if intent.state is State.DISMISSED:
            if intent.decision.is_named:
                yield Button(say("right_after_all"), f"confirm {number}")
            return
        if intent.decision.is_retraction or intent.state is State.SUPERSEDED:
            yield Button(say("wrong"), f"drop {number}")
            return
        if not intent.decision.is_named:
            yield Search(say("name_it"), f"name {number}", say("words_hint"))
            yield self._key_search(placed)
            yield Button(say("drop"), f"drop {number}")
            return
        until = self.keep_until(placed)
        if intent.is_unconfirmed:
            yield Button(say("right"), f"confirm {number}", is_main=not until)
            yield Button(say("wrong"), f"drop {number}")
        if until:
            yield until
        elif intent.state is State.EXPIRED or not (intent.kept or intent.is_done):
            yield Button(say("keep"), f"keep {number}")
        # After Keep, so that it does not slide under a finger that has just pressed Right.
        if not intent.is_unconfirmed:
            yield Button(say("drop"), f"drop {number}")
        if not (placed.done or intent.standing):
            yield self._key_search(placed)

    def keep_until(self, placed: PlacedDecision) -> Button | None:
        """For the end that the message named, in its channel's time zone."""
        end = placed.lead.end_to_offer
        if end is None or end <= self._say.now:
            return None
        local = end.astimezone(self._zone_of(placed.lead.channel))
        # As a person would type it, since on some platforms they must.
        typed = f"{local:%Y-%m-%d}" if local.time() == _END_OF_DAY else f"{local:%Y-%m-%d %H:%M}"
        label = self._say("keep_until", end=self.day(local))
        return Button(label, f"keep {placed.id} --until {typed}", is_main=True)

    def day(self, local: datetime) -> str:
        say = self._say
        day = f"{local:%Y-%m-%d}"
        if local.date() - say.now.astimezone(local.tzinfo).date() <= MAX_DAYS_BY_NAME:
            day = say("weekday_names").split()[local.weekday()]
        return day if local.time() == _END_OF_DAY else f"{day} {local:%H:%M}"

    def _key_search(self, placed: PlacedDecision) -> Search:
        label, hint = "another_key" if placed.candidates else "pick_key", "PATH::KEY"
        if _is_unsure(placed):
            label, hint = "which_key", f"1-{len(placed.candidates)}"
        elif placed.lead.decision.forbids_changes:
            label, hint = "another_place" if placed.candidates else "pick_place", "PATH"
        return Search(self._say(label), f"bind {placed.id}", hint)

    def _heading(self, placed: PlacedDecision) -> Line:
        say, intent = self._say, placed.lead
        details: list[Part] = [self._state(intent)]
        if intent.state is not State.DISMISSED:
            details += [say("held_back")] * any(each.is_held_back for each in placed.places)
            details += [say("private")] * bool(intent.channel and not intent.channel.shared)
        if self._with_origin and intent.channel:
            name = f"#{intent.channel.name}"
            details.append(Link(name, intent.link) if intent.link else name)
        return Line((*number_and_tag(placed), *_separated(details)))

    def _state(self, intent: Intent) -> str:
        say, end = self._say, intent.expires_at
        state = say("standing") if intent.standing else say(f"state_{intent.state}")
        if intent.state is State.PENDING:
            state = say("state_confirmed" if intent.confirmed else "state_unconfirmed")
        if intent.decision.is_retraction and intent.state is not State.DISMISSED:
            return say("state_retraction")
        if end is None or end <= say.now or intent.state in (State.DISMISSED, State.SUPERSEDED):
            return state
        if end == intent.kept_until:
            return say("kept_until", end=self.day(end.astimezone(self._zone_of(intent.channel))))
        return f"{state}, {say('left', duration=say.duration(end - say.now))}"

    def _body(self, placed: PlacedDecision, ended: Sequence[PlacedDecision]) -> Iterator[Line]:
        say = self._say
        if placed.lead.state is State.DISMISSED:
            return
        if placed.lead.decision.is_retraction:
            named = [part for each in ended[:MAX_KEYS_SHOWN] for part in number_and_tag(each)]
            yield Line((say("card_ended" if ended else "card_ended_none"), *named))
        elif not placed.lead.decision.is_named:
            yield Line((say("card_unnamed"),))
        elif _is_unsure(placed):
            yield Line((say("card_candidates"),))
            for number, key in enumerate(placed.candidates, start=1):
                having = [each for each in placed.places if key in each.decision.keys]
                setting = self._spans("candidate_in", key)
                yield Line((f"({number})", *setting, SEPARATOR, self._where(having)))
        else:
            yield from self._keys(placed)

    def _keys(self, placed: PlacedDecision) -> Iterator[Line]:
        """A line for each key, with the repositories that have it."""
        say = self._say
        found: dict[tuple[Key | None, bool], list[Intent]] = {}
        for each in placed.places:
            for key in each.keys if each.keys and not each.is_unsure else (None,):
                found.setdefault((key, each.is_done), []).append(each)
        ordered = sorted(found.items(), key=lambda item: (item[0][0] is None, item[0][1]))
        for (key, is_done), places in ordered[:MAX_KEYS_SHOWN]:
            limit = places[0].decision.limit
            amount = [say(f"amount_{limit[0]}", value=limit[1])] if limit else []
            details = [*amount, self._where(places), *[say("card_done")] * is_done]
            yield Line((*self._key(places[0], key), *_separated(details)))
        if hidden := len(ordered[MAX_KEYS_SHOWN:]):
            yield Line((say("card_more", count=hidden),))

    def _key(self, intent: Intent, key: Key | None) -> list[Part]:
        if key is None:
            return [
                self._say("card_no_place" if intent.decision.forbids_changes else "card_no_key")
            ]
        if key == EVERYTHING:
            return [self._say("frozen_all")]
        area = "frozen_path" if key.name == "*" else "frozen_part"
        return self._spans(area if key.is_area else "key_in", key)

    def _spans(self, phrase: str, key: Key) -> list[Part]:
        """Languages put the file and the key in different orders."""
        spans = {"KEY": CodeSpan(key.name.removesuffix(".*")), "PATH": CodeSpan(key.path)}
        words = self._say(phrase, key="KEY", path="PATH").split()
        return [spans.get(word, word) for word in words]

    def _where(self, places: Sequence[Intent]) -> str:
        if any(each.branch for each in places):
            return self._lines.place(PlacedDecision(tuple(places)))
        return self._lines.repositories(places)


def number_and_tag(placed: PlacedDecision) -> tuple[Part, Part]:
    return f"[{placed.id}]", CodeSpan(placed.tag)


def _is_unsure(placed: PlacedDecision) -> bool:
    keyed = [each for each in placed.places if each.keys]
    return bool(keyed) and all(each.is_unsure for each in keyed)


def _separated(details: Sequence[Part]) -> list[Part]:
    return [each for detail in details if detail for each in (SEPARATOR, detail)]
