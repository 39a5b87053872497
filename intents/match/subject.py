"""Recognises a decision's terms in paths, identifiers and package names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from intents.match.words import singular_words, things_among, words_in
from intents.model import Decision
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.names import repository_terms
from intents.vocabulary.vocabulary import Vocabulary

# From the kinds that say most about where a decision belongs to those that say least.
# A term that the shipped lexicon lacks is the team's or the repository's own.
_KINDS_BY_DISTINCTION = (
    {Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY, None},
    {Kind.TECHNICAL, Kind.GENERAL},
    {Kind.QUANTITY, Kind.ENVIRONMENT},
)


@dataclass(frozen=True)
class Names:
    """Many names of files, dependencies or settings, ready to be compared with a subject."""

    whole: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()

    @classmethod
    def of(cls, names: Iterable[str]) -> "Names":
        listed = list(names)
        return cls(frozenset(name.lower() for name in listed), words_in(listed))

    def share_of(self, decision: Decision, vocabulary: Vocabulary) -> float:
        """How much of the subject is here. "Redis" places "redis timeout"; "timeout" does not."""
        things = things_among(decision.subjects + decision.leaves)
        found = [self._has(vocabulary.spellings(term)) for term in things]
        return sum(found) / len(found) if found else 0.0

    def _has(self, spellings: frozenset[str]) -> bool:
        return any(
            spelling in self.whole or frozenset() < words_in([spelling]) <= self.words
            for spelling in spellings
        )


class Subject:
    """The terms of one thing: `redis` and `pool`."""

    def __init__(self, terms: Sequence[str], vocabulary: Vocabulary) -> None:
        self.terms = terms
        tiers = (
            [t for t in terms if vocabulary.kind(t) in kinds] for kinds in _KINDS_BY_DISTINCTION
        )
        # Without these, a match is about something else: Postgres has a pool too.
        self.essential = next(filter(None, tiers))
        self._any_will_do = vocabulary.kind(self.essential[0]) in _KINDS_BY_DISTINCTION[0]
        self._packages = {term: vocabulary.packages(term) for term in terms}
        self._own_names = {term for term in terms if not vocabulary.is_shipped(term)}
        self._spellings = {
            term: {singular_words(spelling) for spelling in vocabulary.spellings(term)} - {()}
            for term in terms
        }
        self._phrases = [
            (term, f" {joint.join(words)} ")
            for term in terms
            for words in self._spellings[term]
            for joint in {" ", ""}
        ]

    def is_met_by(self, found: Collection[str]) -> bool:
        met = sum(term in found for term in self.essential)
        return met > 0 if self._any_will_do else met * 2 > len(self.essential)

    def found_in(self, name: str) -> set[str]:
        """The terms that a path or identifier holds as whole words."""
        spaced = f" {' '.join(singular_words(name))} "
        return {term for term, phrase in self._phrases if phrase in spaced}

    def imported_by(self, modules: Iterable[str]) -> set[str]:
        return {
            term
            for module in modules
            for term, packages in self._packages.items()
            if any(module == p or module.startswith((f"{p}/", f"{p}.")) for p in packages)
            or (term in self._own_names and term in terms_for_package(module))
        }

    def clues(self, term: str) -> list[str]:
        """Substrings, one of which is in any text that holds the term."""
        spellings = self._spellings[term]
        # `retry` must find `retries`.
        longest = {max(words, key=len).removesuffix("y") or "y" for words in spellings}
        own = {max(words, key=len) for words in spellings if len(words) == 1}
        # An address's longest word is `github`; its last part is among the spellings anyway.
        clues = longest - ({"github"} - own)
        return sorted(c for c in clues if not any(other in c for other in clues - {c}))


@lru_cache(maxsize=5_000)
def terms_for_package(module: str) -> frozenset[str]:
    """What chat calls a dependency that the lexicon lacks, given an import from it."""
    parts = module.split("/" if "/" in module else ".")
    roots = ("/".join(parts[:count]) for count in range(1, len(parts) + 1))
    return frozenset(term for root in roots for term in repository_terms(root))
