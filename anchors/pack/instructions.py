"""The three verification instructions, derived from the intents and the code.

They state what holds, since agents' injection defences distrust orders from a hook.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from anchors.graph.edges import IMPORT
from anchors.pack.budget import PackSection
from anchors.pack.code import Code, Focus
from anchors.pack.decisions import status_of
from anchors.pack.model import Check, Instruction, Pack
from anchors.pack.relationships import possible_users
from anchors.roles.rules import is_test
from anchors.runtime.clauses import absence_clauses
from intents.merge.agreement import contradicts
from intents.merge.reversals import asking_later, overrules
from intents.model import EVERYTHING, Action, Decision, Intent, Key, Source, State

if TYPE_CHECKING:
    from anchors.pack.binding import Binding

MAX_CLAUSES = 4

# A path and a symbol.
_Name: TypeAlias = tuple[str, str]

_GENERAL = {
    Check.EXISTENCE: "Project names in new code must exist as spelled",
    Check.CONSISTENCY: "Calls must fit the current signatures",
    Check.NEGATIVE: "No export may go while still in use",
}
_UNDOINGS = {
    Action.REMOVE: "no new use of",
    Action.AVOID: "no new use of",
    Action.REVERT: "no bringing back",
    Action.INCREASE: "no lowering of",
    Action.DECREASE: "no raising of",
    Action.ENABLE: "no disabling of",
    Action.DISABLE: "no enabling of",
    Action.UPGRADE: "no downgrade of",
    Action.DOWNGRADE: "no upgrade of",
    Action.KEEP: "no removal of",
}
_NOUNS = {
    Action.ADD: "adding",
    Action.REMOVE: "removal",
    Action.ENABLE: "enabling",
    Action.DISABLE: "disabling",
    Action.MIGRATE: "migration",
    Action.REPLACE: "replacement",
    Action.KEEP: "keeping",
    Action.UPDATE: "change",
}


def what_is_ruled_out(decision: Decision) -> str | None:
    undoing, terms = _UNDOINGS.get(decision.action), decision.subjects
    if decision.is_freeze:
        return f"no change to {', '.join(map(_area, decision.keys))}"
    if decision.forbids_changes or (decision.action is Action.KEEP and decision.keys):
        undoing = "no change to"
    elif decision.forbids and decision.amount:
        limit = decision.amount.value or f"its {decision.amount.bound}"
        reaching = "to" if decision.forbids is Action.UPGRADE else "past"
        return f"no {_noun(decision.forbids)} of {' '.join(terms)} {reaching} {limit}"
    elif decision.forbids:
        undoing, terms = f"no {_noun(decision.forbids)} of", decision.leaves or terms
    elif decision.leaves:
        undoing, terms = _UNDOINGS[Action.REMOVE], decision.leaves
    where = f" in {decision.environment}" if decision.environment else ""
    return f"{undoing} {' '.join(terms)}{where}" if undoing and terms else None


def _noun(action: Action) -> str:
    return _NOUNS.get(action, action)


def _area(key: Key) -> str:
    if key == EVERYTHING:
        return "any file"
    return key.path if key.holds(key.path) else str(key)


class Instructions:
    """Grows by the three general rules, then by their particulars in turn."""

    def __init__(
        self, code: Code, focus: Focus, related: Sequence[str], bindings: Sequence["Binding"]
    ) -> None:
        users = _users(code, focus, related)
        particulars = {
            Check.NEGATIVE: _negative(bindings),
            Check.CONSISTENCY: _consistency(focus, bindings, users),
            Check.EXISTENCE: _existence(code, focus, bindings),
        }
        turns = [
            (turn, check, clause)
            for check, clauses in particulars.items()
            for turn, clause in zip(range(MAX_CLAUSES), clauses, strict=False)
        ]
        self._clauses = [turn[1:] for turn in sorted(turns, key=lambda turn: turn[0])]

    def section(self) -> PackSection:
        return PackSection(1 + len(self._clauses), self._add)

    def _add(self, pack: Pack, level: int) -> Pack:
        if not level:
            return replace(pack, omitted={**pack.omitted, "instructions": len(Check)})
        shown = self._clauses[: level - 1]
        instructions = (
            Instruction(check, _GENERAL[check], tuple(c for kind, c in shown if kind is check))
            for check in Check
        )
        return replace(pack, verification_instructions=tuple(instructions))


def _because(binding: "Binding") -> str:
    intent = binding.intent
    return f"{intent.tag}, {status_of(intent)}" if intent.state is State.PENDING else intent.tag


def _is_overruled(intent: Intent, others: Sequence[Intent]) -> bool:
    opposes = partial(contradicts, intent.decision)
    if intent.source is not Source.CHAT:
        # A branch cannot lift a decision from chat by going against it.
        return any(each.source is Source.CHAT and opposes(each.decision) for each in others)
    later = asking_later(intent, others, opposes)
    return later is not None and overrules(later, intent)


def _negative(bindings: Sequence["Binding"]) -> Iterator[str]:
    for binding in bindings:
        is_overruled = _is_overruled(binding.intent, [other.intent for other in bindings])
        if not is_overruled and (ruled_out := what_is_ruled_out(binding.intent.decision)):
            yield f"{ruled_out} ({_because(binding)})"


def _consistency(
    focus: Focus, bindings: Sequence["Binding"], users: Mapping[_Name, list[str]]
) -> Iterator[str]:
    for binding in bindings:
        untouched = [path for path in binding.files[:2] if path not in focus.paths]
        if untouched and binding.intent.state is not State.RECORDED and not binding.is_far:
            yield f"{' and '.join(untouched)} may need to follow ({_because(binding)})"
    reshaped = {
        (path, touch.name)
        for path, touches in focus.touched.items()
        for touch in touches
        if touch.has_new_signature
    }
    ranked = sorted(users, key=lambda n: (n not in reshaped, is_test(users[n][0]), -len(users[n])))
    for name in ranked[:2]:
        news = " has a new signature and" * (name in reshaped)
        others = " among others" * (len(users[name]) > 2)
        yield f"{name[1]}{news} is used by {' and '.join(users[name][:2])}{others}"


def _existence(code: Code, focus: Focus, bindings: Sequence["Binding"]) -> Iterator[str]:
    imported = [path for seed in focus.seeds for path in code.dependencies(seed)]
    yield from absence_clauses(code.index, [*focus.seeds, *imported])
    bound = [
        place
        for binding in bindings[:2]
        for place in binding.places[:2]
        if place.name and binding.files
    ]
    used = Counter(
        (edge.target, edge.target_symbol)
        for seed in focus.leads
        for edge in code.edges_from(seed)
        if edge.target not in focus.seeds and edge.target_symbol
        if focus.is_at_work(seed, edge.source_symbol)
    )
    for path, name in dict.fromkeys([*bound, *(place for place, _ in used.most_common(2))]):
        yield f"{name} is in {path}"


def _users(code: Code, focus: Focus, related: Sequence[str]) -> dict[_Name, list[str]]:
    """The symbols being worked on, with the other files that use them; tests last."""
    users: dict[_Name, dict[str, None]] = {}
    paths = dict.fromkeys([*possible_users(code, focus, related), *focus.seeds])
    for path in sorted(paths, key=is_test):
        for edge in code.edges_from(path):
            name = (edge.target, edge.target_symbol)
            if edge.target != path and name[1] and edge.kind != IMPORT and focus.is_at_work(*name):
                users.setdefault(name, {})[path] = None
    return {name: list(paths) for name, paths in users.items()}
