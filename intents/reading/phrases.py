"""The known words of a span, and whether leaving out the others would say more than was said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from intents.model import Action
from intents.reading.prose import THING
from intents.vocabulary.lexicon import Kind, Term, everyday_words
from intents.vocabulary.tokens import has_chinese, tokenize
from intents.vocabulary.vocabulary import Vocabulary
from intents.vocabulary.word_lists import DATA as VOCABULARY_DATA
from intents.vocabulary.word_lists import read_sections

WHOLES = frozenset({Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY})
_DATA = Path(__file__).parent / "data"
_ALONE = re.compile(r"[\s_]*(?:the )?([a-z]+s)(?: (?:lib|library|package|dependency)| ?[库包])?\s*")
_PARTICLES = frozenset("的了把都也就还再先上里中下个数值")


@dataclass(frozen=True, slots=True, repr=False)
class Phrase:
    """Its unknown words are message text, so it must not outlive the reading."""

    # In order, without environments, numbers and words that narrow nothing.
    pieces: tuple[Term | str, ...] = ()

    @classmethod
    def of(cls, texts: Sequence[str], vocabulary: Vocabulary) -> "Phrase":
        pieces: list[Term | str] = []
        for text in texts:
            if (alone := _ALONE.fullmatch(text.lower())) and (
                name := vocabulary.own_name(alone[1])
            ):
                pieces.append(name)
                continue
            known = vocabulary.match(tokenize(text), as_object=True)
            own = vocabulary.pieces(tokenize(text))
            pieces += _without_fillers(own, known) + [THING] * text.rstrip().endswith(THING)
        return cls(tuple(pieces))

    @property
    def terms(self) -> list[Term]:
        return [piece for piece in self.pieces if isinstance(piece, Term)]

    @property
    def is_whole(self) -> bool:
        """Whether its known words are one product or service, with no part of it named."""
        return [term.kind in WHOLES for term in self.terms] == [True]

    @property
    def has_unknown_head(self) -> bool:
        """As in "the redis frobnicator"."""
        return bool(self.terms) and isinstance(self.pieces[-1], str)

    @property
    def names_more(self) -> bool:
        """Whether an unknown word in it may be the name of something."""
        unknown = (piece for piece in self.pieces if isinstance(piece, str))
        return any(word.removesuffix("s") not in everyday_words() for word in unknown)


def _without_fillers(pieces: Sequence[Term | str], known: Sequence[Term]) -> list[Term | str]:
    joined: list[Term | str] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if (
            isinstance(piece, str)
            and isinstance(last, str)
            and all(map(has_chinese, (piece, last)))
        ):
            joined[-1] = last + piece
        else:
            joined.append(piece)
    # An ambiguous Chinese term is a term only as the object of a verb.
    missed = [term for term in known if term not in joined]
    kept = [piece for piece in joined if _narrows(piece) and not _spells(piece, missed)]
    return kept + [term for term in missed if _narrows(term)]


def _spells(piece: Term | str, terms: Sequence[Term]) -> bool:
    return any(piece in term.ambiguous for term in terms)


def _narrows(piece: Term | str) -> bool:
    if isinstance(piece, Term):
        return piece.kind is not Kind.ENVIRONMENT
    if has_chinese(piece):
        # One character alone is more often a particle than a thing.
        return len(set(_chinese_fillers().sub("", piece)) - _PARTICLES) > 1
    return piece[0].isalpha() and piece not in function_words() and not re.match(r"v\d", piece)


def is_pronoun(text: str) -> bool:
    return all(token.text in listed()["pronouns"] for token in tokenize(text))


def split_off_change(text: str) -> tuple[str, Action | None]:
    """ "The postgres upgrade" is postgres, and an upgrade."""
    for action, nouns in _change_nouns().items():
        if found := nouns.search(text):
            return text[: found.start()] + text[found.end() :], action
    return text, None


@cache
def listed() -> Mapping[str, list[str]]:
    return read_sections(_DATA / "words.txt")


@cache
def function_words() -> frozenset[str]:
    everyday = read_sections(VOCABULARY_DATA / "everyday.txt")
    return frozenset(everyday["grammar"] + listed()["whole"])


@cache
def _chinese_fillers() -> re.Pattern[str]:
    return re.compile("|".join(filter(has_chinese, listed()["whole"])))


@cache
def _change_nouns() -> Mapping[Action, re.Pattern[str]]:
    nouns = {action: "|".join(listed()[action]) for action in Action if action in listed()}
    return {
        action: re.compile(rf"(?:{own})\s*$|^(?=\w+ing |[一-鿿])(?:{own})", re.IGNORECASE)
        for action, own in nouns.items()
    }
