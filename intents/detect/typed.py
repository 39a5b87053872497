"""Decisions that a person types into a command, as a tag or in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from intents.attribution.mention import Mention
from intents.detect.candidates import Candidate, candidates_in
from intents.detect.detector import MAX_DECISIONS, MAX_MESSAGE
from intents.detect.ends import end_of
from intents.model import Decision
from intents.reading.prose import own_words
from intents.vocabulary.security import weakens_security
from intents.vocabulary.tags import split_tag
from intents.vocabulary.vocabulary import Vocabulary

MIN_CONFIDENCE = 0.05


@dataclass(frozen=True, slots=True, repr=False)
class Typed:
    """It holds what was typed, so nothing may keep it."""

    decision: Decision
    # As in `Meaning`.
    frozen: str = ""
    words: str = ""
    # None for a tag.
    candidate: Candidate | None = None

    def end(self, at: datetime, zone: tzinfo) -> datetime | None:
        return end_of(self.candidate, own_words(self.words), at, zone) if self.candidate else None


def parse_typed(text: str, vocabulary: Vocabulary) -> list[Decision]:
    return [each.decision for each in read_typed(text, vocabulary)]


def read_typed(
    text: str, vocabulary: Vocabulary, repositories: Sequence[Mention] = ()
) -> list[Typed]:
    """Empty if there is no verb of change. Unknown words are dropped, as they are from chat."""
    given, text = text, text[:MAX_MESSAGE].strip().strip("`\"'“”")
    shape = split_tag(text)
    if shape and shape.fits:
        decision = shape.decision(vocabulary)
        found = [Typed(decision, " ".join(shape.subjects) * decision.forbids_changes)]
    else:
        words = text if " " in text else text.replace("-", " ")
        places = [each.moved(-given.find(text)) for each in repositories]
        # The command says that this is a decision, so little more is asked of the words.
        found = [
            Typed(replace(c.decision, confidence=1.0), c.frozen, words, c)
            for c in candidates_in(words, vocabulary, places, least=MIN_CONFIDENCE)
        ]
    distinct = {(each.decision, each.frozen): each for each in found}.values()
    named = [each for each in distinct if each.decision.is_named] or found[:1]
    return [replace(each, decision=_judged(each.decision)) for each in named[:MAX_DECISIONS]]


def _judged(decision: Decision) -> Decision:
    return replace(decision, weakens_security=weakens_security(decision))
