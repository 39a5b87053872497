"""Tells whether a message agrees or objects."""

import re
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from intents.vocabulary.word_lists import read_sections

# Beyond this many other words, "ok" opens a remark rather than answers a proposal.
MAX_ASIDE = {"agree": 8, "assent": 2}

_ANSWERS = frozenset({"agree", "assent", "demurs", "rejects", "opposes"})
_PAUSE = re.compile(r"[^,.!?;:\n。…—()]+")


class Reply(Enum):
    NONE = auto()
    # "ok", "好": means the message just before, if any.
    ASSENT = auto()
    # "+1", "do it", "同意".
    AGREEMENT = auto()
    OBJECTION = auto()
    QUESTION = auto()


class _Lists(NamedTuple):
    sections: dict[str, str]
    word: re.Pattern[str]


def reply_in(prose: str) -> Reply:
    kinds = _kinds(prose)
    if {"demurs", "rejects"} & set(kinds[:2]) or "opposes" in kinds or rejected_up_to(prose):
        return Reply.OBJECTION
    if "asks" in kinds:
        return Reply.QUESTION
    if not kinds or kinds[0] not in MAX_ASIDE or {"reserves", "demurs", "rejects"} & set(kinds):
        return Reply.NONE
    kind = "agree" if "agree" in kinds else "assent"
    if sum(each not in _ANSWERS for each in kinds) > MAX_ASIDE[kind]:
        return Reply.NONE
    return Reply.AGREEMENT if kind == "agree" else Reply.ASSENT


def rejected_up_to(prose: str) -> int:
    """The offset of a verdict such as "..., no way", which takes back what went before. Or 0."""
    phrases = _PAUSE.finditer(prose.replace(" - ", " — "))
    verdicts = (
        p for p in phrases if set(kinds := _kinds(p[0])) <= {"rejects", "opposes"} and kinds
    )
    return max((verdict.start() for verdict in verdicts), default=0)


def _kinds(text: str) -> list[str]:
    """The list that each word or phrase is in, without the padding."""
    sections, word = _lists()
    kinds = (sections.get(found, "other") for found in word.findall(text.lower()))
    return [kind for kind in kinds if kind != "padding"]


@cache
def _lists() -> _Lists:
    listed = read_sections(Path(__file__).with_suffix(".txt"))
    sections = {phrase: name for name, phrases in listed.items() for phrase in phrases}
    longest_first = sorted(sections, key=len, reverse=True)
    spelled = (re.escape(p) + r"(?![\w'-])" * (p.isascii() and p != "?") for p in longest_first)
    return _Lists(sections, re.compile("|".join([*spelled, r"\w[\w'.-]*\w|\w|[一-鿿]"]), re.ASCII))
