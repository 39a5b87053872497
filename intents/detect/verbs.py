"""The verbs of change in chat, and what the scorer and the interpreter are told about each."""

from collections.abc import Mapping
from functools import cache

from intents.detect.words import DATA, Word, group, role_table
from intents.model import Action
from intents.vocabulary import verbs
from intents.vocabulary.verbs import Verb

_BY_NOUN = {"removal": Action.REMOVE, "replacement": Action.REPLACE, "rollout": Action.ADD}


@cache
def english_verbs() -> Mapping[str, Verb]:
    """Every inflected verb: "turned off"."""
    listed = {**verbs.english_verbs(), **verbs.read_english_verbs(DATA / "chat_verbs_en.txt")}
    spelled = {" ".join(words): verb for words, verb in listed.items()}
    # "Rate-limited" is also written "rate limited".
    return {text.replace("-", " "): verb for text, verb in spelled.items()} | spelled


@cache
def chinese_verbs() -> Mapping[str, Verb]:
    return {**verbs.chinese_verbs(), **verbs.read_chinese_verbs(DATA / "chat_verbs_zh.txt")}


def verb_cues(verb: Verb) -> frozenset[str]:
    return _cues(verb.lemma, "loose" if verb.loose else "firm")


@cache
def _cues(lemma: str, strength: str) -> frozenset[str]:
    classes = role_table("verb_classes.txt").get(lemma, ())
    return frozenset({f"lemma:{lemma}", *(f"verb:{name}" for name in (strength, *classes))})


def change_named_by(word: Word) -> Action | None:
    """The action of a noun such as "upgrade" or "migration"."""
    if word.text not in group("change nouns"):
        return None
    return word.verb.action if word.verb else _BY_NOUN.get(word.text, Action.MIGRATE)
