"""The forms in which a message's words and a key's words meet: `caching` is `cache`."""

import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

from intents.match.words import singular
from intents.vocabulary.lexicon import Kind, shipped_terms
from intents.vocabulary.tokens import fold, has_chinese, parts_of
from intents.vocabulary.word_lists import entries, read_lines

_ENDING = re.compile(r"(?<=...)(?:ing|ed)$|(?<=....[st])ion$")
_CHINESE_RUN = re.compile("[\u4e00-\u9fff]+")
_NUMBERED = re.compile(r"([a-z]{3,})\d+")
_WORD_LIST = Path(__file__).with_name("setting_words.txt")


def stem(word: str) -> str:
    """Only ever compared with its own results. Not cached, since a message's words pass here."""
    root = _ENDING.sub("", singular(word))
    if len(root) > 3 and (root[-1] == "e" or root[-1] == root[-2]):
        root = root[:-1]
    return root


@lru_cache(maxsize=20_000)
def name_stems(name: str) -> tuple[str, ...]:
    """Of an identifier. `urllib3` is also `urllib`."""
    parts = [part for part in parts_of(name) if part.isascii() and not part.isdigit()]
    bare = [found[1] for found in map(_NUMBERED.fullmatch, parts) if found]
    return tuple(dict.fromkeys(sys.intern(stem(part)) for part in (*parts, *bare)))


def prose_stems(prose: str) -> tuple[str, ...]:
    """Of a comment or a value. Chinese has no spaces, so each pair of characters is a word."""
    english = (stem(part) for part in parts_of(prose) if len(part) > 1 and not part.isdigit())
    found = [*english, *chinese_pairs(fold(prose))]
    return tuple(sys.intern(w) for w in dict.fromkeys(found) if w not in word_class("noise"))


def chinese_pairs(folded: str) -> list[str]:
    runs = _CHINESE_RUN.findall(folded)
    return [run[at : at + 2] for run in runs for at in range(len(run) - 1)]


@cache
def word_class(name: str) -> frozenset[str]:
    lines = (line for section, line in read_lines(_WORD_LIST) if section == name)
    return frozenset(stem(word) for line in lines for word in entries(line))


@cache
def related_words() -> Mapping[str, tuple[str, ...]]:
    """By a stem or a Chinese word, the stems that a key may use for it. The usual one is first."""
    related: dict[str, tuple[str, ...]] = {}
    for section, line in read_lines(_WORD_LIST):
        if section == "related":
            said, _, written = line.partition(">")
            stems = tuple(stem(word) for word in entries(written or said) if word.isascii())
            for word in entries(said):
                key = word if has_chinese(word) else stem(word)
                related[key] = tuple(dict.fromkeys((*related.get(key, ()), *stems)))
    return related


def environments_in(stems: Iterable[str]) -> set[str]:
    names = _environment_names()
    return {names[word] for word in stems if word in names}


def environment_stems(environment: str) -> list[str]:
    return [word for word, name in _environment_names().items() if name == environment]


@cache
def _environment_names() -> Mapping[str, str]:
    terms = (term for term in shipped_terms() if term.kind is Kind.ENVIRONMENT)
    return {stem(each): term.name for term in terms for each in (*term.aliases, *term.ambiguous)}
