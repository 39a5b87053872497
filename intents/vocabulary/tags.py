"""Reads a tag back into the decision that it names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from intents.model import Action, Decision
from intents.vocabulary.lexicon import Kind, shipped_terms
from intents.vocabulary.names import MAX_WORDS_IN_TERM
from intents.vocabulary.tokens import fold
from intents.vocabulary.vocabulary import Vocabulary

MAX_SUBJECT_WORDS = 6

# The actions that are listed before "must" are those of chat.
_ACTIONS = {str(action): action for action in list(Action)[: list(Action).index(Action.MUST)]}
_JOINTS = {Action.MIGRATE: "to", Action.REPLACE: "with"}


@dataclass(frozen=True, slots=True, repr=False)
class TagShape:
    """A tag's words by their place. They may not be known words yet."""

    action: Action
    forbids: Action | None
    leaves: Sequence[str]
    subjects: Sequence[str]
    environment: str | None

    @property
    def fits(self) -> bool:
        return 0 < max(len(self.leaves), len(self.subjects)) <= MAX_SUBJECT_WORDS

    def decision(self, vocabulary: Vocabulary) -> Decision:
        return Decision(
            self.action,
            tuple(_terms(self.subjects, vocabulary)),
            tuple(_terms(self.leaves, vocabulary)),
            self.forbids,
            self.environment,
        )


def split_tag(tag: str) -> TagShape | None:
    first, *words = fold(tag).strip().lower().split("-")
    if first == "freeze":
        first, words = Action.AVOID, [Action.UPDATE, *words]
    action = _ACTIONS.get(first)
    if action is None or not all(word.isalnum() for word in words):
        return None
    forbids = None
    if action is Action.AVOID and len(words) > 1 and words[0] in _ACTIONS:
        forbids = _ACTIONS[words.pop(0)]
    environments = {term.name for term in shipped_terms() if term.kind is Kind.ENVIRONMENT}
    environment = words.pop() if len(words) > 1 and words[-1] in environments else None
    return TagShape(action, forbids, *_sides(action, words), environment)


def _sides(action: Action, words: list[str]) -> tuple[list[str], list[str]]:
    if _JOINTS.get(action) in words[1:-1]:
        joint = words.index(_JOINTS[action], 1)
        return words[:joint], words[joint + 1 :]
    if action is Action.MIGRATE and words[:1] == ["from"]:
        return words[1:], []
    if action is Action.REPLACE and words[:1] == ["with"]:
        return [], words[1:]
    return (words, []) if action is Action.REPLACE else ([], words)


def _terms(words: Sequence[str], vocabulary: Vocabulary) -> Iterator[str]:
    """Joins the words of longer terms again. Unknown words are left out."""
    start = 0
    while start < len(words):
        for end in range(min(start + MAX_WORDS_IN_TERM, len(words)), start, -1):
            joined = "-".join(words[start:end])
            if term := joined if vocabulary.kind(joined) else vocabulary.term_for(joined):
                yield term
                break
        else:
            if vocabulary.knows(words[start]):
                yield words[start]
        start = end
