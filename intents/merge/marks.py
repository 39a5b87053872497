"""Marks by which the decisions that may be about the same thing can be looked up, not searched."""

from collections.abc import Iterator
from itertools import combinations

from intents.match.words import core_words
from intents.model import Decision

# A longer subject is found only by its whole.
MAX_WORDS = 7


def marks_held(decision: Decision) -> set[str]:
    """It is this subject, it narrows those, and it has these keys."""
    return {*_wholes(decision, "="), *_parts(decision, "<"), *map(str, decision.keys)}


def marks_sought(decision: Decision) -> set[str]:
    """Every decision that `same_subject` would accept holds one of these."""
    wholes = (*_wholes(decision, "="), *_wholes(decision, "<"))
    return {*wholes, *_parts(decision, "="), *map(str, decision.keys)}


def _wholes(decision: Decision, sign: str) -> Iterator[str]:
    return (sign + " ".join(words) for words in _sides(decision))


def _parts(decision: Decision, sign: str) -> Iterator[str]:
    for words in (each for each in _sides(decision) if len(each) <= MAX_WORDS):
        for size in range(2, len(words)):
            yield from (sign + " ".join(part) for part in combinations(words, size))


def _sides(decision: Decision) -> list[list[str]]:
    return [sorted(core_words(terms)) for terms in (decision.subjects, decision.leaves) if terms]
