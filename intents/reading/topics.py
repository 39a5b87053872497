"""What a sentence is about, in known words, so that a later "it" can be resolved."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from intents.model import Action
from intents.reading.actions import RESIZES, VERSION_CHANGES
from intents.reading.phrases import WHOLES
from intents.vocabulary.lexicon import Kind, Term
from intents.vocabulary.names import common_words
from intents.vocabulary.tokens import tokenize
from intents.vocabulary.vocabulary import Vocabulary

MAX_TOPICS = 4
MAX_TOPIC_TERMS = 4
MAX_LOOK_BACK = 600
SENTENCES_FOR_TOPIC = 3
TAKES_AWAY = frozenset(
    {Action.REMOVE, Action.DISABLE, Action.AVOID, Action.REPLACE, Action.MIGRATE}
)

_SENTENCE_END = re.compile(r"[!?;\n。]|\.\s")
# After a name, these start what is said of it, and name no part of it.
_PREDICATE = re.compile(r"\w*(?:s|ed|ing|ly)|\w{1,2}|went|got|broke|\W.*|\d.*")


class Topic(NamedTuple):
    """The terms of one noun phrase."""

    terms: tuple[Term, ...]
    # An unknown word ends it, as in "the kafka TODO".
    is_part: bool


def last_topics(prose: str, vocabulary: Vocabulary) -> list[Topic]:
    """Those of the latest sentence that has any."""
    sentences = [each for each in _SENTENCE_END.split(prose[-MAX_LOOK_BACK:]) if each.strip()]
    for sentence in reversed(sentences[-SENTENCES_FOR_TOPIC:]):
        if topics := list(dict.fromkeys(_topics_in(sentence, vocabulary))):
            return topics[:MAX_TOPICS]
    return []


def _topics_in(sentence: str, vocabulary: Vocabulary) -> Iterator[Topic]:
    tokens = tokenize(sentence)
    sure = vocabulary.match(tokens)
    pieces = vocabulary.pieces(tokens) if sure else []
    runs = [list(run) for _, run in groupby(pieces, lambda p: p in sure or p in ("of", "的"))]
    runs.append(["."])
    for run, following in pairwise(runs):
        terms = [p for p in run if isinstance(p, Term) and p in sure]
        terms = [term for term in terms if term.kind is not Kind.ENVIRONMENT][:MAX_TOPIC_TERMS]
        if any(term.kind is not Kind.GENERAL for term in terms):
            word = following[0] if isinstance(following[0], str) else "."
            goes_on = not _PREDICATE.fullmatch(word) and word not in common_words()
            yield Topic(tuple(terms), is_part=goes_on or run[-1] == "的")


def referent(topics: Sequence[Topic], action: Action) -> tuple[Term, ...]:
    """The only topic that the action can apply to, or nothing."""
    if action in VERSION_CHANGES:
        topics = [topic for topic in topics if any(t.kind in WHOLES for t in topic.terms)]
    elif action in RESIZES and len(topics) > 1:
        topics = [topic for topic in topics if any(t.kind is Kind.QUANTITY for t in topic.terms)]
    if len(topics) != 1 or (topics[0].is_part and action in TAKES_AWAY):
        return ()
    return topics[0].terms
