"""Reads the statements in a text: by the model, and by rules where those are exact."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import islice
from types import MappingProxyType
from typing import TYPE_CHECKING

from intents.attribution.mention import Mention
from intents.reading.commands import pasted_commands
from intents.reading.disclaimers import without_disclaimed
from intents.reading.prose import own_words
from intents.reading.statement import Stance, Statement
from intents.reading.windows import windows

if TYPE_CHECKING:
    from intents.reading.model import Model

THRESHOLD = 0.5
# About 6,000 characters of English prose, or 3,000 of Chinese. Code, quotes and logs do not count.
MAX_WINDOWS = 32

_JOINT = re.compile(r"[,;/&!?。、\n或和并再]|\.\s|\b(?:and|or|then|but)\b|然后", re.ASCII)

# What the model found, by prose. It holds message text.
Reading = Mapping[str, list[Statement]]
_read_ahead: ContextVar[Reading] = ContextVar("read_ahead", default=MappingProxyType({}))


def read_statements(
    text: str, mentions: Sequence[Mention] = (), least: float = THRESHOLD
) -> list[Statement]:
    """In the order of the text, those with at least this confidence."""
    prose = own_words(text, mentions)
    found = _read_ahead.get().get(prose) if least == THRESHOLD else None
    if found is None:
        (found,) = _by_model([prose], least)
    commands = list(pasted_commands(text))
    stated = [s for s in found if not any(c.start <= s.cue[0] < c.end for c in commands)]
    merged = _without_echoes(stated, prose) + commands
    return without_disclaimed(sorted(merged, key=lambda statement: statement.cue), prose)


def _without_echoes(statements: Sequence[Statement], prose: str) -> list[Statement]:
    """ "Skip the upgrade" has two cues and one meaning. That which rules a change out prevails."""
    kept = list(statements[:1])
    for statement in statements[1:]:
        last = kept[-1]
        shares = any(
            a.start < b.end and b.start < a.end for a in last.spans for b in statement.spans
        )
        if not shares or _JOINT.search(prose, last.cue[1], statement.cue[0]):
            kept.append(statement)
        elif last.stance is Stance.DECIDED and statement.stance is not Stance.DECIDED:
            kept[-1] = statement
    return kept


def read_ahead(texts: Sequence[tuple[str, Sequence[Mention]]]) -> Reading:
    """The slow part of `read_statements`, in batches. Threads may do it side by side."""
    proses = list(dict.fromkeys(own_words(text, mentions) for text, mentions in texts))
    return dict(zip(proses, _by_model(proses, THRESHOLD), strict=True))


@contextmanager
def having_read(reading: Reading) -> Iterator[None]:
    """Within the block, `read_statements` has these ready."""
    token = _read_ahead.set(reading)
    try:
        yield
    finally:
        _read_ahead.reset(token)


def _by_model(proses: Sequence[str], least: float) -> list[list[Statement]]:
    model = _model()
    cut = [list(islice(windows(prose, model.tokenizer), MAX_WINDOWS)) for prose in proses]
    read = model.read([window for own in cut for window in own], least)
    return [[statement for _ in own for statement in next(read)] for own in cut]


@cache
def _model() -> "Model":
    # ONNX Runtime is slow to load, and most commands read no text.
    from intents.reading.model import Model

    return Model()
