"""The known words: the only material that a chat tag may be built from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from types import MappingProxyType

from intents.errors import AnchorsError
from intents.model import Action, words_of
from intents.vocabulary.lexicon import Kind, Term, shipped_terms
from intents.vocabulary.names import (
    MAX_CHINESE_TERM_LENGTH,
    MAX_TERM_LENGTH,
    MAX_WORDS_IN_TERM,
    common_words,
    normalise_term,
    repository_terms,
)
from intents.vocabulary.phrases import PhraseIndex
from intents.vocabulary.tokens import Token, fold, has_chinese, tokenize

__all__ = ["DEPENDENCY", "Vocabulary", "normalise_term"]

# Before a name that ends in `s`: it is a dependency's, and no plural.
DEPENDENCY = "pkg:"

_TAG_WORDS = frozenset({*Action, "freeze", "to", "from", "with"})


class Vocabulary:
    """The shipped lexicon, the team's terms and the repositories' names. Immutable."""

    def __init__(self, terms: Mapping[str, Term], index: PhraseIndex) -> None:
        self._terms = terms
        self._index = index
        self._words = _TAG_WORDS | words_of(tuple(terms))

    @classmethod
    def load(
        cls,
        team_terms: Mapping[str, Sequence[str]] = MappingProxyType({}),
        repository_names: Iterable[str] = (),
    ) -> "Vocabulary":
        """Raises AnchorsError for a bad team term. Unfit repository names are left out."""
        if not team_terms and not repository_names:
            return _shipped()
        curated = _shipped().with_terms(team_terms)
        terms, index = dict(curated._terms), curated._index.copy()
        names = set(repository_names)
        marked = {raw for raw in names if raw.startswith(DEPENDENCY)}
        for name in (raw.removeprefix(DEPENDENCY) for raw in marked):
            # It stays out of the index, since "too many requests" is not about the library.
            if (word := curated.term_for(name)) and word != name and not curated.packages(word):
                terms[name] = Term(name, Kind.REPOSITORY)
        for name in sorted({term for raw in names - marked for term in repository_terms(raw)}):
            # As one term, `redis-pool` would hide "redis" and "pool".
            if not curated._index.covers(name, common_words()):
                terms[name] = Term(name, Kind.REPOSITORY)
                index.add(name, name, replace=False)
        return cls(terms, index)

    def with_terms(self, team_terms: Mapping[str, Sequence[str]]) -> "Vocabulary":
        """A copy that also knows these terms. One already known only gains the aliases."""
        terms, index = dict(self._terms), self._index.copy()
        for raw, aliases in team_terms.items():
            name = _checked(raw)
            name = index.exactly(raw) or name
            known = terms.get(name)
            if known is None or known.kind is Kind.REPOSITORY:
                known = Term(name, Kind.TEAM)
            terms[name] = replace(known, aliases=(*known.aliases, *map(_checked, aliases)))
            for spelling in (name, raw, *aliases):
                index.add(fold(spelling), name)
        return Vocabulary(terms, index)

    def terms_in(self, text: str) -> tuple[str, ...]:
        """The terms in free text, an identifier or a path: in order, once each, no environment."""
        found = self.match(tokenize(text))
        return tuple(dict.fromkeys(t.name for t in found if t.kind is not Kind.ENVIRONMENT))

    def match(self, tokens: Sequence[Token], *, as_object: bool = False) -> list[Term]:
        """Terms and environments. In the object of a verb, "go" is the language."""
        return [self._terms[name] for name in self._index.find(tokens, ambiguous=as_object)]

    def pieces(self, tokens: Sequence[Token]) -> list[Term | str]:
        """The terms of a verb's object and the unknown words among them, in order."""
        return [self._terms[text] if known else text for text, known in self._index.pieces(tokens)]

    def own_name(self, word: str) -> Term | None:
        """The repository's term of just this spelling: `requests`, and not the word "request"."""
        term = self._terms.get(word)
        return term if term and term.kind is Kind.REPOSITORY else None

    def term_at(self, parts: Sequence[str], start: int) -> tuple[str | None, int]:
        """The longest term at `parts[start]` and how many parts it takes, or None and 0."""
        return self._index.longest_at(parts, start)

    def term_for(self, spelling: str) -> str | None:
        """The term that the whole of `spelling` names."""
        return self._index.exactly(spelling)

    def terms_starting(self, start: str) -> list[str]:
        """The shortest first, and no environment."""
        found = (t for t in self._terms.values() if t.kind is not Kind.ENVIRONMENT)
        names = sorted(term.name for term in found if term.name.startswith(start))
        return sorted(names, key=len)

    def kind(self, term: str) -> Kind | None:
        known = self._terms.get(term)
        return known.kind if known else None

    def knows(self, word: str) -> bool:
        """Whether the word can appear in a tag."""
        return word in self._words

    def is_shipped(self, term: str) -> bool:
        """Whether it is a lexicon or team term, as opposed to a repository's name."""
        return self.kind(term) not in (None, Kind.REPOSITORY)

    def spellings(self, term: str) -> frozenset[str]:
        """How the term appears in code: its name, hyphenated aliases and packages."""
        known = self._terms.get(term)
        if known is None:
            return frozenset({term})
        aliases = (alias.replace(" ", "-") for alias in known.aliases if not has_chinese(alias))
        return frozenset({term, *aliases, *known.packages, *_short_names(known.packages)})

    def packages(self, term: str) -> frozenset[str]:
        """The npm, PyPI (distribution and import) and Go module names that bring it in."""
        known = self._terms.get(term)
        return frozenset(known.packages if known else ())


@cache
def _shipped() -> Vocabulary:
    index = PhraseIndex()
    for term in shipped_terms():
        for alias in term.aliases:
            index.add(alias, term.name)
        for alias in term.ambiguous:
            index.add_ambiguous(alias, term.name)
    return Vocabulary({term.name: term for term in shipped_terms()}, index)


def _short_names(packages: Iterable[str]) -> Iterator[str]:
    """`github.com/jackc/pgx` is `pgx` in code, and `github.com/hashicorp/vault/api` is `vault`."""
    return (name.split("/")[:3][-1] for name in packages if name.startswith("github.com/"))


def _checked(raw: str) -> str:
    term = normalise_term(raw)
    if term is None:
        raise AnchorsError(
            f"{raw[: 2 * MAX_TERM_LENGTH]!r} cannot be a term: use up to {MAX_WORDS_IN_TERM} words "
            f"of letters and digits, 2 to {MAX_TERM_LENGTH} characters in all, "
            f"or 2 to {MAX_CHINESE_TERM_LENGTH} Chinese characters."
        )
    return term
