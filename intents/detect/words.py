"""A word with the grammatical roles that the word lists give it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from intents.detect.prose import PERSON, PLACE, THING
from intents.vocabulary.lexicon import Term
from intents.vocabulary.tokens import Token
from intents.vocabulary.verbs import Verb
from intents.vocabulary.vocabulary import Vocabulary
from intents.vocabulary.word_lists import read_sections

DATA = Path(__file__).parent / "data"

Roles = frozenset[str]
NO_ROLES: Roles = frozenset()

_MARKS = {
    mark: frozenset(roles.split())
    for marks, roles in [
        ((",", "—", "-", "(", ")", "[", "]", "|", "~"), "pause"),
        ((":",), "pause colon"),
        ((".", "!", ";", "\n", "。", "…"), "pause stop"),
        (("?",), "pause stop question"),
        (("->", "=>", "→", "="), "to arrow"),
        (("&", "+", "、"), "and"),
        (("#",), "tracker"),
        ((THING,), "opaque"),
        ((PLACE,), "place"),
        ((PERSON,), "person"),
    ]
    for mark in marks
}
_NUMBER = re.compile(r"v?\d[\d.]*(?:x|%|[a-z]{1,7}|\.x)?(?:/[a-z]+)?|v?\d+\.\d[\w.-]*")
_TICKET = re.compile(r"[a-z]{2,10}-\d{3,6}")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]|[a-z]{2}[./][a-z]|[A-Z]{2}|[a-zA-Z]\d")


@dataclass(slots=True, repr=False)
class Word:
    """A word, or a listed phrase such as "going to". One without a role is a noun, as a rule."""

    text: str
    tokens: Sequence[Token]
    roles: Roles = NO_ROLES
    verb: Verb | None = None

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    @property
    def is_noun(self) -> bool:
        roles = self.roles
        return not roles or "noun" in roles or "term" in roles or roles <= group("noun roles")


def roles_by_shape(token: Token) -> Roles:
    """The roles of a token that no list names."""
    if token.text.isalpha() and token.cased[1:].islower():
        return NO_ROLES
    if token.text in _MARKS:
        return _MARKS[token.text]
    if _NUMBER.fullmatch(token.text) and token.text != "2fa":
        return frozenset({"number"})
    if _TICKET.fullmatch(token.text):
        return frozenset({"tracker"})
    if _IDENTIFIER.search(token.cased):
        return frozenset({"identifier"})
    if not token.text[0].isalnum():
        return frozenset({"filler", "symbol"})
    return NO_ROLES


def roles_in(words: Iterable[Word]) -> Roles:
    return NO_ROLES.union(*[word.roles for word in words if word.roles])


def role_cues(place: str, roles: Roles, listed_as: str = "") -> list[str]:
    """Those of the roles that are evidence in this place, named as features."""
    return [f"{place}:{role}" for role in roles & group(listed_as or place)]


def terms_of(words: Iterable[Word], vocabulary: Vocabulary, *, as_object: bool) -> list[Term]:
    tokens = [token for word in words for token in word.tokens]
    return vocabulary.match(tokens, as_object=as_object) if tokens else []


@cache
def group(name: str) -> frozenset[str]:
    """A named set of roles or terms."""
    return frozenset(read_sections(DATA / "groups.txt")[name])


@cache
def role_table(file_name: str) -> Mapping[str, Roles]:
    """Each listed phrase, with the roles named by all the sections that it stands in."""
    table: dict[str, Roles] = {}
    for section, phrases in read_sections(DATA / file_name).items():
        for phrase in phrases:
            table[phrase] = table.get(phrase, NO_ROLES).union(section.split())
    return table
