"""What goes against decisions from chat: a commit, or something that was kept or recorded."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from intents.merge.reversals import Conflict, find_breaches, find_conflicts
from intents.model import Intent, State
from intents.placed import by_decision
from intents.store.queries import Scope
from intents.store.related import Related
from intents.store.store import Store

_UNSETTLED = (State.PENDING, State.EXPIRED)


def conflicts_of(
    store: Store, channels: Collection[str] | None, decided: Sequence[Intent], now: datetime
) -> list[Conflict]:
    """Settings that a commit moved against a decision come first, as the clearest conflicts."""
    found = [each for own in conflicts_by_decision(store, channels, decided, now) for each in own]
    return sorted(found, key=lambda each: each.effect is None)


def conflicts_by_decision(
    store: Store, channels: Collection[str] | None, decided: Sequence[Intent], now: datetime
) -> Iterator[list[Conflict]]:
    """In the order given. Each is worked out only when it is asked for."""
    related = Related(store.database, Scope(channels=channels), decided, now)
    for placed in by_decision(decided):
        bearing = related.to(placed.intents)
        breaches: list[Conflict] = []
        opposed: dict[int | None, Conflict] = {}
        for place in placed.intents:
            here = [each for each in bearing if each.repository == place.repository]
            breaches += (own := find_breaches([place], here, among=decided))
            if place.state in _UNSETTLED and not own:
                # Two decisions conflict once, in however many repositories they meet.
                opposed = {
                    each.settled.id: each for each in find_conflicts([place], here)
                } | opposed
        yield [*breaches, *opposed.values()]
