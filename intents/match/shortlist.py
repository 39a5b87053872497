"""Picks the few settings worth weighing, in time that hardly grows with their number."""

from collections import Counter
from collections.abc import Iterable, Mapping
from heapq import nlargest

from intents.keys import ValueKind
from intents.match.key_index import KeyIndex, Setting

MAX_SETTINGS = 70
# The rarest words go first, so the commonest are what is left out.
MAX_VOTES = 30_000
# For a word that only one setting has.
_VOTES_OF_A_WORD = 6


def shortlist(
    index: KeyIndex, ideas: Iterable[Mapping[str, float]], kinds: Mapping[ValueKind, float]
) -> list[Setting]:
    """Each idea has its forms and their worth. One must describe a setting for it to count."""
    votes: Counter[int] = Counter()
    described: set[int] = set()
    room, best_fit = MAX_VOTES, max(kinds.values())
    for forms in sorted(ideas, key=lambda forms: -max(forms.values(), default=0)):
        for kind, fit in kinds.items():
            counted: set[int] = set()
            for form, worth in sorted(forms.items(), key=lambda item: -item[1]):
                times = max(1, round(worth * _VOTES_OF_A_WORD * (1 if fit == best_fit else 0.6)))
                own, near = index.described_by(form, kind), index.near(form, kind)
                if (own or near) and (cost := (len(own) + len(near)) * times) <= room:
                    fresh = {*own, *near} - counted
                    votes.update(list(fresh) * times)
                    counted |= fresh
                    described.update(own)
                    room -= cost
    return [index.settings[n] for n in nlargest(MAX_SETTINGS, described, key=votes.__getitem__)]
