"""Ranks the files that are likely to change along with the given ones."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, islice

from anchors import weights
from anchors.pack.code import Code, is_source
from anchors.pack.scoring import Evidence, best_first, log_odds, shares
from anchors.roles.rules import is_test
from intents.vocabulary.tokens import parts_of

MAX_BUSY_FILES = 30
MAX_LINKED_FILES = 300
# Older commits have decayed to nothing.
_HALF_LIVES = 7
# Seen once, a pair is a coincidence; this many imagined commits without it keep it modest.
_DOUBT = 0.5
_DIFFERENT_FOR_TESTS = ("name_overlap", "co_change", "busy_lately", "importer")
_TEST_WORDS = frozenset({"test", "tests", "spec"})
# These names say nothing; the folder's does.
_FOLDER_NAMED = frozenset({"index", "init", "main", "mod"})


def related_files(code: Code, seeds: Sequence[str]) -> dict[str, float]:
    """Each file's relevance, best first, without the seeds. With no seeds: the hottest files."""
    if not seeds:
        return _hottest(code)
    witness = Witness(code)
    relevance: dict[str, float] = defaultdict(float)
    for seed in seeds:
        found = witness.evidence(seed)
        odds = {path: log_odds(found[path], weights.RELATED_FILE) for path in found}
        for path, share in shares(odds).items():
            least = weights.MIN_OWN_TEST_SHARE if _is_own_test(found[path]) else 0.0
            relevance[path] += max(share, least)
    return {path: relevance[path] for path in best_first(relevance) if path not in seeds}


def _is_own_test(evidence: Evidence) -> bool:
    is_near = evidence.get("importer") or evidence["same_folder"]
    return evidence.get("test_name_overlap") == 1 and bool(is_near)


def _hottest(code: Code) -> dict[str, float]:
    heat = {path: code.heat.of(path) for path in filter(is_source, code.index.paths)}
    scores = {path: heat[path] + math.log1p(len(code.dependents(path))) for path in heat}
    ranked = best_first(scores)
    main = list(islice(filterfalse(code.is_bystander, ranked), MAX_BUSY_FILES))
    best = shares({path: scores[path] for path in main or ranked[:MAX_BUSY_FILES]})
    return {path: best[path] for path in best_first(best)}


class Witness:
    """Gathers what history, imports and names say about a pair of files."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._history = code.history
        self._folder_positions: dict[str, set[int]] = defaultdict(set)
        for path, positions in self._history.positions.items():
            self._folder_positions[_folder(path)].update(positions)
        everything = sorted(set().union(*self._folder_positions.values()))
        self._busy_now = self._together(everything, weights.BUSY_NOW_HALF_LIFE)
        self._busy_lately = self._together(everything, weights.BUSY_LATELY_HALF_LIFE)

    def evidence(self, seed: str) -> dict[str, Evidence]:
        """For each candidate, a value for some of the names in `weights.RELATED_FILE`."""
        found: dict[str, Evidence] = defaultdict(dict)
        signals = self._from_history(seed) | self._from_imports(seed)
        for name, values in signals.items():
            for path, value in values.items():
                found[path][name] = value
        candidates = {
            *found,
            *best_first(self._busy_now, MAX_BUSY_FILES),
            *self._namesakes(seed),
        }
        return {
            path: _marking_tests(path, found[path] | self._from_file(seed, path))
            for path in sorted(candidates)
            if path != seed and self._code.has(path)
        }

    def _from_history(self, seed: str) -> dict[str, dict[str, float]]:
        positions = self._history.positions
        own = positions.get(seed, [])
        in_folder = sorted(self._folder_positions[_folder(seed)])
        theirs = {
            path: share * len(own) / (len(positions[path]) + 1)
            for path, share in self._history.co_changes(seed).items()
        }
        return {
            "co_change": _roots(self._together(own, weights.CO_CHANGE_HALF_LIFE), 4),
            "recent_co_change": _roots(self._together(own, weights.RECENT_CO_CHANGE_HALF_LIFE)),
            "reverse_co_change": _roots(theirs),
            "just_changed_together": {
                path: 0.5 ** (position / weights.BUSY_NOW_HALF_LIFE)
                for position in reversed(own[:_HALF_LIVES])
                for path in self._history.commits[position].files
            },
            "folder_co_change": _roots(self._together(in_folder, weights.CO_CHANGE_HALF_LIFE), 4),
        }

    def _from_imports(self, seed: str) -> dict[str, dict[str, float]]:
        importers = self._code.dependents(seed)
        closest = best_first(importers, MAX_LINKED_FILES)
        tests = list(filter(is_test, closest))
        total = sum(importers.values())
        return {
            "imported": dict.fromkeys(self._code.dependencies(seed), 1.0),
            "importer": _roots({path: importers[path] / total for path in closest}),
            "one_of_few_tests": _roots({path: 1 / len(tests) for path in tests}),
        }

    def _from_file(self, seed: str, path: str) -> Evidence:
        ours, theirs = _name_words(seed), _name_words(path)
        return {
            "busy_now": self._busy_now.get(path, 0.0) ** (1 / 2),
            "busy_lately": self._busy_lately.get(path, 0.0) ** (1 / 4),
            "name_overlap": len(ours & theirs) / (len(ours | theirs) or 1),
            "same_folder": float(_folder(seed) == _folder(path)),
            "same_type": float(seed.rpartition(".")[2] == path.rpartition(".")[2]),
            "source": float(is_source(path)),
        }

    def _namesakes(self, seed: str) -> list[str]:
        words = _name_words(seed)
        longest = max(sorted(words), key=len, default=seed)
        paths = (path for path in self._code.index.paths if longest in path.lower())
        return [path for path in paths if words <= _name_words(path)][:MAX_LINKED_FILES]

    def _together(self, positions: Iterable[int], half_life: int) -> dict[str, float]:
        """Each file's share of these commits, where newer and smaller commits count for more."""
        found: dict[str, float] = defaultdict(float)
        total = _DOUBT
        for age, position in zip(range(half_life * _HALF_LIVES), positions, strict=False):
            files = self._history.commits[position].files
            worth = 0.5 ** (age / half_life) / math.sqrt(max(len(files) - 1, 1))
            total += worth
            for path in files:
                found[path] += worth
        return {path: worth / total for path, worth in found.items()}


def _marking_tests(path: str, evidence: Evidence) -> Evidence:
    """A test follows its subject's name more, and history less, than other files do."""
    if not is_test(path):
        return evidence
    return evidence | {f"test_{name}": evidence.get(name, 0.0) for name in _DIFFERENT_FOR_TESTS}


def _roots(values: dict[str, float], degree: int = 2) -> dict[str, float]:
    """Most shares are tiny; a root spreads them out."""
    return {path: value ** (1 / degree) for path, value in values.items()}


def _folder(path: str) -> str:
    return path.rpartition("/")[0]


@lru_cache(maxsize=10_000)
def _name_words(path: str) -> frozenset[str]:
    folder, _, name = path.rpartition("/")
    words = frozenset(parts_of(name.rpartition(".")[0] or name)) - _TEST_WORDS
    return frozenset(parts_of(folder.rpartition("/")[2])) if words <= _FOLDER_NAMED else words
