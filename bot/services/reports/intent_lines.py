"""How a decision reads in status, in the digest and in replies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.services.reports.report import (
    Button,
    CodeSpan,
    Control,
    Line,
    Link,
    Menu,
    Part,
    Search,
    Section,
)
from bot.services.reports.wording import Wording, platform_name
from intents.merge.reversals import Conflict
from intents.model import Intent, Key, Source, State
from intents.placed import PlacedDecision

if TYPE_CHECKING:
    from intents.store.health import Gap

MAX_KEYS_SHOWN = 3
# Of repositories or branches. More are counted.
MAX_NAMES_SHOWN = 4
SEPARATOR = "·"


class IntentLines:
    def __init__(self, say: Wording, *, with_move: bool = False) -> None:
        self._say = say
        self._with_move = with_move

    def by_branch(
        self, decisions: Iterable[PlacedDecision], line: Callable[[PlacedDecision], Line]
    ) -> list[Section]:
        groups: dict[str, list[Line]] = {}
        for placed in sorted(decisions, key=_by_place):
            groups.setdefault(self.place(placed), []).append(line(placed))
        return [Section(heading, tuple(lines)) for heading, lines in groups.items()]

    def place(self, placed: PlacedDecision) -> str:
        """Its repositories, then its branch. One that only some of them have says which."""
        on: dict[str, list[Intent]] = {}
        for each in (each for each in placed.places if each.branch):
            on.setdefault(str(each.branch), []).append(each)
        branches = [
            name
            if len(there) == len(placed.places)
            else self._say("branch_in", branch=name, repositories=self.repositories(there))
            for name, there in on.items()
        ]
        branch = ", ".join(_shortened(branches, MAX_NAMES_SHOWN)) or self._say("no_branch")
        return f" {SEPARATOR} ".join(filter(None, (self.repositories(placed.places), branch)))

    def repositories(self, places: Sequence[Intent]) -> str:
        if len(places) > MAX_NAMES_SHOWN:
            return self._say("repositories", count=len(places))
        return ", ".join(each.repository for each in places)

    def line(self, placed: PlacedDecision, *details: Part | None) -> Line:
        """The number and tag, the details, how far it is done, and then where it came from."""
        number = (f"[{placed.id}]",) if placed.lead.source is Source.CHAT and placed.id else ()
        rest = [part for part in (*details, *self._progress(placed), *self._origin(placed)) if part]
        joined = [each for part in rest for each in (SEPARATOR, part)]
        return Line(
            (*number, CodeSpan(placed.tag), *self.setting(placed), *joined), self._controls(placed)
        )

    def status_line(self, placed: PlacedDecision, *, with_place: bool = False) -> Line:
        say, intent = self._say, placed.lead
        state = say("standing") if intent.standing else say(f"state_{intent.state}")
        if intent.state is State.PENDING and intent.confirmed:
            state = say("state_confirmed")
        if intent.expires_at and intent.expires_at <= say.now:
            state += f" {say.ago(intent.expires_at)}"
        elif intent.expires_at and intent.state is not State.DISMISSED:
            state += f", {say('left', duration=say.duration(intent.expires_at - say.now))}"
        rule = next((each.branch_rule for each in placed.places if each.branch), None)
        return self.line(
            placed,
            self.place(placed) if with_place else None,
            state,
            say(f"rule_{rule}") if rule else None,
            say("held_back") if any(each.is_held_back for each in placed.places) else None,
            say("private") if intent.channel and not intent.channel.shared else None,
        )

    def unnamed_line(self, placed: PlacedDecision) -> Line:
        line = self.line(placed, self.place(placed), self._say.ago(placed.lead.decided_at))
        hint = (SEPARATOR, self._say("name_hint"), CodeSpan(f"/anchors name {placed.id} …"))
        return Line((*line.parts, *hint), line.controls)

    def conflict_line(self, conflict: Conflict) -> Line:
        ours, settled = PlacedDecision((conflict.silent,)), PlacedDecision((conflict.settled,))
        other = self.line(settled)
        state = f"({self._say(f'state_{conflict.settled.state}')})"
        if conflict.effect:
            key = conflict.effect.keys[0]
            where = (key.path,) if key.is_area else (f"{key.path}:{key.line}", key.name)
            change = PlacedDecision((replace(conflict.settled, decision=conflict.effect),))
            other = self.line(change, self.place(settled), *map(CodeSpan, where))
        # A candidate's number counts over all of a decision's places, and this is only one.
        buttons = tuple(each for each in self._controls(ours) if isinstance(each, Button))
        parts = (*self.line(ours).parts, self._say("conflicts_with"), *other.parts, state)
        return Line(parts, buttons)

    def gap(self, gap: "Gap") -> str:
        return self._say(
            "gap_recovered" if gap.recovered else "gap",
            platform=platform_name(gap.platform),
            start=self._say.time(gap.starts_at),
            end=self._say.time(gap.ends_at),
        )

    def setting(self, placed: PlacedDecision) -> list[Part]:
        if placed.lead.source is not Source.CHAT:
            return []
        sure = [key for each in placed.places if not each.is_unsure for key in each.keys]
        keys = [self._key(placed, key) for key in dict.fromkeys(sure or placed.candidates)]
        shown = map(CodeSpan, _shortened(keys, MAX_KEYS_SHOWN))
        if not sure:
            return [SEPARATOR, self._say("unsure_key"), *shown] if keys else []
        limit = placed.lead.decision.limit
        amount = [self._say(f"amount_{limit[0]}", value=limit[1])] if limit else []
        return [SEPARATOR, *shown, *amount]

    def _key(self, placed: PlacedDecision, key: Key) -> str:
        """As `bind` takes it: with its repository, where only one of several has it."""
        having = [each.repository for each in placed.places if key in each.keys]
        return f"{having[0]}:{key}" if len(having) == 1 < len(placed.places) else str(key)

    def _progress(self, placed: PlacedDecision) -> list[str]:
        if len(placed.places) == 1 or not placed.done:
            return []
        parts = (("done_in", placed.done), ("to_do_in", placed.to_do))
        return [self._say(p, repositories=self.repositories(there)) for p, there in parts if there]

    def _origin(self, placed: PlacedDecision) -> list[Part]:
        intent = placed.lead
        parts: list[Part] = [f"#{intent.channel.name}"] if intent.channel else []
        if intent.link:
            label = "message" if intent.source is Source.CHAT else "in_git"
            parts.append(Link(self._say(label), intent.link))
        if record := next(filter(None, (each.recorded_link for each in placed.places)), None):
            parts.append(Link(self._say("in_git"), record))
        return parts

    def _controls(self, placed: PlacedDecision) -> tuple[Control, ...]:
        intent = placed.lead
        if intent.source is not Source.CHAT or intent.state is State.DISMISSED:
            return ()
        drop = Button(self._say("drop"), f"drop {placed.id}")
        if intent.state is State.UNNAMED or intent.standing:
            return (drop,)
        keep = () if intent.kept else (Button(self._say("keep"), f"keep {placed.id}"),)
        if intent.state in (State.RECORDED, State.ARCHIVED):
            return (*keep, drop)
        move = Search(self._say("move"), f"move {placed.id}", self._say("branch_hint"))
        is_movable = self._with_move or any(each.branch for each in placed.places)
        return (*keep, drop, *self.key_menu(placed), *[move] * is_movable)

    def key_menu(self, placed: PlacedDecision) -> tuple[Menu, ...]:
        """By number, since a button's value is short."""
        is_open = len(placed.candidates) > 1 and not placed.done
        numbered = enumerate(placed.candidates if is_open else (), start=1)
        choices = tuple(Button(self._key(placed, k), f"bind {placed.id} {n}") for n, k in numbered)
        return (Menu(self._say("bind"), choices),) if choices else ()


def _by_place(placed: PlacedDecision) -> tuple[int, tuple[str, ...], bool, str]:
    branch = placed.lead.branch
    return len(placed.places), placed.repositories, not branch, branch or ""


def _shortened(names: Sequence[str], most: int) -> Sequence[str]:
    return [*names[:most], f"+{len(names) - most}"] if len(names) > most else names
