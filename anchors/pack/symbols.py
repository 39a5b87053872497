"""Weighs the symbols that work on the changed files is likely to call."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

from anchors.graph.edges import CALL
from anchors.languages.facts import Symbol
from anchors.languages.registry import is_code, language_for
from anchors.pack.code import Code
from anchors.pack.scoring import Evidence, best_first
from anchors.roles.rules import is_test

# The related files whose calls are read, and the files whose symbols are considered.
MAX_CALLERS = 12
MAX_DEFINING_FILES = 40
MAX_USERS_SAMPLED = 120
_DATA_KINDS = frozenset(
    {"interface", "type", "enum", "namespace", "constant", "variable", "property"}
)
# An export that no file is seen to use may still have users in untyped or outside code.
_UNSEEN_USES = 0.2


def symbol_evidence(
    code: Code, seeds: Sequence[str], relevance: Mapping[str, float]
) -> dict[tuple[str, Symbol], Evidence]:
    """For each candidate, a value for some of the names in `weights.SIGNATURE`."""
    nearby = dict(islice(((p, r) for p, r in relevance.items() if is_code(p)), MAX_CALLERS))
    if code.graph is None:
        nearby = {}
    usage = _Usage(code, seeds, nearby)
    pull = {path: usage.by_file[path] + nearby.get(path, 0.0) for path in (*usage.by_file, *nearby)}
    found = {}
    for path in filter(is_code, dict.fromkeys([*seeds, *best_first(pull, MAX_DEFINING_FILES)])):
        definitions = code.index.facts(path).definitions
        of_file = {
            "in_changed_file": float(path in seeds),
            "file_relevance": math.sqrt(relevance.get(path, 0.0)),
            "file_use": math.log1p(usage.by_file[path]),
            "file_popularity": math.log1p(len(code.dependents(path))),
            "crowded_file": math.log1p(len(definitions)),
            "in_test": float(is_test(path)),
        }
        for symbol in definitions:
            if (path, symbol.name) in usage.callers or _may_be_used(path, symbol, path in seeds):
                found[path, symbol] = of_file | usage.evidence(path, symbol)
    return found


def popularity(code: Code, relevance: Mapping[str, float]) -> dict[tuple[str, Symbol], float]:
    """With no change to go by: the log odds of these files' exports, by how many files use them."""
    users = sorted({user for path in relevance for user in code.dependents(path)})
    sample = users[:: math.ceil(len(users) / MAX_USERS_SAMPLED) or 1]
    uses = Counter(
        place
        for user in sample
        for place in {(edge.target, edge.target_symbol) for edge in code.edges_from(user)}
        if place[0] != user
    )
    return {
        (path, symbol): math.log((uses[path, symbol.name] + _UNSEEN_USES) * math.sqrt(share))
        for path, share in relevance.items()
        for symbol in code.index.facts(path).symbols
    }


def _may_be_used(path: str, symbol: Symbol, is_seed: bool) -> bool:
    """Nobody calls a test case, or reads another file's private data."""
    if is_test(path):
        language = language_for(path)
        return is_seed and not (language and re.match(language.test_name, symbol.name))
    return is_seed or symbol.exported or symbol.kind not in _DATA_KINDS


class _Usage:
    """What the changed files, and the files likely to change with them, use today."""

    def __init__(self, code: Code, seeds: Sequence[str], nearby: Mapping[str, float]) -> None:
        self._seeds = seeds
        self.by_file: dict[str, float] = defaultdict(float)
        self.callers: Counter[tuple[str, str]] = Counter()
        self._own_calls: Counter[tuple[str, str]] = Counter()
        self._test_calls: Counter[tuple[str, str]] = Counter()
        self._own_names: set[tuple[str, str]] = set()
        self._nearby_calls: dict[tuple[str, str], float] = defaultdict(float)
        self._method_callers: Counter[str] = Counter()
        self._method_names: dict[str, float] = defaultdict(float)
        for path, weight in (dict.fromkeys(seeds, 1.0) | dict(nearby)).items():
            self._read(code, path, weight, is_seed=path in seeds)

    def _read(self, code: Code, path: str, weight: float, *, is_seed: bool) -> None:
        edges = code.edges_from(path)
        named = dict.fromkeys((edge.target, edge.target_symbol) for edge in edges)
        calls = Counter((edge.target, edge.target_symbol) for edge in edges if edge.kind == CALL)
        for target, count in Counter(target for target, _ in named).items():
            self.by_file[target] += weight * math.log1p(count)
        self.callers.update(list(named))
        if is_test(path):
            self._test_calls.update(list(calls))
        if is_seed:
            self._own_calls.update(calls)
            self._own_names.update(named)
        else:
            for key, count in calls.items():
                self._nearby_calls[key] += weight * math.log1p(count)
        # Most receivers have no known type, so a method's bare name is evidence too.
        uses = code.index.facts(path).calls
        for name, count in Counter(
            u.name.rpartition(".")[2] for u in uses if "." in u.name
        ).items():
            self._method_names[name] += weight * math.log1p(count)
            self._method_callers[name] += 1

    def evidence(self, path: str, symbol: Symbol) -> Evidence:
        key = (path, symbol.name)
        owner, _, name = symbol.name.rpartition(".")
        language = language_for(path)
        evidence = {
            "exported": float(symbol.exported),
            "private_elsewhere": float(not symbol.exported and path not in self._seeds),
            "special": float(language is not None and language.is_implicit(symbol.name)),
            "class": float(symbol.kind == "class"),
            "not_callable": float(symbol.kind in _DATA_KINDS),
        }
        if key in self.callers:
            evidence |= {
                "called_by_change": math.log1p(self._own_calls[key]),
                "named_by_change": float(key in self._own_names),
                "called_nearby": math.sqrt(self._nearby_calls.get(key, 0.0)),
                "called_by_tests": math.log1p(self._test_calls[key]),
                "callers_nearby": math.log1p(self.callers[key]),
            }
        if owner:
            evidence |= {
                "method": 1.0,
                "method_name_called": math.sqrt(self._method_names.get(name, 0.0)),
                "method_name_nearby": math.log1p(self._method_callers[name]),
            }
        return evidence
