"""What a pull request's title, description and review comments decide."""

from itertools import chain

from intents.history.extract.constraints import constraints
from intents.history.extract.prose import own_sentences
from intents.history.extract.statements import body_decisions, distinct, is_revert, title_decisions
from intents.model import Decision
from intents.vocabulary.vocabulary import Vocabulary

MIN_DESCRIPTION = 20


def pull_request_decisions(
    title: str, description: str | None, vocabulary: Vocabulary
) -> list[Decision]:
    """The title's main decision, then the lesser ones of the title and the description."""
    main = title_decisions(title, vocabulary)
    if is_revert(title):
        return distinct(main)
    return distinct(chain(main, body_decisions(own_sentences(description or ""), vocabulary)))


def is_thin(description: str | None) -> bool:
    """Whether the author wrote too little, beyond the template, to say what changed."""
    return len(" ".join(own_sentences(description or ""))) < MIN_DESCRIPTION


def review_decisions(comment: str, vocabulary: Vocabulary) -> list[Decision]:
    """What a reviewer demands or rules out. Praise, questions and nits give nothing."""
    return distinct(constraints(own_sentences(comment, templated=False), vocabulary))
