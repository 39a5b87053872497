"""What speaks for and against a setting being the one that a decision means."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from intents.keys import ValueKind
from intents.match.key_index import KeyIndex, Setting, value_mark
from intents.match.said import Said
from intents.match.shortlist import shortlist
from intents.match.stems import environment_stems, environments_in, name_stems, stem, word_class
from intents.match.values import Comparison, compare_said
from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind, shipped_terms
from intents.vocabulary.vocabulary import Vocabulary

# What a word is worth outside the decision's clause, and as only part of a longer word.
_IN_CONTEXT, _AS_PART = 0.6, 0.6
MIN_PART_LENGTH = 4
# The rarity that stands in for a word that no setting has.
_UNKNOWN_WORD = 0.3

_NUMBER, _FLAG, _VERSION = ValueKind.NUMBER, ValueKind.FLAG, ValueKind.VERSION
_TEXT = ValueKind.TEXT
_SIGNS = {Action.INCREASE: 1, Action.UPGRADE: 1, Action.DECREASE: -1, Action.DOWNGRADE: -1}
_OF_VERSIONS = (Action.UPGRADE, Action.DOWNGRADE, Action.REVERT)
_TAKING_AWAY = (Action.REMOVE, Action.DISABLE, Action.AVOID)
_ABOUT_THE_THING = (Action.KEEP, Action.MIGRATE, Action.REPLACE)
_NAMED = (Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY)


class Fit(NamedTuple):
    """The evidence for one setting. key_weights.toml has a weight for each."""

    # The rarity of the message's words, each counted where it tells most.
    in_own_name: float
    in_sections: float
    in_path: float
    in_comment: float
    in_value: float
    # The share of the key's own name, and of its sections, that the message has.
    own_name_said: float
    sections_said: float
    # The share of the message that the setting has.
    message_found: float
    kind_fits: float
    old_value_quoted: float
    new_value_near: float
    new_value_unfit: float
    product_missing: float
    measure_missing: float
    same_environment: float
    unsaid_environment: float
    file_weight: float
    often_changed: float
    only_a_label: float
    # Among many keys, some will share words with any message.
    many_keys: float


class SettingQuery:
    def __init__(
        self,
        decision: Decision,
        said: Said,
        index: KeyIndex,
        vocabulary: Vocabulary,
        kinds: Mapping[ValueKind, float],
    ) -> None:
        self._decision, self._said, self._index, self._kinds = decision, said, index, kinds
        # By stem: the number of the idea that it stands for, and what a match is worth.
        self._worth: dict[str, tuple[int, float]] = {}
        self._message: dict[int, float] = {}
        for number, idea in enumerate(said.ideas):
            forms = dict(idea.forms) if idea.is_fragment else self._with_parts(idea.forms)
            # A rare synonym of a common word tells no more than the word.
            ceiling = index.rarity(next(iter(forms))) or 1.0
            scale = 1.0 if idea.in_clause else _IN_CONTEXT
            for form, share in forms.items():
                worth = min(index.rarity(form), ceiling) * share * scale
                worth *= 1.0 if form.isascii() else 0.6
                if worth > self._worth.get(form, (0, 0.0))[1]:
                    self._worth[form] = number, worth
            if not idea.is_fragment:
                self._message[number] = max(map(index.rarity, forms)) or _UNKNOWN_WORD
        terms = decision.subjects + decision.leaves
        self._products = self._ideas_of(t for t in terms if vocabulary.kind(t) in _NAMED)
        brands = (term for term in terms if vocabulary.kind(term) is Kind.PRODUCT)
        self._brands = self._ideas_of(brands) or set()
        self._all_brands = self._brands | {
            number for number, idea in enumerate(said.ideas) if idea.kind is Kind.PRODUCT
        }
        self._verbs = self._ideas_of(("enable", "disable")) or set()
        self._measures = self._ideas_of(t for t in terms if vocabulary.kind(t) is Kind.QUANTITY)

    def _with_parts(self, forms: Mapping[str, float]) -> dict[str, float]:
        word = next(iter(forms))
        if len(word) < MIN_PART_LENGTH - 1:
            return dict(forms)
        shorter = (word[:end] for end in range(MIN_PART_LENGTH, len(word)))
        parts = (*self._index.longer_forms(word), *shorter)
        return {**forms, **{part: _AS_PART for part in parts if part not in forms}}

    def _ideas_of(self, terms: Iterable[str]) -> set[int] | None:
        """None if there are no such terms."""
        stems = {word for term in terms for word in name_stems(term)}
        ideas = enumerate(self._said.ideas)
        return {n for n, idea in ideas if not stems.isdisjoint(idea.forms)} or None

    def candidates(self) -> list[Setting]:
        worths: dict[object, dict[str, float]] = defaultdict(dict)
        for form, (idea, worth) in self._worth.items():
            worths[idea][form] = worth
        for value in filter(None, (self._said.new_value, *self._said.other_values)):
            worths[value] = {value_mark(value): _AS_PART}
        if environment := self._decision.environment:
            worths[environment] = dict.fromkeys(environment_stems(environment), _AS_PART)
        return shortlist(self._index, worths.values(), self._kinds)

    def fit(self, setting: Setting) -> Fit | None:
        """None for a setting that cannot be meant, however many words it shares."""
        path = self._index.paths[setting.path]
        environments = environments_in((*path, *setting.around, *setting.own))
        wanted = self._decision.environment
        if wanted and environments and wanted not in environments:
            return None
        found: dict[int, float] = {}
        fields = (
            setting.own,
            setting.around + setting.compounds,
            path,
            setting.comment,
            setting.value,
        )
        own, around, in_path, comment, value = (self._sum(words, found) for words in fields)
        last = name_stems(setting.entry.key.rpartition(".")[2])[-1:]
        is_label = any(w in word_class("label") and w not in self._worth for w in last)
        fit = Fit(
            min(own, 2.0),
            min(around, 2.0),
            min(in_path, 2.0),
            min(comment, 1.5),
            min(value, 1.5),
            self._share_said(setting.own),
            self._share_said(setting.around),
            _share_found(self._message, found),
            self._kinds[setting.entry.kind],
            *self._value_fit(setting),
            float(self._products is not None and self._products.isdisjoint(found)),
            float(self._measures is not None and self._measures.isdisjoint(found)),
            float(wanted in environments),
            float(not wanted and bool(environments - {"production"})),
            self._index.weights.get(setting.path, 0.5),
            math.log1p(self._index.edits.get((setting.path, setting.entry.key), 0)) / 3,
            float(is_label),
            math.log10(len(self._index.settings)) / 4,
        )
        # "Turn off the redis frobnicator" does not turn off Redis.
        takes_away = self._decision.action in _TAKING_AWAY and not self._decision.is_named
        is_whole_product = not found.keys() - self._all_brands - self._verbs
        if takes_away and (is_whole_product or self._has_unknown_word(found)):
            return None
        return (
            fit
            if self._is_named(setting, fit, found) and not self._is_another(setting, fit)
            else None
        )

    def _is_named(self, setting: Setting, fit: Fit, found: Container[int]) -> bool:
        """To name Redis is to name its version or its switch, but not its host or its timeout."""
        is_measured = (fit.new_value_near or self._measures) and not fit.measure_missing
        if fit.old_value_quoted or is_measured:
            return True
        words = (*setting.own, *setting.compounds, *setting.comment, *setting.value)
        ideas = {self._worth[word][0] for word in words if word in self._worth}
        if ideas - self._all_brands - self._verbs:
            return True
        action, kind = self._decision.forbids or self._decision.action, setting.entry.kind
        if kind is _VERSION:
            # "Raise the Kafka partitions" is not about Kafka's version, though "bump Kafka" is.
            if action not in _OF_VERSIONS and (
                fit.measure_missing or self._has_unknown_word(found)
            ):
                return False
            is_pinned = self._said.pins or self._said.new_value is not None
            return action not in _ABOUT_THE_THING or is_pinned
        is_chosen = kind is _TEXT and self._decision.leaves and len(setting.value) == 1
        is_switched = kind is _FLAG and action in (Action.ENABLE, Action.DISABLE)
        return bool(is_chosen and fit.in_value and fit.old_value_quoted) or (
            is_switched and fit.own_name_said == 1 and not self._narrows(found)
        )

    def _narrows(self, found: Container[int]) -> bool:
        """Whether the subject is more than the product: Redis persistence."""
        return any(idea not in found for idea in self._ideas_of(self._decision.subjects) or ())

    def _has_unknown_word(self, found: Container[int]) -> bool:
        own = (n for n in self._message if self._said.ideas[n].in_clause and n not in self._verbs)
        return any(number not in found for number in own)

    def _is_another(self, setting: Setting, fit: Fit) -> bool:
        """The Postgres pool is not the Redis pool, and neither is the Redis timeout."""
        if fit.old_value_quoted and not fit.product_missing:
            return False
        named = setting.own + setting.around
        of_another = self._brands and fit.product_missing and _has_term(named, Kind.PRODUCT)
        lacks_it = fit.measure_missing and fit.own_name_said < 1 / 2
        return bool(of_another or (lacks_it and _has_term(setting.own, Kind.QUANTITY)))

    def _sum(self, words: Sequence[str], found: dict[int, float]) -> float:
        """Adds to `found` the ideas that no earlier field had."""
        fresh: dict[int, float] = {}
        for word in words:
            if (hit := self._worth.get(word)) and hit[0] not in found:
                fresh[hit[0]] = max(hit[1], fresh.get(hit[0], 0.0))
        found.update(fresh)
        return sum(fresh.values())

    def _share_said(self, words: Sequence[str]) -> float:
        said = total = 0.0
        for word in words:
            if word in self._worth:
                said += self._index.rarity(word)
            elif word not in _unspoken():
                total += self._index.rarity(word)
        return said / (said + total) if said else 0.0

    def _quotes_text(self, setting: Setting) -> bool:
        """`host: redis` has its product's name for a value, which a message has anyway."""
        value = setting.entry.value.lower()
        if len(value) <= 2 or value not in self._said.context:
            return False
        ideas = {self._worth[word][0] for word in setting.value if word in self._worth}
        is_brand = ideas and ideas <= self._all_brands and not self._decision.leaves
        repeats_key = setting.value and set(setting.value) <= {*setting.own, *setting.around}
        is_whole = re.search(rf"(?<![a-z0-9]){re.escape(value)}(?![a-z0-9])", self._said.context)
        return bool(is_whole and not is_brand and not repeats_key)

    def _value_fit(self, setting: Setting) -> tuple[float, float, float]:
        entry, said = setting.entry, self._said
        if entry.kind is _FLAG:
            return 0.0, 0.0, float(_has_unit(said.new_value))
        if not setting.shows_value:
            return 0.0, 0.0, 0.0
        is_version = entry.kind is _VERSION
        if entry.kind not in (_NUMBER, _VERSION):
            is_written = self._quotes_text(setting)
            return float(is_written), 0.0, float(_has_unit(said.new_value))

        def compared(value: str) -> Comparison | None:
            return compare_said(value, entry.key, entry.value, is_version=is_version)

        holds = self._decision.action in (Action.KEEP, Action.AVOID)
        quoted = (*said.other_values, *([said.new_value] if holds and said.new_value else ()))
        is_quoted = float(any(compared(value) == (0, 0.0) for value in quoted))
        if said.new_value is None or not entry.value:
            return is_quoted, 0.0, 0.0
        step = compared(said.new_value)
        if step is None or step.sign == -_SIGNS.get(self._decision.action, 2):
            return is_quoted, 0.0, 1.0
        return is_quoted, math.exp(-step.distance) * (1.0 if step.sign else 0.6), 0.0


def _share_found(ideas: Mapping[int, float], found: Container[int]) -> float:
    return sum(worth for idea, worth in ideas.items() if idea in found) / (sum(ideas.values()) or 1)


def _has_unit(value: str | None) -> bool:
    return value is not None and re.search(r"[^\d.,]", value) is not None


def _has_term(stems: Sequence[str], kind: Kind) -> bool:
    return not _term_stems(kind).isdisjoint(stems)


@cache
def _term_stems(kind: Kind) -> frozenset[str]:
    names = (term.name for term in shipped_terms() if term.kind is kind and not term.ambiguous)
    return frozenset(stem(name) for name in names) - _unspoken()


@cache
def _unspoken() -> frozenset[str]:
    """People leave these out when they name a key."""
    return word_class("structure") | word_class("layout") | word_class("noise")
