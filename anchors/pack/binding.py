"""Ties each intent to the files, symbols and config keys that it is about."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from anchors import weights
from anchors.index.rows import words_of
from anchors.index.skips import is_own_file
from anchors.languages.facts import FileFacts
from anchors.languages.registry import is_code
from anchors.pack.code import Code, Focus
from anchors.pack.shards import SETTINGS_FOLDERS
from anchors.roles.rules import is_test
from intents.match.subject import Subject
from intents.match.words import singular_words
from intents.model import Action, Intent
from intents.vocabulary.vocabulary import Vocabulary

# Of each kind, so that a client's many users cannot crowd out its configuration.
MAX_FILES_OF_A_KIND = 3
MAX_NAMES_IN_A_FILE = 4
MAX_CANDIDATES = 60
# A file that matches far worse than the best of its kind only shares a word with the decision.
_WEAKEST_SHARE = 0.5
_ADJUSTING = (Action.INCREASE, Action.DECREASE, Action.ENABLE, Action.DISABLE, Action.UPDATE)


class Place(NamedTuple):
    path: str
    # A symbol or a config key; empty for the file as a whole.
    name: str = ""

    def __str__(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


@dataclass(frozen=True, slots=True)
class Binding:
    intent: Intent
    # Best first.
    places: tuple[Place, ...]
    # How many of them, from the first, are the keys that the intent was bound to.
    key_count: int = 0
    # It has no branch, and concerns none of the files around this change.
    is_far: bool = False

    @property
    def files(self) -> list[str]:
        """None for a freeze, whose places are for the agent to stay out of."""
        places = () if self.intent.decision.is_freeze else self.places
        return list(dict.fromkeys(place.path for place in places))


class _Match(NamedTuple):
    score: float
    path: str
    names: list[str]
    is_config: bool


class Binder:
    def __init__(self, code: Code, vocabulary: Vocabulary, focus: Focus) -> None:
        self._code = code
        self._vocabulary = vocabulary
        self._changed = focus.paths
        self._seeds = focus.seeds
        self._renamed = {file.old_path: file.path for file in focus.changed if file.old_path}
        self._words = cache(self._read_words)
        self._can_be_bound = cache(self._is_bindable)
        self._mentions: dict[str, frozenset[str]] = {}

    def bind(self, intent: Intent, within: Collection[str] | None = None) -> Binding:
        """Search the given files, or the whole repository.

        An intent that came with files, from a commit or a review, is searched for in those.
        """
        if intent.decision.is_freeze:
            areas = tuple(Place(key.path, key.name) for key in intent.keys)
            return Binding(intent, areas, len(areas))
        if keys := self._keys(intent):
            return Binding(
                intent, tuple(dict.fromkeys([*keys, *self._code_about(intent, within)])), len(keys)
            )
        own_files = [path for path in intent.files if path in self._code.index.paths]
        if intent.files:
            own_files = [path for path in own_files if within is None or path in within]
            within = frozenset(own_files)
        places = self._places_about(intent, within)
        if not places:
            own_files.sort(key=lambda path: (path not in self._changed, is_test(path)))
            places = [Place(path) for path in own_files[:MAX_FILES_OF_A_KIND]]
        return Binding(intent, tuple(dict.fromkeys(places)))

    def _keys(self, intent: Intent) -> list[Place]:
        """The keys that it was bound to, where this branch has them."""
        places = (Place(self._renamed.get(key.path, key.path), key.name) for key in intent.keys)
        index = self._code.index
        return [p for p in places if p.path in index.paths or p.path in index.skipped_paths]

    def _code_about(self, intent: Intent, within: Collection[str] | None) -> list[Place]:
        """What probably reads the key. A commit has changed all that it is about."""
        places = [] if intent.files else self._places_about(intent, within)
        return [place for place in places if is_code(place.path)]

    def _places_about(self, intent: Intent, within: Collection[str] | None) -> list[Place]:
        decision = intent.decision
        # A setting is one key, which has every word of it. A product has many.
        is_setting = (decision.forbids or decision.action) in _ADJUSTING and not intent.files
        groups = filter(None, (decision.subjects, decision.leaves))
        subjects = (Subject(terms, self._vocabulary) for terms in groups)
        return [place for each in subjects for place in self._places(each, within, is_setting)]

    def _places(
        self, subject: Subject, within: Collection[str] | None, is_setting: bool
    ) -> Iterator[Place]:
        matches = [
            self._match(subject, path, is_setting) for path in self._candidates(subject, within)
        ]
        ranked = sorted(filter(None, matches), key=lambda match: (-match.score, match.path))
        kept = []
        for is_config in (False, True):
            alike = [match for match in ranked if match.is_config == is_config]
            strong = [match for match in alike if match.score >= alike[0].score * _WEAKEST_SHARE]
            kept.append(strong[:MAX_FILES_OF_A_KIND])
        # In turns, so that a short list still has the best code and the best configuration.
        for turn in range(MAX_NAMES_IN_A_FILE):
            for rank in range(MAX_FILES_OF_A_KIND):
                for match in (alike[rank] for alike in kept if rank < len(alike)):
                    yield from (Place(match.path, name) for name in match.names[turn : turn + 1])

    def _candidates(self, subject: Subject, within: Collection[str] | None) -> list[str]:
        by_term = {
            term: {path for clue in subject.clues(term) for path in self._mentioning(clue, within)}
            for term in subject.terms
        }
        paths = set().union(*(by_term[term] for term in subject.essential))

        def promise(path: str) -> tuple[int, bool, bool, int, str]:
            terms = sum(path in found for found in by_term.values())
            named = bool(subject.found_in(path))
            return (-terms, not named, path not in self._changed, path.count("/"), path)

        return sorted(filter(self._can_be_bound, paths), key=promise)[:MAX_CANDIDATES]

    def _mentioning(self, clue: str, within: Collection[str] | None) -> Collection[str]:
        """The files with the clue in their path, names or imports."""
        if within is not None and len(within) <= MAX_CANDIDATES and self._code.graph:
            return [path for path in within if clue in self._words(path)]
        if clue not in self._mentions:
            index = self._code.index
            by_path = (path for path in index.paths if clue in path.lower())
            by_content = index.mentioning(clue) if self._code.graph else self._within_reach
            self._mentions[clue] = frozenset({*by_path, *by_content})
        return self._mentions[clue] if within is None else self._mentions[clue].intersection(within)

    @cached_property
    def _within_reach(self) -> list[str]:
        """All that a cold index has time for: the changed files and the usual settings."""
        paths = self._code.index.paths
        settings = (
            p for p in paths if p[: p.rfind("/") + 1] in SETTINGS_FOLDERS and not is_code(p)
        )
        return [*self._seeds, *settings]

    def _read_words(self, path: str) -> str:
        return path.lower() + words_of(self._code.index.facts(path))

    def _is_bindable(self, path: str) -> bool:
        return not is_own_file(path) and not self._code.is_bystander(path)

    def _match(self, subject: Subject, path: str, is_setting: bool) -> _Match | None:
        facts = self._code.index.facts(path)
        in_path = subject.found_in(path)
        in_imports = subject.imported_by(self._code.packages(path))
        context = in_path | in_imports
        names = [key.name for key in facts.config_keys] or [s.name for s in facts.definitions]
        hits = {name: found for name in names if (found := subject.found_in(name))}
        fitting = [name for name in hits if subject.is_met_by(hits[name] | context)]
        if is_setting and not is_code(path):
            fitting = [name for name in fitting if hits[name] | context >= set(subject.terms)]
            if not fitting:
                return None
        if not fitting and not subject.is_met_by(context):
            return None
        exported = {symbol.name for symbol in facts.symbols}
        fitting.sort(key=lambda name: (-len(hits[name] - in_path), name not in exported))
        in_names = set().union(*(hits[name] for name in fitting))
        score = (
            weights.BINDING_IN_NAME * len(in_names)
            + weights.BINDING_IN_PATH * len(in_path)
            + weights.BINDING_IN_IMPORT * len(in_imports)
            + weights.BINDING_IN_CHANGED_FILE * (path in self._changed)
        )
        if facts.config_keys:
            chosen = _leaf_keys(fitting or names)
        else:
            chosen = list(dict.fromkeys([*fitting, *_users_of_imports(subject, facts)]))
        return _Match(score, path, chosen or [""], is_config=not facts.definitions)


def _leaf_keys(keys: Sequence[str]) -> list[str]:
    """`redis.pool.size` says all that `redis.pool` does."""
    parents = {key.rpartition(".")[0] for key in keys}
    return [key for key in keys if key not in parents]


def _users_of_imports(subject: Subject, facts: FileFacts) -> Iterator[str]:
    """The symbols that call into a package that the subject names."""
    aliases = {
        word
        for entry in facts.imports
        if subject.imported_by([entry.module])
        for word in ([entry.alias] if entry.alias else singular_words(entry.module))
    }
    defined = {symbol.name for symbol in facts.definitions}
    calls = (use for use in facts.calls if use.name.partition(".")[0] in aliases)
    return (use.scope for use in calls if use.scope in defined)
