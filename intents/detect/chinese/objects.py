"""Sorts the words around a Chinese verb into what is changed, from what, to what and where."""

from collections.abc import Sequence
from itertools import takewhile

from intents.detect.clause import Clause
from intents.detect.words import Word, roles_in
from intents.model import Action

# Verbs such as 换成 and 迁到 are followed by their destination.
_DESTINATION_ENDINGS = (*"到成为至往向回在用走去入", "->")
_SET_A_VALUE = (Action.UPDATE, Action.UPGRADE, Action.DOWNGRADE, Action.KEEP, Action.REPLACE)
_CONTENT = (
    "term",
    "latin",
    "unknown",
    "pronoun",
    "social",
    "tracker",
    "transient",
    "metric",
    "unit",
    "number",
    "true",
    "false",
    "newest",
    "mechanism",
)


def fill_slots(clause: Clause, before: Sequence[Word], after: Sequence[Word]) -> None:
    left = _sort(before, "theme")
    points_on = clause.lemma.endswith(_DESTINATION_ENDINGS) and clause.action not in (
        Action.ADD,
        Action.REMOVE,
        Action.DISABLE,
    )
    right = _sort(after, "target" if points_on else "theme")
    topic, thing = left.get("theme", []), right.get("theme", [])
    clause.source = left.get("source", []) + right.get("source", [])
    clause.target = right.get("target", []) + left.get("target", [])
    clause.scope = left.get("scope", []) + right.get("scope", [])
    clause.rival = left.get("rival", []) + right.get("rival", [])
    if thing and all(word.has("number", "unit") for word in thing):
        if clause.action in _SET_A_VALUE:
            clause.target = thing
        else:
            clause.cues.add("by-amount")
        thing = []
    elif "verb:becomes" in clause.cues and topic and "latin" in roles_in(thing[-1:]):
        # "轮询改websocket" leaves out the 成.
        clause.target, thing = thing + clause.target, []
    if not clause.source and "number" in roles_in(clause.target):
        clause.source = _closing_value(topic)
    clause.theme = topic + thing
    if clause.action is Action.REPLACE and not clause.target and thing:
        _place_replacement(clause, topic, thing, left.get("using") or clause.source)
    elif clause.action is Action.REPLACE and not clause.target:
        clause.target = left.get("using", [])
    elif clause.action is Action.ADD and topic and thing:
        clause.theme, clause.scope = thing, topic + clause.scope
    elif clause.action is Action.MIGRATE and topic and not clause.target:
        clause.theme, clause.target = topic, thing or left.get("using", [])
    else:
        clause.scope += left.get("using", []) + right.get("using", [])


def _closing_value(topic: list[Word]) -> list[Word]:
    """The old value in "超时3秒改5秒"."""
    return list(takewhile(lambda word: word.has("number", "unit"), reversed(topic)))[::-1]


def _place_replacement(
    clause: Clause, topic: list[Word], thing: list[Word], means: list[Word]
) -> None:
    """B is adopted in "用 B 替换 A", "B 取代 A" and "A 换 B"."""
    if clause.lemma == "换":
        clause.theme, clause.target = topic, thing
    else:
        clause.theme, clause.source, clause.target = thing, [], means or topic


def _sort(words: Sequence[Word], slot: str) -> dict[str, list[Word]]:
    slots: dict[str, list[Word]] = {}
    for index, word in enumerate(words):
        if word.has("because", "purpose") and slots:
            break
        opened = _slot_opened(word)
        if opened == "using" and "not" in roles_in(words[index - 1 : index]):
            # "用traefik不用nginx".
            slot = "rival"
        elif opened:
            if word.has("arrow"):
                slots["source"] = [old for old in slots.get(slot, []) if old.has("number")]
            slot = opened
        elif (word.verb or word.has(*_CONTENT)) and not word.has("filler", "person"):
            slots.setdefault(slot, []).append(word)
    return slots


def _slot_opened(word: Word) -> str | None:
    for role, slot in (
        ("object", "theme"),
        ("from", "source"),
        ("to", "target"),
        ("rival", "rival"),
        ("using", "using"),
    ):
        if role in word.roles:
            return slot
    return None
