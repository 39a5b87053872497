"""Reads one message on its own: what it decides and what it proposes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from intents.attribution.mention import Mention
from intents.model import Decision
from intents.reading.meaning import meanings_of
from intents.reading.prose import own_words
from intents.reading.reader import THRESHOLD, read_statements
from intents.reading.statement import Stance, Statement
from intents.reading.topics import Topic
from intents.vocabulary.tokens import fold
from intents.vocabulary.vocabulary import Vocabulary

MAX_STATEMENTS = 40
MAX_REACH = 200

_BREAK = re.compile(r"[,;!?。\n]|\.\s|\b(?:and|but|so|then)\b", re.ASCII)
_CHOICE = re.compile(r"\bor\b|还是|或者", re.ASCII | re.IGNORECASE)
_SPEAKER = re.compile(
    r"\bi(?:'ll|'ve|'m| will| have| am)?(?: just| also| already| going to)? $|我来|我去",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, repr=False)
class Candidate:
    decision: Decision
    statement: Statement
    is_proposal: bool
    # "I'll raise it", as opposed to "raise it".
    is_speakers_own: bool
    # The offsets of its clause.
    start: int
    end: int
    # As in `Meaning`: message text.
    frozen: str = ""


def candidates_in(
    text: str,
    vocabulary: Vocabulary,
    mentions: Sequence[Mention] = (),
    topics_before: Sequence[Topic] = (),
    least: float = THRESHOLD,
) -> list[Candidate]:
    """`topics_before` is what "it" may mean when the message itself has named nothing yet."""
    statements = read_statements(text, mentions, least)[:MAX_STATEMENTS]
    prose = own_words(text, mentions) if statements else ""
    found = []
    for statement in statements:
        start, end = _clause_of(statement, statements, prose)
        is_proposal = statement.stance is Stance.PROPOSED
        # "Should we raise the pool or lower the timeout?" leaves open what a yes would mean.
        if is_proposal and _CHOICE.search(prose):
            continue
        is_own = _SPEAKER.search(prose, start, statement.cue[0]) is not None
        written = fold(text) if statement.is_command else prose
        found += [
            Candidate(each.decision, statement, is_proposal, is_own, start, end, each.frozen)
            for each in meanings_of(statement, written, vocabulary, topics_before)
        ]
    return found


def _clause_of(statement: Statement, others: Sequence[Statement], prose: str) -> tuple[int, int]:
    """Its spans, and the words around them up to a pause or to another statement."""
    start, end = statement.start, statement.end
    first = max([0, start - MAX_REACH, *(other.end for other in others if other.end <= start)])
    last = min([len(prose), end + MAX_REACH, *(o.start for o in others if o.start >= end)])
    pause = _BREAK.search(prose, end, last)
    opening = max((found.end() for found in _BREAK.finditer(prose, first, start)), default=first)
    return opening, pause.start() if pause else last
