"""Gathers the evidence that other files change along with a given one.

Each name here has a weight in related_weights.toml.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple, TypeAlias

from anchors import weights
from anchors.history.companions import Companions
from anchors.index.contents import is_config
from anchors.pack.code import Code, is_source
from anchors.pack.scoring import Evidence, best_first
from anchors.pack.words import Edit, PathWords, alike, holding, name_words, words_in
from anchors.paths import folder_of
from anchors.roles.rules import is_test
from intents.match.words import singular_words
from intents.vocabulary.tokens import parts_of

# Of each signal, the best files become candidates.
MAX_NOMINEES = 40
# With this many commits, a file's history says about as much as its words.
_YOUNG_COMMITS = 10
_DOCUMENTS = (".md", ".rst", ".txt")

# By the name of the evidence, then by file.
Signals: TypeAlias = dict[str, Mapping[str, float]]


class Seed(NamedTuple):
    """A file that is being worked on, and what is known of the work."""

    path: str
    edit: Edit | None = None
    # Symbols and keys that were removed or have a new signature, by their own names.
    broken: Collection[str] = ()
    # The words of the branch's intents.
    purpose: Collection[str] = ()


class Witness:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._companions = Companions(code.history)
        self._names = PathWords(code.index.paths, name_words)
        self._busy = _roots(self._companions.busy())
        self._folders: dict[str, list[str]] = defaultdict(list)
        for path in code.index.paths:
            self._folders[folder_of(path)].append(path)
        self._of_file = cache(self._from_file)

    def signals(self, seed: Seed) -> Signals:
        """What can be known without reading a file."""
        return self._from_history(seed.path) | self._from_graph(seed.path) | self._from_names(seed)

    def nominees(self, signals: Signals) -> set[str]:
        lists = (best_first(values, MAX_NOMINEES) for values in signals.values())
        return set(filter(self._code.has, set().union(*lists)))

    def evidence(self, seed: Seed, signals: Signals, paths: Iterable[str]) -> dict[str, Evidence]:
        found = {path: self._of_file(path) | _name_overlap(seed.path, path) for path in paths}
        for name, values in signals.items():
            for path in found.keys() & values.keys():
                found[path][name] = values[path]
        for evidence in found.values():
            if not evidence["source"]:
                evidence["co_change_if_not_source"] = evidence.get("co_change", 0.0) ** 2
        return found

    def from_words(self, seed: Seed, texts: Mapping[str, frozenset[bytes]]) -> Signals:
        """`texts` has the words of the seed and of its rivals."""
        others = {path: words for path, words in texts.items() if path != seed.path}
        similar = alike(texts.get(seed.path, frozenset()), others)
        commits = len(self._code.history.positions.get(seed.path, ()))
        youth = _YOUNG_COMMITS / (_YOUNG_COMMITS + commits)
        purpose = " ".join(seed.purpose)
        signals: Signals = {
            "same_words_if_young": {path: value * youth for path, value in similar.items()},
            "has_broken_names": holding(words_in(seed.broken), others),
            "has_intent_words": holding(words_in([purpose, purpose.title()]), others),
        }
        if not (seed.edit and seed.edit.words):
            return signals | {"same_words": similar}
        return signals | {
            "has_edited_words": alike(seed.edit.words, others),
            "has_dropped_words": holding(seed.edit.dropped, others),
        }

    def _from_history(self, path: str) -> Signals:
        companions = self._companions
        own = companions.of(path, weights.CO_CHANGE_HALF_LIFE)
        return {
            "co_change": _roots(own, 4),
            "recent_co_change": _roots(companions.of(path, weights.RECENT_CO_CHANGE_HALF_LIFE)),
            "reverse_co_change": _roots(companions.following(path)),
            "two_step_co_change": _roots(companions.of_companions(path, own)),
            "folder_co_change": _roots(companions.of_folder(folder_of(path)), 4),
            "busy": self._busy,
        }

    def _from_graph(self, path: str) -> Signals:
        users = self._code.dependents(path)
        main_users = best_first(users, MAX_NOMINEES)
        beside: dict[str, float] = defaultdict(float)
        for user in main_users:
            for other in (used := self._code.dependencies(user)):
                beside[other] += 1 / len(used) / len(main_users)
        total = sum(users.values())
        return {
            "used": dict.fromkeys(self._code.dependencies(path), 1.0),
            "user": _roots({user: count / total for user, count in users.items()}, 8),
            "same_users": _roots(beside),
        }

    def _from_names(self, seed: Seed) -> Signals:
        edited = b" ".join(seed.edit.words if seed.edit else ()).decode(errors="replace")
        beside = self._folders[folder_of(seed.path)]
        intended = self._paths.sharing(seed.purpose, seed.path) if seed.purpose else {}
        return {
            "same_folder": _roots({path: 1 / len(beside) for path in beside}),
            "rare_name_shared": self._names.sharing(name_words(seed.path), seed.path),
            "named_by_edit": self._names.sharing(parts_of(edited), seed.path),
            "named_by_intent": intended,
        }

    @cached_property
    def _paths(self) -> PathWords:
        return PathWords(self._code.index.paths, singular_words)

    def _from_file(self, path: str) -> Evidence:
        return {
            "just_changed": self._companions.freshness(path),
            "source": float(is_source(path)),
            "test": float(is_test(path)),
            "generated": float(path not in self._code.index.paths),
            "config_or_document": float(is_config(path) or path.endswith(_DOCUMENTS)),
        }


def _name_overlap(seed: str, path: str) -> Evidence:
    ours, theirs = name_words(seed), name_words(path)
    return {"name_overlap": len(ours & theirs) / (len(ours | theirs) or 1)}


def _roots(values: Mapping[str, float], degree: int = 2) -> dict[str, float]:
    """Most shares are tiny; a root spreads them out."""
    return {path: value ** (1 / degree) for path, value in values.items()}
