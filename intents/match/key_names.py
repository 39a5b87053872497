"""What to call a key in a tag."""

import re
from collections.abc import Sequence

from intents.keys import Entry
from intents.match.key_index import own_name, short_package
from intents.match.stems import environments_in, name_stems, stem, word_class
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.names import is_machine_made
from intents.vocabulary.tokens import parts_of
from intents.vocabulary.vocabulary import Vocabulary

MAX_WORDS = 6
MAX_WORD_LENGTH = 24

_SWITCH_WORDS = frozenset({"enable", "enabled", "use", "is"})
_NAMELESS = frozenset({"default", "value", "tag", "version", "image", "ref", "rev", "uses"})
_PLAIN_FILES = re.compile(
    r"(?i)values|config|settings|main|all|vars|variables|defaults|application|index|base|common"
    r"|app|docker-compose|compose|deployment|terraform|env|dockerfile|conf"
)


def is_negative(entry: Entry) -> bool:
    """Whether true turns its thing off."""
    words = parts_of(entry.key.rpartition(".")[2])
    return not word_class("negation").isdisjoint(map(stem, words))


def environment_of(path: str, entry: Entry) -> str | None:
    """The one that its file, its profile or its sections are for."""
    named = environments_in(name_stems(f"{path} {entry.owner} {entry.key * (not entry.package)}"))
    return named.pop() if len(named) == 1 else None


def key_terms(
    path: str, entry: Entry, vocabulary: Vocabulary, holders: Sequence[str] | None = None
) -> tuple[str, ...]:
    """Its package, or its own name after the thing that has it: redis, pool, size.

    `holders` are terms for that thing, if the caller has better ones than the key's section.
    """
    if entry.package:
        return _terms([short_package(entry)], vocabulary)
    named = own_name(entry)
    own = _terms(named, vocabulary)
    names_its_thing = any(vocabulary.kind(term) is Kind.PRODUCT for term in own)
    if holders is None and not names_its_thing:
        holders = _terms(_holder(path, entry, len(named)), vocabulary)
    room = MAX_WORDS - sum(term.count("-") + 1 for term in own)
    fitting = [term for term in holders or () if term not in own and term.count("-") < room]
    return (*fitting[: min(2, max(room - 1, 1))], *own)


def _holder(path: str, entry: Entry, own_parts: int) -> list[str]:
    """The nearest sections that are not mere layout, or else the file's own name."""
    outer = entry.key.split(".")[:-own_parts]
    telling = [part for part in outer if stem(part.lower()) not in word_class("layout")]
    if telling or entry.owner or len(parts_of(entry.key)) > 1:
        return telling[-2:] or [entry.owner]
    name = path.rpartition("/")[2].partition(".")[0]
    return [] if _PLAIN_FILES.fullmatch(name) else [name]


def _terms(names: Sequence[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    words = [word for name in names for word in _words(name, vocabulary)][-MAX_WORDS:]
    words = [word for word in words if word not in _NAMELESS] or words
    terms, start = [], 0
    while start < len(words):
        term, length = vocabulary.term_at(words, start)
        if vocabulary.kind(term or "") is not Kind.ENVIRONMENT:
            terms.append(term or words[start])
        start += length or 1
    return tuple(dict.fromkeys(terms))


def _words(name: str, vocabulary: Vocabulary) -> list[str]:
    if name.isalnum() and vocabulary.term_at([name.lower()], 0)[0]:
        return [name.lower()]
    return [
        word
        for word in parts_of(name)
        if 1 < len(word) <= MAX_WORD_LENGTH
        and not (word.isdigit() or is_machine_made(word) or word in _SWITCH_WORDS)
        and stem(word) not in word_class("negation")
    ]
