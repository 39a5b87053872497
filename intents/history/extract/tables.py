"""The word lists for reading git's text, laid over those that chat uses."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from intents.model import Action
from intents.vocabulary import verbs
from intents.vocabulary.glossary import glossary
from intents.vocabulary.tokens import has_chinese
from intents.vocabulary.verbs import Verb
from intents.vocabulary.word_lists import read_sections

DATA = Path(__file__).parent / "data"
MAX_PHRASE = 4


@cache
def grammar() -> Mapping[str, frozenset[str]]:
    return {name: frozenset(words) for name, words in read_sections(DATA / "grammar.txt").items()}


def phrase_end(group: str, texts: Sequence[str], start: int) -> int | None:
    """The index after the group's longest phrase that starts at `texts[start]`."""
    for end in range(min(start + MAX_PHRASE, len(texts)), start, -1):
        if " ".join(texts[start:end]) in grammar()[group]:
            return end
    return None


def find_phrase(group: str, texts: Sequence[str]) -> tuple[int, int] | None:
    """Where the first of the group's phrases starts and ends."""
    spans = ((start, phrase_end(group, texts, start)) for start in range(len(texts)))
    return next(((start, end) for start, end in spans if end), None)


@cache
def prefixes() -> Mapping[str, frozenset[str]]:
    return {name: frozenset(words) for name, words in read_sections(DATA / "prefixes.txt").items()}


def declared_action(prefix: str) -> Action | None:
    names = (name for name, words in prefixes().items() if prefix in words and name != "silent")
    return next(map(Action, names), None)


@cache
def english_verbs() -> Mapping[str, Verb]:
    """Every inflected verb, by its words joined with spaces."""
    found = {" ".join(words): verb for words, verb in verbs.english_verbs().items()}
    for lemma, action, loose in _listed("verbs_en.txt"):
        head, *rest = lemma.split()
        for spelling, forms in verbs.inflections(head).items():
            found[" ".join([spelling, *rest])] = Verb(lemma, action, loose, forms)
    return found


@cache
def chinese_verbs() -> Mapping[str, Verb]:
    # Chat's verbs of one character are found inside too many of a commit's nouns.
    shared = {
        lemma: verb
        for lemma, verb in verbs.chinese_verbs().items()
        if (len(lemma) > 1 or lemma in "用加删改") and lemma not in glossary()
    }
    own = {lemma: Verb(lemma, action, loose) for lemma, action, loose in _listed("verbs_zh.txt")}
    firm = {
        lemma: verb
        for lemma, verb in verbs.chinese_verbs().items()
        if not verb.loose and lemma != "导入"
    }
    return shared | firm | own


@cache
def chinese_words() -> frozenset[str]:
    """Everything that a run of Chinese can be cut into, besides the vocabulary's terms."""
    small = (word for words in grammar().values() for word in words if has_chinese(word))
    return frozenset({*glossary(), *chinese_verbs(), *small})


def _listed(file_name: str) -> Iterator[tuple[str, Action, bool]]:
    for section, lemmas in read_sections(DATA / file_name).items():
        action, *loose = section.split()
        yield from ((lemma, Action(action), bool(loose)) for lemma in lemmas)
