"""Cuts prose into the runs of tokens that the model reads, in training and in use alike."""

import re
from collections.abc import Iterator
from itertools import islice

from intents.reading.prose import PERSON, PLACE, THING
from intents.reading.tokenizer import Piece, Tokenizer

# With its opening token.
MAX_WINDOW = 64
# The pretrained model has never seen a line break or a private-use character.
_STAND_INS = str.maketrans({"\n": ";", THING: "§", PERSON: "@", PLACE: "~"})
_EMPTY_LINES = re.compile(r"(?:^|(?<=;))[\s;]+")


def windows(prose: str, tokenizer: Tokenizer) -> Iterator[list[Piece]]:
    """As many whole sentences as fit in each. The opening token is left to the caller."""
    text = prose.rstrip().translate(_STAND_INS)
    pieces = tokenizer.pieces(_EMPTY_LINES.sub(lambda found: " " * len(found[0]), text))
    waiting: list[Piece] = []
    while waiting := [*waiting, *islice(pieces, MAX_WINDOW - len(waiting))]:
        length = len(waiting) if len(waiting) < MAX_WINDOW else _last_break(waiting[:-1], text)
        yield waiting[:length]
        waiting = waiting[length:]


def _last_break(window: list[Piece], text: str) -> int:
    for marks in ((". ", ".;", "!", "?", ";", "。"), (",", ":")):
        for length in range(len(window), MAX_WINDOW // 4, -1):
            if text.startswith(marks, window[length - 1].end - 1):
                return length
    return len(window)
