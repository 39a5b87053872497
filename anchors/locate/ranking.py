"""Ranks files for a query: first by themselves, then by how near they are to the best ones."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from anchors.languages.registry import is_code
from anchors.locate.query import Query
from anchors.pack.code import Code
from anchors.pack.related import quick_relevance
from anchors.pack.scoring import Evidence, best_first, log_odds, shares
from anchors.pack.witness import Witness
from anchors.roles.rules import is_test

# The log odds that a change touches a file are the sum of its evidence times these.
# Fitted by tests/training/retrieval_weights.py.
BY_ITSELF = {
    "hit": 1.36,
    "in_path": 3.47,
    "spelled_out": 0.33,
    "in_names": 1.0,
    "defines": 0.57,
    "similar_commits": 5.49,
    "heat": 1.45,
    "busy": 0.9,
    "source": 0.23,
    "test": 1.1,
}
BY_NEARNESS = {
    "by_itself": 0.95,
    "closeness": 3.46,
    "companion": 1.32,
}
# Not fitted, since public history has no chat.
INTENT_BOUND_BONUS = 3.0
MAX_SEEDS = 5
MAX_FILES_READ = 40
MAX_DISTANCE = 3
BUSY_HALF_LIFE = 30


class Located(NamedTuple):
    file: str
    # Its share of the relevance of all files.
    score: float
    # Imports and calls between it and the best match; None past MAX_DISTANCE.
    distance: int | None


def rank(code: Code, query: Query, hits: Sequence[str], bound: Collection[str]) -> list[Located]:
    """Every file, best first. `hits` come from a search; `bound` files are those of intents."""
    direct = _shares(own_evidence(code, query, hits), BY_ITSELF, bound)
    scores = _shares(nearness_evidence(code, direct), BY_NEARNESS, ())
    order = best_first(scores)
    hops = distances(code, order[0]) if order else {}
    return [Located(path, scores[path], hops.get(path)) for path in order]


def own_evidence(code: Code, query: Query, hits: Sequence[str]) -> dict[str, Evidence]:
    in_names = query.in_names()
    signals = {
        "hit": {path: 1 / math.sqrt(place) for place, path in enumerate(hits, 1)},
        "in_path": query.in_paths(),
        "spelled_out": query.spelling_out(),
        "in_names": in_names,
        "defines": query.defining(best_first(in_names, MAX_FILES_READ)),
        "similar_commits": {p: math.sqrt(s) for p, s in query.in_similar_commits().items()},
        "busy": _busy(code),
    }
    return {
        path: {name: values.get(path, 0.0) for name, values in signals.items()}
        | {
            "heat": code.heat.of(path),
            "source": float(is_code(path) and not is_test(path)),
            "test": float(is_test(path)),
        }
        for path in code.index.files
    }


def nearness_evidence(code: Code, direct: Mapping[str, float]) -> dict[str, Evidence]:
    """Each of the best files lends its share to those near it in the graph and in history."""
    seeds = best_first(direct, MAX_SEEDS)
    total = sum(direct[seed] for seed in seeds)
    witness = Witness(code)
    closeness: dict[str, float] = defaultdict(float)
    company: dict[str, float] = defaultdict(float)
    for seed in seeds:
        trust = direct[seed] / total
        for path, hops in distances(code, seed).items():
            closeness[path] += trust / 2**hops if hops else 0.0
        for path, share in quick_relevance(witness, seed).items():
            company[path] += trust * share
    return {
        path: {
            "by_itself": math.log(share),
            "closeness": closeness[path],
            "companion": company[path] ** (1 / 3),
        }
        for path, share in direct.items()
    }


def distances(code: Code, start: str) -> dict[str, int]:
    """Hops along imports and calls, in either direction."""
    found, frontier = {start: 0}, {start}
    for hops in range(1, MAX_DISTANCE + 1):
        reached = (
            p for path in frontier for p in (*code.dependencies(path), *code.dependents(path))
        )
        frontier = {path for path in reached if path not in found}
        found |= dict.fromkeys(frontier, hops)
    return found


def _busy(code: Code) -> dict[str, float]:
    """How much each file changed lately, against the busiest."""
    counts = {
        path: sum(0.5 ** (position / BUSY_HALF_LIFE) for position in positions)
        for path, positions in code.history.positions.items()
    }
    busiest = max(counts.values(), default=1.0)
    return {path: math.sqrt(count / busiest) for path, count in counts.items()}


def _shares(
    evidence: Mapping[str, Evidence], weights: Mapping[str, float], bound: Collection[str]
) -> dict[str, float]:
    return shares(
        {
            path: log_odds(found, weights) + INTENT_BOUND_BONUS * (path in bound)
            for path, found in evidence.items()
        }
    )
