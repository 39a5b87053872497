"""The words of names, and when two lists of terms name the same thing."""

import tomllib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from intents.model import Decision, words_of
from intents.vocabulary.tokens import parts_of


def singular(word: str) -> str:
    if len(word) <= 3 or word.endswith(("ss", "is", "us")):
        return word
    return f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")


_LISTS = tomllib.loads(Path(__file__).with_name("subject_words.toml").read_text(encoding="utf-8"))
_FILLER = frozenset(map(singular, _LISTS["filler"]))
_ASPECTS = frozenset(map(singular, _LISTS["aspects"]))


@lru_cache(maxsize=50_000)
def singular_words(name: str) -> tuple[str, ...]:
    """Of an identifier, a key, a path or a sentence."""
    return tuple(map(singular, parts_of(name)))


def words_in(names: Iterable[str]) -> frozenset[str]:
    return frozenset(word for name in names for word in singular_words(name))


@lru_cache(maxsize=4096)
def core_words(terms: tuple[str, ...]) -> frozenset[str]:
    """The words that tell this subject from others."""
    words = frozenset(map(singular, words_of(terms)))
    return words - _FILLER or words


def same_thing(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Equal but for filler, or one only narrows a subject that is already specific."""
    fewer, more = sorted((core_words(a), core_words(b)), key=len)
    if fewer == more:
        return bool(fewer)
    return len(fewer) > 1 and fewer < more and _ASPECTS.isdisjoint(more - fewer)


def is_only_filler(decision: Decision) -> bool:
    return core_words(decision.subjects + decision.leaves) <= _FILLER


def share_named(decision: Decision, words: frozenset[str]) -> float:
    """How much of its subject is among these singular words."""
    own = words_in(decision.words)
    return len(own & words) / (len(own) or 1)


def things_among(terms: tuple[str, ...]) -> tuple[str, ...]:
    """Without the properties that they have: of the redis timeout, redis."""
    return tuple(term for term in terms if not core_words((term,)) <= _ASPECTS) or terms


def is_only_aspects(decision: Decision) -> bool:
    """It speaks of a timeout, and not of whose."""
    return core_words(decision.subjects + decision.leaves) <= _ASPECTS


def names_its_thing(path: str, decision: Decision) -> bool:
    """redis-client.js is about the redis pool; pool.py is not."""
    sides = (core_words(terms) for terms in (decision.subjects, decision.leaves) if terms)
    return any(words_in(side - _ASPECTS or side) <= words_in([path]) for side in sides)
