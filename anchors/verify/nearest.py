"""Which real name a wrong one most likely stands for."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from heapq import nlargest

from anchors.languages.registry import without_ending
from intents.vocabulary.tokens import parts_of

MAX_SUGGESTIONS = 3
_MISTYPED = 0.88
# Words that a model, or a person, puts for one another.
_ALIKE = (
    "verify validate check ensure assert authenticate",
    "get fetch load read find lookup retrieve query",
    "create make new build add insert",
    "delete remove drop destroy revoke clear",
    "update set save store write put",
    "token session credentials jwt",
    "config configuration settings options",
    "size max limit count",
    "send post publish emit",
    "parse decode",
    "start begin open connect init",
    "stop end close disconnect",
)
_SENSES = {word: group for group in _ALIKE for word in group.split()}


def nearest(name: str, known: Collection[str]) -> list[str]:
    """The best first."""
    wanted = _last_part(name)
    fit = [each for each in known if each != name and not re.search(r"^__|\s", each)]
    return nlargest(
        MAX_SUGGESTIONS,
        sorted(fit),
        key=lambda each: (
            likeness(wanted, _last_part(each)) + likeness(name, each) * ("/" in each) / 2
        ),
    )


def likeness(name: str, other: str) -> float:
    """From 0 to 2: in letters, and in sense."""
    ours, theirs = _senses(name), _senses(other)
    shared = len(ours & theirs) / max(len(ours | theirs), 1)
    return SequenceMatcher(None, name.lower(), other.lower()).ratio() + shared


def _senses(name: str) -> set[str]:
    return {_SENSES.get(word, word) for word in parts_of(name)}


def _last_part(name: str) -> str:
    return without_ending(name).rpartition("/")[2]


def is_slip(name: str, other: str) -> bool:
    """Whether one looks like the other mistyped or misremembered, rather than like a new name."""
    if re.sub(r"\d", "", name) == re.sub(r"\d", "", other):
        return False
    is_mistyped = SequenceMatcher(None, name, other).ratio() >= _MISTYPED
    return is_mistyped or _senses(name) == _senses(other)
