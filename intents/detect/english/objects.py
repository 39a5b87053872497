"""Reads rightwards from a verb: its object, and the phrases of direction and place."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from intents.detect.words import Word
from intents.vocabulary.verbs import Form

LONGEST_PREDICATE = 24
LONGEST_LIST_ITEM = 2

_SLOT_BY_ROLE = {
    "rival": "rival",
    "from": "source",
    "to": "target",
    "with": "with",
    "scope": "scope",
    "preposition": "aside",
}
FINITE = ("be", "have", "will", "would", "could", "should", "must", "do", "cannot", "finite")
_ENDS = frozenset(FINITE).union(
    ("pause", "but", "so", "because", "condition", "wh", "until", "first", "lets", "please"),
    ("purpose", "relative", "and", "or"),
)
_AFTER_PARTICLE = _ENDS.union(_SLOT_BY_ROLE, ("time", "adverb", "filler")) - {"or"}


@dataclass(slots=True, repr=False)
class Predicate:
    slots: dict[str, list[Word]] = field(default_factory=dict)
    # "Off" in "turn tracing off".
    particle: str | None = None
    last_slot: str = "theme"
    # The index after its last word.
    end: int = 0

    def slot(self, name: str) -> list[Word]:
        return self.slots.get(name, [])

    def add(self, word: Word, slot: str) -> None:
        self.slots.setdefault(slot, []).append(word)
        self.last_slot = slot
        if word.verb and len(word.tokens) > 1:
            # In "roll the dns change back", "change back" only looks like a verb.
            self.particle = word.tokens[-1].text


def read_predicate(words: Sequence[Word], start: int, slot: str = "theme") -> Predicate:
    predicate = Predicate(end=start)
    for index in range(start, min(start + LONGEST_PREDICATE, len(words))):
        word = words[index]
        if word.roles and _ends_predicate(words, index, start):
            break
        predicate.end = index + 1
        if not word.roles:
            predicate.add(word, slot)
        elif word.text == "out of":
            predicate.particle, slot = "out", "source"
        elif _is_particle(words, index) and slot != "target":
            predicate.particle = f"{predicate.particle or ''} {word.text}".strip()
        elif word.has("time") and slot != "target" and not _is_before_noun(words, index):
            slot = "aside"
        elif opened := _slot_opened(word, slot, predicate):
            slot = opened
            if word.text == "over to":
                predicate.particle = predicate.particle or "over"
        elif not word.has("adverb", "filler") or word.has("true", "false", "higher", "lower"):
            predicate.add(word, slot)
    if not predicate.slot("source"):
        predicate.slots["source"] = _former_value(words[predicate.end : predicate.end + 5])
    return predicate


def next_object(words: Sequence[Word], previous: Predicate) -> Predicate | None:
    """The predicate that "and" brings: "drop redis and memcached", "on staging and production"."""
    if not _continues_with_noun(words, previous.end):
        return None
    predicate = read_predicate(words, previous.end + 1)
    predicate.particle = predicate.particle or previous.particle
    if predicate.last_slot == "theme" and previous.last_slot != "theme":
        if previous.last_slot != "scope":
            return None
        predicate.slots = previous.slots | {"scope": predicate.slot("theme")}
        predicate.last_slot = "scope"
    return predicate


def _former_value(words: Sequence[Word]) -> list[Word]:
    """The old value in "(was 7)", "(normally 7)" or ", up from 7"."""
    for index, word in enumerate(words[:-1]):
        if word.has("past", "from", "usual") and words[index + 1].has("number"):
            return list(words[index + 1 :])
    return []


def _continues_with_noun(words: Sequence[Word], index: int) -> bool:
    if index + 1 >= len(words) or not (words[index].has("and", "or") or words[index].text == ","):
        return False
    following = words[index + 1]
    is_noun = following.has("determiner", "identifier", "noun")
    if not is_noun and (following.verb or following.roles):
        return False
    end = read_predicate(words, index + 1).end
    if words[index].text == ",":
        # Only inside a list: "redis, memcached and kafka".
        is_listed = any(word.has("and") for word in words[end : end + LONGEST_LIST_ITEM + 2])
        return is_listed and end - index <= LONGEST_LIST_ITEM + 1
    is_subject = end < len(words) and words[end].has(*FINITE)
    has_verb = any(_is_inflected(word) for word in words[index + 1 : end])
    has_object = any(word.has("determiner", "pronoun") for word in words[index + 2 : index + 3])
    return not (is_subject or has_verb or has_object)


def _is_inflected(word: Word) -> bool:
    return (word.text.endswith("ed") and not word.has("noun")) or bool(
        word.verb and Form.THIRD_PERSON in word.verb.forms
    )


def _slot_opened(word: Word, slot: str, predicate: Predicate) -> str | None:
    if word.roles.isdisjoint(_SLOT_BY_ROLE):
        return None
    # "4G of memory" and "some of the config" are one object.
    if word.text == "of" and (slot != "theme" or _ends_in_amount(predicate.slot(slot))):
        return slot
    opened = next((name for role, name in _SLOT_BY_ROLE.items() if role in word.roles), None)
    if word.has("arrow") and "source" not in predicate.slots:
        # "Pool 20 -> 50": the old value was read as part of the object.
        predicate.slots["source"] = [w for w in predicate.slot(slot) if w.has("number")]
    return "aside" if opened in ("source", "target") and predicate.slot(opened) else opened


def _ends_in_amount(words: Sequence[Word]) -> bool:
    return any(word.has("number", "unit", "determiner", "vague") for word in words[-1:])


def _ends_predicate(words: Sequence[Word], index: int, start: int) -> bool:
    word = words[index]
    following = words[index + 1] if index + 1 < len(words) else None
    if (word.has("pronoun") and index == start) or word.text in ("up", "down"):
        return False
    if word.has("finite") and words[index - 1].text in ("the", "a"):
        return False
    if (word.has("third", "second") and index > start) or (
        word.text == "that" and following and following.verb
    ):
        return True
    if word.text == "and" and following and following.text in ("onto", "into", "over to"):
        return False
    if word.text == ":" and following:
        # Unless it is a time of day.
        return not (following.has("number") and words[index - 1].has("number"))
    if word.text == "," and following:
        return not following.has("rival", "not") or following.has(*FINITE)
    if word.has("to") and following and not word.has("arrow"):
        # "To save memory" is a purpose, "to memory" a destination.
        is_verb = following.verb and Form.BASE in following.verb.forms
        return following.has("act") or bool(is_verb and not following.has("destination"))
    return not _ENDS.isdisjoint(word.roles)


def _is_particle(words: Sequence[Word], index: int) -> bool:
    if not words[index].has("particle"):
        return False
    # "Switch them off over christmas" switches nothing over.
    opens = ("scope", "from", "rival") if words[index - 1].text == "off" else ("scope", "from")
    return not words[index].has(*opens) or not _is_before_noun(words, index)


def _is_before_noun(words: Sequence[Word], index: int) -> bool:
    if index + 1 >= len(words):
        return False
    following = words[index + 1]
    return following.has("determiner") or _AFTER_PARTICLE.isdisjoint(following.roles)
