"""What a sentence is about, in known words, so that a later "it" can be resolved."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from intents.detect.meaning import MOST_SUBJECTS
from intents.detect.narrowing import TAKES_AWAY, has_unknown_head, pieces_of
from intents.detect.words import Word, terms_of
from intents.model import Action
from intents.vocabulary.lexicon import Kind, Term
from intents.vocabulary.vocabulary import Vocabulary

MOST_TOPICS = 4
SENTENCES_FOR_TOPIC = 3


class Topic(NamedTuple):
    """The terms of one noun phrase."""

    terms: tuple[Term, ...]
    # An unknown word ends it, as in "the kafka TODO".
    is_part: bool


_KINDS_BY_ACTION = {
    Action.INCREASE: (Kind.QUANTITY,),
    Action.DECREASE: (Kind.QUANTITY,),
    Action.UPGRADE: (Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY),
    Action.DOWNGRADE: (Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY),
}


def last_topics(sentences: Sequence[Sequence[Word]], vocabulary: Vocabulary) -> list[Topic]:
    """Those of the latest sentence that has any."""
    for words in reversed(sentences[-SENTENCES_FOR_TOPIC:]):
        if topics := _topics_in(words, vocabulary):
            return topics
    return []


def _topics_in(words: Sequence[Word], vocabulary: Vocabulary) -> list[Topic]:
    topics: list[Topic] = []
    for is_noun, run in groupby(words, key=lambda w: not w.roles or w.is_noun or "of" in w.roles):
        if not is_noun or not (terms := terms_of(phrase := list(run), vocabulary, as_object=False)):
            continue
        own = tuple(term for term in terms if term.kind is not Kind.ENVIRONMENT)[:MOST_SUBJECTS]
        if any(term.kind is not Kind.GENERAL for term in own) and own not in dict(topics):
            is_plain = len(phrase) == 1 and phrase[0].text.isalpha()
            is_part = not is_plain and has_unknown_head(pieces_of(phrase, vocabulary))
            topics.append(Topic(own, is_part))
    return topics[:MOST_TOPICS]


def referent(topics: Sequence[Topic], action: Action) -> tuple[Term, ...]:
    """The only topic that the action can apply to, or nothing."""
    kinds = _KINDS_BY_ACTION.get(action)
    if kinds and (len(topics) > 1 or Kind.PRODUCT in kinds):
        topics = [topic for topic in topics if any(term.kind in kinds for term in topic.terms)]
    if len(topics) != 1 or (topics[0].is_part and action in TAKES_AWAY):
        return ()
    return topics[0].terms
