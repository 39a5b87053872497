"""Decides which raw names may become terms."""

import re
from functools import cache

from intents.vocabulary.lexicon import everyday_words
from intents.vocabulary.tokens import fold, has_chinese, parts_of
from intents.vocabulary.verbs import english_verbs

MIN_TERM_LENGTH = 2
MAX_TERM_LENGTH = 40
MAX_CHINESE_TERM_LENGTH = 12
MAX_WORDS_IN_TERM = 4
MAX_WORD_LENGTH = 24

_ALLOWED = re.compile(r"[A-Za-z0-9\u4e00-\u9fff _./@:-]+")
_MACHINE_MADE = re.compile(
    r"""
    \d{4}                                   # a date, a serial number or part of a hash
    | \d[a-z]+\d+[a-z]+\d                   # letters and digits, shuffled
    | \b(?=[a-f]*\d)[0-9a-f]{6,}\b          # hexadecimal
    | [b-df-hj-np-tv-xz]{8}                 # nothing that could be pronounced
    | ^(?:gh[pousr]-|xox[a-z]-|[sp]k-(?:live|test)|glpat-|akia)  # access tokens
    """,
    re.VERBOSE,
)
_MODULE_HOST = re.compile(r"^[a-z0-9.-]+\.[a-z]+/(?:[^/]+/)*?([^/]+?)(?:[/.]v\d+)?$")
_ROLE_SUFFIX = re.compile(r"-(?:service|svc|api|server|worker|app|client|gateway|job|db)$")


def normalise_term(raw: str) -> str | None:
    """`SessionStore` and `session_store` give `session-store`. None if it cannot be a term."""
    folded = fold(raw).strip()
    if len(folded) > 2 * MAX_TERM_LENGTH or not _ALLOWED.fullmatch(folded):
        return None
    parts = parts_of(folded)
    if has_chinese(folded):
        term = "".join(parts)
        return term if MIN_TERM_LENGTH <= len(term) <= MAX_CHINESE_TERM_LENGTH else None
    term = "-".join(parts)
    fits = (
        MIN_TERM_LENGTH <= len(term) <= MAX_TERM_LENGTH
        and len(parts) <= MAX_WORDS_IN_TERM
        and max(map(len, parts)) <= MAX_WORD_LENGTH
    )
    return term if fits and not "".join(parts).isdigit() else None


def repository_terms(raw: str) -> list[str]:
    """What people may call a repository's name: `checkout-service` is also `checkout`."""
    if len(raw) > 4 * MAX_TERM_LENGTH:
        return []
    term = normalise_term(_MODULE_HOST.sub(r"\1", raw) if "/" in raw else raw)
    if term is None or is_machine_made(term):
        return []
    return [name for name in {term, _ROLE_SUFFIX.sub("", term)} if _is_distinctive(name)]


def is_machine_made(word: str) -> bool:
    return _MACHINE_MADE.search(word) is not None


def _is_distinctive(term: str) -> bool:
    common = common_words()
    if has_chinese(term):
        return term not in common
    return any(
        len(word) > MIN_TERM_LENGTH
        and not word.lstrip("v").isdigit()
        and word not in common
        and word.removesuffix("s") not in common
        for word in term.split("-")
    )


@cache
def common_words() -> frozenset[str]:
    """Words that make no name distinctive."""
    return everyday_words() | {words[0] for words in english_verbs()}
