"""Finds what goes against a destination's decisions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from bot.services.chat.conflicts import conflicts_of
from intents.merge.reversals import Conflict, find_conflicts
from intents.model import IN_FORCE, Intent, Source, State
from intents.placed import PlacedDecision
from intents.store.queries import Scope
from intents.store.store import Store

# Each adds a few terms to one query, and SQLite takes a thousand.
_BATCH = 100


def conflicts_by_decision(
    store: Store,
    channels: Collection[str],
    decisions: Iterable[PlacedDecision],
    since: datetime,
    now: datetime,
) -> dict[int | None, list[Conflict]]:
    """For the places that were in force at some time since then."""
    by_repository: dict[str, list[Intent]] = {}
    for place in (each for placed in decisions for each in placed.places):
        has_just_ended = place.state is State.EXPIRED and (place.expires_at or now) > since
        if place.state in IN_FORCE or has_just_ended:
            by_repository.setdefault(place.repository, []).append(place)
    found: dict[int | None, list[Conflict]] = {}
    for places in by_repository.values():
        for start in range(0, len(places), _BATCH):
            for each in filter(_still_bound, _find(store, channels, places[start:][:_BATCH], now)):
                found.setdefault(each.silent.id, []).append(each)
    return found


def _find(
    store: Store, channels: Collection[str], places: Sequence[Intent], now: datetime
) -> Iterator[Conflict]:
    yield from (found := conflicts_of(store, channels, places, now))
    # Nothing in chat unsettles a kept decision, but a later commit's own words may oppose it.
    breached = {each.silent.row for each in found}
    kept = [each for each in places if each.state is State.KEPT and each.row not in breached]
    words = frozenset[str]().union(*(each.decision.words for each in kept))
    scope = Scope(repository=places[0].repository, sources=(Source.COMMIT, Source.PULL_REQUEST))
    opposed = find_conflicts(kept, store.queries.settled(scope, words, now))
    yield from (each for each in opposed if each.settled.decided_at > each.silent.decided_at)


def _still_bound(conflict: Conflict) -> bool:
    """What comes after the end of a rule breaks none."""
    ours = conflict.silent
    end = ours.expires_at if ours.decision.is_rule or ours.named_end else None
    return end is None or conflict.settled.decided_at <= end
