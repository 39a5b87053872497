"""Reads the label files: pointers into public texts, and model-written messages."""

import csv
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from intents.model import Action
from intents.reading.statement import Role, Span, Stance, Statement
from tests.training.reader.sources import SOURCES

LABELS = Path(__file__).parent / "labels"
# One training message in this many is never trained on.
KEPT_FOR_VALIDATION = 20
STANCES = dict(zip("DPFW", Stance, strict=True))
ROLES = dict(zip("tlasnobe", Role, strict=True))
_CONVENTIONAL_PREFIX = re.compile(r"^(?:feat|chore|refactor|perf)(?:\([^)]*\))?!?:")


@dataclass(frozen=True)
class Labelled:
    text: str
    statements: tuple[Statement, ...] = ()
    is_unsure: bool = False
    source: str = ""
    sampling: str = "written"
    pointer: tuple[str, int] | None = None


def is_for_validation(text):
    return zlib.crc32(text.encode()) % KEPT_FOR_VALIDATION == 0


def parse_statement(notation):
    """`D increase 6-11 t16-26`: the stance, the action, the cue's offsets and each span's."""
    stance, action, cue, *spans = notation.split()
    return Statement(
        STANCES[stance],
        Action(action),
        _offsets(cue),
        tuple(Span(ROLES[span[0]], *_offsets(span[1:])) for span in spans),
    )


def read_labels(path, clones=None):
    """A file is named after its source, unless it carries its own text."""
    return [_labelled(row, path.stem, clones) for row in read_rows(path)]


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _labelled(row, source, clones):
    is_unsure = row["labels"] == "unsure"
    notations = [] if is_unsure or row["labels"] == "none" else row["labels"].split(";")
    statements = tuple(map(parse_statement, notations))
    if "text" in row:
        return Labelled(row["text"].replace("⏎", "\n"), statements, is_unsure, source)
    pointer = row["path"], int(row["position"])
    text = SOURCES[source].text(clones, *pointer)
    if SOURCES[source].read_file is None:
        # In chat, a line with this prefix is a commit's notice, and is not read.
        text = _CONVENTIONAL_PREFIX.sub(lambda prefix: " " * len(prefix[0]), text)
    return Labelled(text, statements, is_unsure, source, row["sampling"], pointer)


def _offsets(notation):
    start, end = notation.split("-")
    return int(start), int(end)
