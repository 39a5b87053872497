"""How an intent reads in status, in the digest and in replies."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bot.services.reports.report import Button, CodeSpan, Line, Link, Menu, Part, Section
from bot.services.reports.wording import Wording, platform_name
from intents.attribution.place import KnownRepository
from intents.merge.reversals import Conflict
from intents.model import Intent, Source, State
from intents.store.health import Gap

MAX_MOVE_CHOICES = 15
MAX_KEYS_SHOWN = 3
SEPARATOR = "·"


class IntentLines:
    def __init__(self, say: Wording, places: Sequence[KnownRepository] = ()) -> None:
        self._say = say
        self._places = {place.name: place for place in places}

    def by_branch(self, intents: Iterable[Intent], line: Callable[[Intent], Line]) -> list[Section]:
        groups: dict[str, list[Line]] = {}
        for intent in sorted(intents, key=lambda i: (i.repository, not i.branch, i.branch or "")):
            groups.setdefault(self.place(intent), []).append(line(intent))
        return [Section(heading, tuple(lines)) for heading, lines in groups.items()]

    def place(self, intent: Intent) -> str:
        branch = intent.branch or self._say("no_branch")
        return f"{intent.repository} {SEPARATOR} {branch}" if intent.repository else branch

    def line(self, intent: Intent, *details: Part | None) -> Line:
        """The number and tag, the details, and then where it came from."""
        number = (f"[{intent.id}]",) if intent.source is Source.CHAT and intent.id else ()
        rest = [part for part in (*details, *self._origin(intent)) if part]
        joined = [each for part in rest for each in (SEPARATOR, part)]
        return Line(
            (*number, CodeSpan(intent.tag), *self._setting(intent), *joined), self._controls(intent)
        )

    def status_line(self, intent: Intent, *, with_place: bool = False) -> Line:
        say = self._say
        state = say("standing") if intent.standing else say(f"state_{intent.state}")
        if intent.state is State.PENDING and intent.confirmed:
            state = say("state_confirmed")
        if intent.expires_at and intent.expires_at <= say.now:
            state += f" {say.ago(intent.expires_at)}"
        elif intent.expires_at and intent.state is not State.DISMISSED:
            state += f", {say('left', duration=say.duration(intent.expires_at - say.now))}"
        return self.line(
            intent,
            self.place(intent) if with_place else None,
            state,
            say(f"rule_{intent.branch_rule}") if intent.branch and intent.branch_rule else None,
            say("held_back") if intent.is_held_back else None,
            say("private") if intent.channel and not intent.channel.shared else None,
        )

    def unnamed_line(self, intent: Intent) -> Line:
        line = self.line(intent, self.place(intent), self._say.ago(intent.decided_at))
        hint = (SEPARATOR, self._say("name_hint"), CodeSpan(f"/anchors name {intent.id} …"))
        return Line((*line.parts, *hint), line.controls)

    def conflict_line(self, conflict: Conflict) -> Line:
        ours, other = self.line(conflict.silent), self.line(conflict.settled)
        state = f"({self._say(f'state_{conflict.settled.state}')})"
        if conflict.effect:
            key = conflict.effect.keys[0]
            where = CodeSpan(f"{key.path}:{key.line}"), CodeSpan(key.name)
            other = self.line(
                replace(conflict.settled, decision=conflict.effect),
                self.place(conflict.settled),
                *where,
            )
        return Line((*ours.parts, self._say("conflicts_with"), *other.parts, state), ours.controls)

    def gap(self, gap: Gap) -> str:
        return self._say(
            "gap_recovered" if gap.recovered else "gap",
            platform=platform_name(gap.platform),
            start=self._say.time(gap.starts_at),
            end=self._say.time(gap.ends_at),
        )

    def _setting(self, intent: Intent) -> list[Part]:
        if intent.source is not Source.CHAT or not intent.keys:
            return []
        keys = [CodeSpan(str(key)) for key in intent.keys[:MAX_KEYS_SHOWN]]
        if intent.is_unsure:
            return [SEPARATOR, self._say("unsure_key"), *keys]
        limit = intent.decision.limit
        return [
            SEPARATOR,
            *keys,
            *([self._say(f"amount_{limit[0]}", value=limit[1])] if limit else []),
        ]

    def _origin(self, intent: Intent) -> list[Part]:
        parts: list[Part] = [f"#{intent.channel.name}"] if intent.channel else []
        if intent.link:
            label = "message" if intent.source is Source.CHAT else "in_git"
            parts.append(Link(self._say(label), intent.link))
        if intent.recorded_link:
            parts.append(Link(self._say("in_git"), intent.recorded_link))
        return parts

    def _controls(self, intent: Intent) -> tuple[Button | Menu, ...]:
        if intent.source is not Source.CHAT or intent.state is State.DISMISSED:
            return ()
        drop = Button(self._say("drop"), f"drop {intent.id}")
        if intent.state is State.UNNAMED or intent.standing:
            return (drop,)
        keep = () if intent.kept else (Button(self._say("keep"), f"keep {intent.id}"),)
        is_settled = intent.state in (State.RECORDED, State.ARCHIVED)
        menus = () if is_settled else (*self._key_menu(intent), *self._move_menu(intent))
        return (*keep, drop, *menus)

    def _key_menu(self, intent: Intent) -> tuple[Menu, ...]:
        """By number, since a button's value is short."""
        numbered = enumerate(intent.keys if intent.is_unsure else (), start=1)
        choices = tuple(Button(str(key), f"bind {intent.id} {n}") for n, key in numbered)
        return (Menu(self._say("bind"), choices),) if choices else ()

    def _move_menu(self, intent: Intent) -> tuple[Menu, ...]:
        place = self._places.get(intent.repository, KnownRepository(name=intent.repository))
        active = sorted(place.activity, key=lambda b: place.activity[b].committed_at, reverse=True)
        others = [
            b for b in dict.fromkeys((*active, *sorted(place.branches))) if b != intent.branch
        ]
        choices = [Button(b, f"move {intent.id} {b}") for b in others[:MAX_MOVE_CHOICES]]
        if intent.branch:
            choices.append(Button(self._say("no_branch"), f"move {intent.id} none"))
        return (Menu(self._say("move"), tuple(choices)),) if choices else ()
