"""The structure section: signatures and config keys, the most useful first."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from anchors import weights
from anchors.changes.files import ChangedFile
from anchors.languages.facts import ConfigKey, Symbol
from anchors.languages.registry import language_for
from anchors.pack.budget import PackSection
from anchors.pack.code import Code, Focus
from anchors.pack.model import Pack, StructureAnchor
from anchors.pack.scoring import log_odds, shares
from anchors.pack.symbols import popularity, symbol_evidence
from anchors.pack.tagging import Tags
from anchors.pack.touched import How, Touch
from anchors.roles.rules import is_test

MAX_READERS_OF_A_KEY = 3
# A symbol's worth is the log of its share of the likely calls. These are on that scale.
_CHANGED_FILE = 4.0
_CONFIG_KEY = -4.0
# Below this an unchanged file's signature is noise, even with tokens to spare: 1 in 1,000.
_NOT_WORTH_SHOWING = -7.0
_USUAL_SIGNATURE_LENGTH = 50
# What a signature costs beyond its own characters.
_LINE_OVERHEAD = 15


class _Line(NamedTuple):
    worth: float
    path: str
    # None for the file's name alone.
    item: Symbol | ConfigKey | Touch | None


class Structure:
    def __init__(
        self, code: Code, focus: Focus, relevance: Mapping[str, float], tags: Tags
    ) -> None:
        self._code, self._focus, self._tags = code, focus, tags
        self._changes = {f.path: _describe(f) if focus.from_git else "" for f in focus.changed}
        # By file and number of lines: the budget tries many levels, and most files stay the same.
        self._anchors: dict[tuple[str, int], StructureAnchor] = {}
        self._used = {
            (edge.target, edge.target_symbol)
            for seed in focus.leads
            for edge in code.edges_from(seed)
            if focus.is_at_work(seed, edge.source_symbol)
        }
        lines = [
            *self._file_lines(),
            *self._touch_lines(),
            *self._bound_lines(),
            *self._seed_lines(relevance),
        ]
        lines.sort(key=lambda line: (-round(line.worth, 9), line.path))
        useful = (
            line for line in lines if line.worth > _NOT_WORTH_SHOWING or line.path in self._changes
        )
        self._lines = list(dict.fromkeys((line.path, line.item) for line in useful))

    def section(self) -> PackSection:
        return PackSection(len(self._lines), self._add)

    def _file_lines(self) -> Iterator[_Line]:
        # Each further name is worth less, so that a sweep leaves room for signatures.
        for rank, file in enumerate(self._focus.changed):
            yield _Line(_CHANGED_FILE - 2 * math.log1p(rank), file.path, None)

    def _touch_lines(self) -> Iterator[_Line]:
        """The files take turns, and tests come last."""
        turns = [
            (is_test(path), turn, path, touch)
            for path, touches in self._focus.touched.items()
            for turn, touch in enumerate(touches)
        ]
        turns.sort(key=lambda turn: turn[:2])
        for rank, (in_test, turn, path, touch) in enumerate(turns):
            yield _Line(_CHANGED_FILE - 2 * math.log1p(rank * (1 + in_test * turn)), path, touch)

    def _bound_lines(self) -> Iterator[_Line]:
        for rank, (path, name) in self._tags.ranked_places():
            facts = self._code.index.facts(path)
            worth = weights.INTENT_BOUND_BONUS + _CONFIG_KEY - 2 * math.log1p(rank)
            items: list[Symbol | ConfigKey] = [*facts.definitions, *facts.config_keys]
            yield _Line(worth, path, next((item for item in items if item.name == name), None))
            for reader, scope in self._code.readers_of(path, name)[:MAX_READERS_OF_A_KEY]:
                symbols = self._code.index.facts(reader).definitions
                yield _Line(worth - 1, reader, next((s for s in symbols if s.name == scope), None))
            # Its neighbours say how the bound code is used.
            for place, symbol in enumerate(facts.symbols):
                yield _Line(_CONFIG_KEY + 2 - math.log1p(rank) - math.log1p(place), path, symbol)

    def _seed_lines(self, relevance: Mapping[str, float]) -> Iterator[_Line]:
        seeds = self._focus.seeds
        by_file: dict[str, list[tuple[float, Symbol]]] = defaultdict(list)
        if seeds:
            found = symbol_evidence(self._code, seeds, relevance)
            odds = {key: log_odds(evidence, weights.SIGNATURE) for key, evidence in found.items()}
        else:
            odds = popularity(self._code, relevance)
        for (path, symbol), share in shares(odds).items():
            length = (len(symbol.signature) + _LINE_OVERHEAD) / _USUAL_SIGNATURE_LENGTH
            penalty = weights.SIGNATURE_LENGTH_PENALTY * math.log(length)
            by_file[path].append((math.log(share) - penalty, symbol))
        for path, scored in by_file.items():
            scored.sort(key=lambda pair: -pair[0])
            yield from self._with_bonuses(path, scored, in_seed=path in seeds)
        for path in seeds:
            keys = self._code.index.facts(path).config_keys
            shallow_first = sorted(keys, key=lambda key: key.name.count("."))
            yield from self._with_bonuses(path, [(_CONFIG_KEY, key) for key in shallow_first])

    def _with_bonuses(
        self, path: str, scored: Sequence[tuple[float, Symbol | ConfigKey]], *, in_seed: bool = True
    ) -> Iterator[_Line]:
        """A bonus wanes with each use, so that one large file cannot take the whole section."""
        given: Counter[float] = Counter()
        for worth, item in scored:
            bonus = 0.0
            if self._focus.is_edited(path, item.name):
                bonus = weights.EDITED_SYMBOL_BONUS
            elif in_seed and not is_test(path) and getattr(item, "exported", True):
                bonus = weights.CHANGED_FILE_EXPORT_BONUS
            elif (path, item.name) in self._used:
                bonus = weights.USED_BY_THE_WORK_BONUS
            waned = bonus - math.log1p(given[bonus])
            given[bonus] += 1
            yield _Line(
                worth + (max(waned, 0.0) if isinstance(item, Symbol) else waned), path, item
            )

    def _add(self, pack: Pack, level: int) -> Pack:
        by_file: dict[str, list[Symbol | ConfigKey | Touch]] = {}
        for path, item in self._lines[:level]:
            by_file.setdefault(path, []).extend(filter(None, [item]))
        paths = sorted(by_file, key=lambda path: path not in self._changes)
        left_out = Counter(type(item) for _, item in self._lines[level:])
        omitted = {
            "changed_files": len(self._changes.keys() - by_file.keys()),
            "edits": left_out[Touch],
            "signatures": left_out[Symbol] + left_out[ConfigKey],
        }
        keys = [(path, len(by_file[path])) for path in paths]
        for path, size in set(keys).difference(self._anchors):
            self._anchors[path, size] = self._anchor(path, by_file[path])
        anchors = tuple(self._anchors[key] for key in keys)
        return replace(pack, structure_anchors=anchors, omitted={**pack.omitted, **omitted})

    def _anchor(self, path: str, items: list[Symbol | ConfigKey | Touch]) -> StructureAnchor:
        touches = [item for item in items if isinstance(item, Touch)]
        keys = sorted((item for item in items if isinstance(item, ConfigKey)), key=lambda k: k.line)
        return StructureAnchor(
            path,
            self._changes.get(path, ""),
            tuple(self._signatures(path, [item for item in items if isinstance(item, Symbol)])),
            tuple(dict.fromkeys(key.name for key in keys)),
            self._tags.of_file(path),
            {
                how: names
                for how in How
                if (names := tuple(touch.name for touch in touches if touch.how is how))
            },
        )

    def _signatures(self, path: str, symbols: list[Symbol]) -> Iterator[str]:
        """A member follows its class, unless its signature names that."""
        spelled_out = {
            s.name for s in symbols if s.kind == "interface" and s.signature == s.declaration
        }
        current, language = "", language_for(path)
        for symbol in sorted(symbols, key=lambda symbol: (symbol.line, symbol.name)):
            stands_alone = language is not None and language.names_its_owner(symbol)
            owner = "" if stands_alone else symbol.name.rpartition(".")[0]
            if owner in spelled_out:
                continue
            if owner and owner != current:
                definitions = self._code.index.facts(path).definitions
                kind = next((found.kind for found in definitions if found.name == owner), "")
                yield f"{kind} {owner}" if kind in ("class", "interface") else owner
            current = owner or symbol.name
            yield f"  {symbol.signature}" if owner else symbol.signature


def _describe(file: ChangedFile) -> str:
    return f"{file.status} from {file.old_path}" if file.old_path else file.status
