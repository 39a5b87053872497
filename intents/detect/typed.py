"""Decisions that a person types into a command, as a tag or in plain words."""

from dataclasses import replace

from intents.detect.candidates import candidates_in
from intents.detect.detector import MAX_DECISIONS, MAX_MESSAGE
from intents.model import Decision
from intents.vocabulary.security import weakens_security
from intents.vocabulary.tags import split_tag
from intents.vocabulary.vocabulary import Vocabulary

MIN_CONFIDENCE = 0.05


def parse_typed(text: str, vocabulary: Vocabulary) -> list[Decision]:
    """Empty if there is no verb of change. Unknown words are dropped, as they are from chat."""
    text = text[:MAX_MESSAGE].strip().strip("`\"'“”")
    shape = split_tag(text)
    if shape and shape.fits:
        found = [shape.decision(vocabulary)]
    else:
        words = text if " " in text else text.replace("-", " ")
        # The command says that this is a decision, so little more is asked of the words.
        found = [
            replace(c.decision, confidence=1.0)
            for c in candidates_in(words, vocabulary, least=MIN_CONFIDENCE)
        ]
    named = [decision for decision in dict.fromkeys(found) if decision.is_named] or found[:1]
    return [replace(d, weakens_security=weakens_security(d)) for d in named[:MAX_DECISIONS]]
