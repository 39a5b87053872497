"""Turns a phrase into the few safe words that a tag may hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from intents.history.extract.tables import chinese_words, english_verbs, grammar
from intents.history.extract.words import Word
from intents.model import Action, Decision
from intents.vocabulary.glossary import glossary
from intents.vocabulary.lexicon import Kind
from intents.vocabulary.security import weakens_security
from intents.vocabulary.tokens import has_chinese, parts_of
from intents.vocabulary.vocabulary import Vocabulary

MAX_WORDS = 6
MAX_WORDS_IN_AN_END = 3
MAX_CHARACTERS = 54
MAX_WORD = 20
MAX_ACRONYM = 4
MAX_CHINESE_NAME = 6

_FILE_SUFFIX = re.compile(
    r"\.(?:md|rst|txt|ya?ml|json|toml|xml|ini|cfg|lock|html?|css|sh|sql|tf|vue|[cm]?[jt]sx?|py|go"
    r"|rb|rs|java|kt|php|[ch]|cpp|cs|properties)$"
)
_VERSION_SUFFIX = re.compile(r"[-/@]v?\d[\d.x]*$")
_NOT_A_NAME = re.compile(
    r"""
    ^(?:gh[pousr]_|github_pat_|xox[a-z]-|xapp-|[spr]k[-_]|glpat-|akia|asia|aiza|eyj|ltai|hf_)
    | (?:\d[^\da-z]*+[a-z]\D*+){2}\d | \d{3}  # shuffled letters and digits, or a serial number
    | [b-df-hj-np-tv-xz]{8}                # nothing that could be pronounced
    | \.(?:com|org|net|io|cn|dev|internal|local|corp)$
    """,
    re.VERBOSE,
)
_PLAIN_WORD = re.compile(rf"[a-z]{{2,{MAX_WORD}}}")
# urllib3, log4j.
_PACKAGE_WORD = re.compile(rf"[a-z]{{1,{MAX_WORD}}}\d{{1,2}}[a-z]{{0,8}}")
_NAMES = (Kind.PRODUCT, Kind.TEAM, Kind.REPOSITORY)


def terms_of(
    words: Sequence[Word], vocabulary: Vocabulary, *, packages: bool = False, wary: bool = False
) -> list[str]:
    """A phrase's canonical terms and other plain words, in order, once each.

    Names of `packages` may hold a digit. When `wary`, as after "password", only known words pass.
    """
    parts, trusted = _parts(words, vocabulary, packages)
    terms: list[str] = []
    start, after_credential = 0, False
    while start < len(parts):
        term, length = vocabulary.term_at(parts, start)
        part = parts[start]
        known = part in _translations() or part in english_verbs()
        if term is None and (known or (trusted[start] and not (wary or after_credential))):
            term = part if _is_plain(part, packages) else None
        if term:
            terms.append(term)
            after_credential = term in grammar()["credential"]
        start += length or 1
    return list(dict.fromkeys(terms))


def untranslated_name(words: Sequence[Word]) -> list[str]:
    """For a phrase with no English in it: its first run of unknown Chinese, if that is short."""
    unknown = (
        w.text if has_chinese(w.text) and w.text not in chinese_words() else " " for w in words
    )
    runs = "".join(unknown).split()
    return [run for run in runs if 1 < len(run) <= MAX_CHINESE_NAME][:1]


def is_unspeakable(word: Word, vocabulary: Vocabulary) -> bool:
    """Whether it names something, but looks too much like a secret or a serial number for a tag."""
    is_word = word.text[0].isalpha() and word.text.isascii() and not _is_filler(word.text)
    is_version = _VERSION_SUFFIX.fullmatch(f"-{word.text}") is not None
    return is_word and not is_version and not terms_of([word], vocabulary)


def is_file_name(word: Word) -> bool:
    return _FILE_SUFFIX.search(word.text) is not None


def is_technical(term: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.kind(term) not in (None, Kind.GENERAL)


def is_quantity(term: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.kind(term) is Kind.QUANTITY or term in grammar()["measure"]


def is_name(term: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.kind(term) in _NAMES


def decide(
    action: Action,
    terms: Sequence[str],
    vocabulary: Vocabulary,
    *,
    leaves: Sequence[str] = (),
    forbids: Action | None = None,
    confidence: float = 1.0,
) -> Decision:
    """The one place where git's words become a decision, and so where a tag's limits hold."""
    places = {t for t in (*terms, *leaves) if vocabulary.kind(t) is Kind.ENVIRONMENT}
    adopted, left = ([t for t in side if t not in places] for side in (terms, leaves))
    room = MAX_WORDS_IN_AN_END if adopted and left else MAX_WORDS
    # Judged before anything is cut or joined, so that padding cannot hide a safeguard.
    whole = Decision(action, tuple(adopted), tuple(left), forbids, confidence=confidence)
    return replace(
        whole,
        subjects=_joined(_fitted(adopted, room, vocabulary), vocabulary),
        leaves=_joined(_fitted(left, room, vocabulary), vocabulary),
        environment=places.pop() if len(places) == 1 else None,
        weakens_security=weakens_security(whole),
    )


def _parts(
    words: Sequence[Word], vocabulary: Vocabulary, packages: bool
) -> tuple[list[str], list[bool]]:
    """The single words, and for each whether it came from something that looks like a name."""
    pairs = [pair for word in words for pair in _parts_of_word(word, vocabulary, packages)]
    return [part for part, _ in pairs], [trusted for _, trusted in pairs]


def _parts_of_word(
    word: Word, vocabulary: Vocabulary, packages: bool
) -> Iterator[tuple[str, bool]]:
    if word.term:
        yield from ((part, True) for part in parts_of(word.term))
    elif word.text.isascii() and vocabulary.term_at([word.text], 0)[0]:
        yield word.text, True
    elif word.text.isascii() and not _is_filler(word.text):
        path = _VERSION_SUFFIX.sub("", _FILE_SUFFIX.sub("", word.cased.removesuffix("'s")))
        # "read/write" is two words; a path or a module is known by its end.
        is_path = packages or "." in word.text or path.count("/") > 1
        name = path.rpartition("/")[2] if is_path else path
        # "IoT" is one word.
        parts = parts_of(name.lower() if len(name) <= MAX_ACRONYM else name)
        # Random capitals cut a key into crumbs.
        crumbs = sum(len(part) <= 2 for part in parts) > 2
        key_like = len(word.text) > MAX_WORD and re.search(r"[A-Z]\d|\d[A-Z]", word.cased)
        trusted = not (crumbs or key_like or "'" in name or _NOT_A_NAME.search(name.lower()))
        yield from ((part, trusted) for part in parts)


def _is_filler(text: str) -> bool:
    return text in grammar()["filler"] or text in grammar()["aside"]


def _is_plain(part: str, packages: bool) -> bool:
    if part in grammar()["filler"] and part not in _translations():
        return False
    shape = _PLAIN_WORD.fullmatch(part) or (packages and _PACKAGE_WORD.fullmatch(part))
    return bool(shape) or part in _translations()


def _fitted(terms: Sequence[str], room: int, vocabulary: Vocabulary) -> list[str]:
    """As many terms as fit, the most telling first, in their own order."""
    kept: list[str] = []
    for term in sorted(dict.fromkeys(terms), key=lambda t: _rank(t, vocabulary)):
        tag = "-".join([*kept, term])
        if not kept or (tag.count("-") < room and len(tag) <= MAX_CHARACTERS * room // MAX_WORDS):
            kept.append(term)
    return sorted(kept, key=terms.index)


def _rank(term: str, vocabulary: Vocabulary) -> tuple[bool, bool]:
    return not is_technical(term, vocabulary), term in grammar()["light"]


def _joined(terms: Sequence[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    """An ordinary word joins the term before it (`auth-flow`), unless that is a name."""
    subjects: list[str] = []
    for term in terms:
        if (
            subjects
            and not is_technical(term, vocabulary)
            and not is_name(subjects[-1], vocabulary)
        ):
            subjects[-1] += f"-{term}"
        else:
            subjects.append(term)
    return tuple(subjects)


@cache
def _translations() -> frozenset[str]:
    return frozenset(word for term in glossary().values() for word in term.split("-"))
