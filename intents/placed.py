"""A decision with its places: what people see as one line and correct at once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from intents.match.words import is_only_aspects, words_in
from intents.model import IN_FORCE, Captured, Intent, Key, State

# `bind ID N` takes one digit.
MAX_CANDIDATES = 9

SET_ASIDE = (State.DISMISSED, State.SUPERSEDED)
_WAITING = (State.PENDING, State.KEPT, State.EXPIRED)


@dataclass(frozen=True)
class PlacedDecision:
    # One for each repository, all with the same id.
    intents: tuple[Intent, ...]

    @property
    def id(self) -> int | None:
        return self.intents[0].id

    @property
    def tag(self) -> str:
        return self.lead.tag

    @cached_property
    def places(self) -> tuple[Intent, ...]:
        """Where it applies. Once it is set aside everywhere, where it did."""
        left = [each for each in self.intents if each.state not in SET_ASIDE]
        left = left or [each for each in self.intents if each.state is State.SUPERSEDED]
        return tuple(sorted(left or self.intents, key=lambda each: each.repository))

    @property
    def repositories(self) -> tuple[str, ...]:
        return tuple(each.repository for each in self.places)

    @cached_property
    def lead(self) -> Intent:
        """The place that speaks for the whole: in force, with work left, and sure of its key."""
        to_do = {each.repository for each in self.to_do}
        return min(
            self.places,
            key=lambda each: (
                each.state not in IN_FORCE,
                each.repository not in to_do,
                not each.is_done,
                not _has_sure_key(each),
            ),
        )

    @cached_property
    def done(self) -> tuple[Intent, ...]:
        return tuple(each for each in self.places if each.is_done)

    @property
    def is_rule(self) -> bool:
        """It holds by being left alone, so it owes no work."""
        return all(each.decision.is_rule for each in self.places)

    @cached_property
    def to_do(self) -> tuple[Intent, ...]:
        """Once one repository has made the change, only a key that is surely meant is owed."""
        return tuple(
            each
            for each in self.unrecorded
            if not each.decision.is_rule and (not self.done or self._has_its_own_key(each))
        )

    @property
    def surely_to_do(self) -> tuple[Intent, ...]:
        """Work that has no key is owed once, in no particular one of several repositories."""
        return tuple(each for each in self.to_do if len(self.places) == 1 or _has_sure_key(each))

    @property
    def unrecorded(self) -> tuple[Intent, ...]:
        waiting = (each for each in self.places if each.state in _WAITING or each.merged_silent)
        return tuple(each for each in waiting if not each.is_done)

    @property
    def is_silent(self) -> bool:
        """Work is owed, and git shows none of it in any repository."""
        return bool(self.to_do) and not self.done

    @cached_property
    def candidates(self) -> tuple[Key, ...]:
        """Each place's likeliest key, then each one's second, and so on."""
        ranks = zip_longest(*(each.decision.keys for each in self.places))
        return tuple(dict.fromkeys(filter(None, chain(*ranks))))[:MAX_CANDIDATES]

    def _has_its_own_key(self, place: Intent) -> bool:
        """Every repository has some timeout. Git has shown which one "the timeout" meant."""
        if not _has_sure_key(place):
            return False
        own = words_in([place.keys[0].name])
        changed = (words_in([key.name]) for each in self.done for key in each.keys)
        return not is_only_aspects(place.decision) or any(w <= own or own <= w for w in changed)


def by_decision(intents: Iterable[Intent]) -> list[PlacedDecision]:
    """In the order of their first intents. One that is not stored stands alone."""
    groups: dict[int, list[Intent]] = {}
    for position, intent in enumerate(intents):
        groups.setdefault(-1 - position if intent.id is None else intent.id, []).append(intent)
    return [PlacedDecision(tuple(group)) for group in groups.values()]


def numbered(captured: Iterable[Captured]) -> list[Intent]:
    """For what one message gave and no store has numbered, so that `by_decision` can group it."""
    return [replace(one.intent, id=one.ordinal) for one in captured]


def _has_sure_key(intent: Intent) -> bool:
    return bool(intent.keys) and not intent.is_unsure
