"""A team's own keyword rules: `redis` + `timeout` gives `update-redis-config`."""

from collections.abc import Sequence
from dataclasses import dataclass

from intents.errors import AnchorsError
from intents.model import Decision
from intents.vocabulary.names import normalise_term
from intents.vocabulary.tags import split_tag
from intents.vocabulary.tokens import fold, parts_of, tokenize
from intents.vocabulary.vocabulary import Vocabulary

MAX_KEYWORDS = 8


@dataclass(frozen=True, slots=True)
class KeywordRule:
    """A message that holds every keyword gets the tag, whatever its grammar."""

    keywords: tuple[str, ...]
    tag: str

    def __post_init__(self) -> None:
        if not 0 < len(self.keywords) <= MAX_KEYWORDS:
            raise AnchorsError(f"The rule for {self.tag!r} needs 1 to {MAX_KEYWORDS} keywords.")
        for keyword in self.keywords:
            if normalise_term(keyword) is None:
                raise AnchorsError(
                    f"The keyword {keyword!r} of the rule for {self.tag!r} must be a short phrase "
                    "of letters, digits or Chinese characters."
                )
        shape = split_tag(self.tag)
        if shape is None or not all(map(normalise_term, self.tag_words)) or not shape.fits:
            raise AnchorsError(
                f"The rule's tag {self.tag!r} must be an action and a few words, "
                "such as update-redis-config."
            )

    @property
    def tag_words(self) -> list[str]:
        shape = split_tag(self.tag)
        return [*shape.leaves, *shape.subjects] if shape else []


class RuleBook:
    def __init__(self, rules: Sequence[KeywordRule], vocabulary: Vocabulary) -> None:
        used = {word for rule in rules for word in rule.tag_words}
        words = {word for word in used if not (vocabulary.kind(word) or vocabulary.term_for(word))}
        self.vocabulary = vocabulary.with_terms(dict.fromkeys(words, ())) if words else vocabulary
        self._rules = [
            (
                [self._spellings(keyword) for keyword in rule.keywords],
                shape.decision(self.vocabulary),
            )
            for rule in rules
            if (shape := split_tag(rule.tag))
        ]

    def decisions(self, prose: str) -> list[Decision]:
        if not self._rules:
            return []
        tokens = tokenize(prose)
        terms = {term.name for term in self.vocabulary.match(tokens)}
        spaced = _spaced(" ".join(token.cased for token in tokens))
        return [
            decision
            for keywords, decision in self._rules
            if all(term in terms or literal in spaced for term, literal in keywords)
        ]

    def _spellings(self, keyword: str) -> tuple[str | None, str]:
        return self.vocabulary.term_for(keyword), _spaced(fold(keyword))


def _spaced(text: str) -> str:
    return f" {' '.join(parts_of(text))} "
