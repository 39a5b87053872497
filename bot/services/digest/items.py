"""Why a decision needs a person, and the marks by which a digest knows that it has said so."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cached_property

from intents.merge.reversals import Conflict
from intents.model import IN_FORCE, Intent, Source, State
from intents.placed import SET_ASIDE, PlacedDecision

# The button that keeps a decision until its named end drops the seconds.
_SAME_END = timedelta(minutes=1)


class Need(Enum):
    """The most pressing first."""

    AGAINST = auto()
    OPPOSED = auto()
    TO_DO = auto()
    LAPSING = auto()
    UNNAMED = auto()


@dataclass(frozen=True, kw_only=True)
class Item:
    """One decision, as one destination stands with it."""

    placed: PlacedDecision
    conflicts: Sequence[Conflict]
    # The end of a rule that will be gone by the next digest.
    lapses_at: datetime | None
    is_unnamed: bool
    told: Collection[str]

    @property
    def id(self) -> int:
        assert self.placed.id is not None
        return self.placed.id

    @cached_property
    def objections(self) -> list[Conflict]:
        """What was on the trunk before the decision is what it set out to change."""
        return [each for each in self.conflicts if not _was_there_before(each)]

    @cached_property
    def to_do(self) -> tuple[Intent, ...]:
        return self.placed.to_do if is_work(self.placed) else ()

    @property
    def merged(self) -> tuple[Intent, ...]:
        """Where its branch was merged without it."""
        return tuple(each for each in self.to_do if each.merged_silent)

    @cached_property
    def marks(self) -> dict[str, Need]:
        """One for each thing to tell. What a tap on Keep changes is in none but the rule's end."""
        # A repository may be renamed, so neither its name nor its order counts.
        tag = self.placed.tag
        found = {_conflict_mark(each): _need_of(each) for each in self.objections}
        if self.to_do:
            owed = (f"{each.row}:{key}" for each in self.to_do for key in each.keys or [""])
            found[_mark("to do", tag, *sorted(owed))] = Need.TO_DO
        found |= {_mark("merged", each.row, each.branch): Need.TO_DO for each in self.merged}
        if self.lapses_at:
            keys = sorted(str(key) for each in self.placed.places for key in each.keys)
            found[_mark("lapsing", tag, self.lapses_at.timestamp(), *keys)] = Need.LAPSING
        if self.is_unnamed:
            found[_mark("unnamed")] = Need.UNNAMED
        return found

    @cached_property
    def need(self) -> Need | None:
        """The most pressing thing that has not been told. Its line stands for the others too."""
        untold = {need for mark, need in self.marks.items() if mark not in self.told}
        return next((need for need in Need if need in untold), None)

    @property
    def new_conflicts(self) -> list[Conflict]:
        """Each once, though two decisions may meet in several repositories. Git's come first."""
        by_mark = {_conflict_mark(each): each for each in self.objections}
        new = (each for mark, each in by_mark.items() if mark not in self.told)
        return sorted(new, key=lambda each: _need_of(each).value)


def is_open(placed: PlacedDecision) -> bool:
    return placed.lead.state not in SET_ASIDE


def is_rule(placed: PlacedDecision) -> bool:
    """A standing rule may be worded as work, but git never records one."""
    return placed.is_rule or placed.lead.standing


def is_work(placed: PlacedDecision) -> bool:
    return is_open(placed) and placed.lead.decision.is_named and not is_rule(placed)


def counted_decisions(decisions: Iterable[PlacedDecision]) -> list[PlacedDecision]:
    """The chat decisions that git could record."""
    return list(filter(is_work, decisions))


def lapse_of(placed: PlacedDecision, since: datetime, until: datetime) -> datetime | None:
    """When a rule ends, if that is in the period and its message did not ask for it."""
    if not (placed.is_rule and placed.lead.decision.is_named):
        return None
    ends = (
        each.expires_at
        for each in placed.unrecorded
        if each.expires_at
        and each.state in (*IN_FORCE, State.EXPIRED)
        and since < each.expires_at <= until
        and not (each.named_end and abs(each.named_end - each.expires_at) < _SAME_END)
    )
    return min(ends, default=None)


def _was_there_before(conflict: Conflict) -> bool:
    other, decided_at = conflict.settled, conflict.silent.decided_at.replace(microsecond=0)
    return other.source is not Source.CHAT and other.has_landed and other.decided_at < decided_at


def _need_of(conflict: Conflict) -> Need:
    return Need.OPPOSED if conflict.settled.source is Source.CHAT else Need.AGAINST


def _conflict_mark(conflict: Conflict) -> str:
    other = conflict.settled
    if other.source is Source.CHAT:
        return _mark("opposed", other.id)
    # A rebase gives a commit another id, but leaves its author's date.
    which = other.decided_at.timestamp() if other.source is Source.COMMIT else other.ref
    key = conflict.effect.keys[0] if conflict.effect else None
    return _mark("against", conflict.silent.row, other.branch, which, key)


def _mark(*facts: object) -> str:
    """Of what the store holds already, never of a message."""
    return hashlib.sha256(ascii([str(each) for each in facts]).encode()).hexdigest()[:16]
