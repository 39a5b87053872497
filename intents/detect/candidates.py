"""Reads one message on its own: what it decides and what it proposes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from intents.attribution.mention import Mention
from intents.model import Decision
from intents.reading.actions import SWAPS
from intents.reading.meaning import Meaning, meanings_of
from intents.reading.prose import own_words
from intents.reading.reader import THRESHOLD, read_statements
from intents.reading.statement import Role, Stance, Statement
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
        meanings = meanings_of(statement, written, vocabulary, topics_before)
        if (placeless := _without_places(written, statement, mentions)) != written:
            meanings = _if_still_named(
                meanings_of(statement, placeless, vocabulary, topics_before), meanings
            )
        found += [
            Candidate(each.decision, statement, is_proposal, is_own, start, end, each.frozen)
            for each in meanings
        ]
    return found


def _without_places(text: str, statement: Statement, mentions: Sequence[Mention]) -> str:
    """Blanks the repositories that only say where. What a move leaves or adopts is no place."""
    sides = (Role.LEFT, Role.ADOPTED) if statement.action in SWAPS else ()
    starts = {s.role: s.start for s in reversed(statement.spans) if s.role in sides}.values()
    for each in mentions:
        if each.place_end and not any(0 <= each.start - at <= len("the ") for at in starts):
            text = text[: each.start].ljust(each.place_end) + text[each.place_end :]
    return text


def _if_still_named(placeless: list[Meaning], whole: list[Meaning]) -> list[Meaning]:
    """The repository itself may be what is frozen or removed."""
    is_named = bool(placeless) and all(each.decision.is_named for each in placeless)
    return placeless if is_named and not any(each.frozen for each in whole) else whole


def _clause_of(statement: Statement, others: Sequence[Statement], prose: str) -> tuple[int, int]:
    """Its spans, and the words around them up to a pause or to another statement."""
    start, end = statement.start, statement.end
    first = max([0, start - MAX_REACH, *(other.end for other in others if other.end <= start)])
    last = min([len(prose), end + MAX_REACH, *(o.start for o in others if o.start >= end)])
    pause = _BREAK.search(prose, end, last)
    opening = max((found.end() for found in _BREAK.finditer(prose, first, start)), default=first)
    return opening, pause.start() if pause else last
