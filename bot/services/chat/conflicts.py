"""What goes against decisions from chat: a commit, or something that was kept or recorded."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from intents.merge.reversals import Conflict, find_breaches, find_conflicts
from intents.model import Intent, Source, State
from intents.placed import by_decision
from intents.store.queries import Scope
from intents.store.related import Related
from intents.store.store import Store

_UNSETTLED = (State.PENDING, State.EXPIRED)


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
            elif place.state is State.KEPT and not own:
                # Chat does not unsettle it, but the words of a later commit may oppose it.
                later = (e for e in here if e.decided_at > place.decided_at)
                found = find_conflicts([place], (e for e in later if e.source is not Source.CHAT))
                opposed |= {each.settled.id: each for each in found}
        yield [*breaches, *opposed.values()]
