"""Gives each clause the branches, tickets and repositories that it names."""

import re
from collections.abc import Sequence

from intents.attribution.mention import Mention
from intents.vocabulary.tokens import fold

MAX_JOINT = 24

_JOINT = re.compile(
    r"(?:[\s`,/&+、]|and|or|on|in|to|also|the|branch|分支|或者?|和|与|跟|以?及|还有)*"
)


def mentions_of(
    start: int, end: int, mentions: Sequence[Mention], text: str
) -> tuple[Mention, ...]:
    """Those inside the span and those listed with them ("feat/a or feat/b"), or else all."""
    own: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: each.start):
        if start <= mention.start < end or (own and _is_joint(text[own[-1].end : mention.start])):
            own.append(mention)
    return tuple(own or mentions)


def _is_joint(between: str) -> bool:
    return len(between) <= MAX_JOINT and _JOINT.fullmatch(fold(between).lower()) is not None
