"""Java's .properties, with Spring's `#---` between documents."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.flatten import Flattener
from anchors.config.spring import PROFILE_KEYS, profile_of_file
from anchors.config.tree import Fields, Node
from intents.keys import Entry

_MARKERS = ("#", "!")
_PAIR = re.compile(r"((?:[^\\=:\s]|\\.)++)\s*+([=:]?)\s*+(.*)", re.DOTALL)
_ESCAPE = re.compile(r"((?:\\u[0-9a-fA-F]{4})+)|\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "f": "\f"}


def entries(path: str, text: str) -> Iterator[Entry]:
    flattener = Flattener()
    for position, document in enumerate(_documents(text.split("\n"))):
        profile = next(filter(None, map(document.text, PROFILE_KEYS)), "")
        prefix = (profile or str(position)) if position else ""
        yield from flattener.entries(document, prefix, profile or profile_of_file(path))


def _documents(lines: list[str]) -> Iterator[Node]:
    start, found = 1, Fields({})
    rows = enumerate(lines, start=1)
    for number, line in rows:
        if line.rstrip() in ("#---", "!---"):
            yield Node(start, found.fields)
            start, found = number, Fields({})
        pieces = [line.strip()]
        if pieces[0].startswith(_MARKERS):
            continue
        while (len(pieces[-1]) - len(pieces[-1].rstrip("\\"))) % 2:
            pieces[-1:] = pieces[-1][:-1], next(rows, (0, ""))[1].strip()
        pair = _PAIR.fullmatch("".join(pieces))
        # A word alone is more often a value's stray line than a key.
        if pair and (pair[2] or pair[3]):
            comment = _unescaped(comment_of(lines, number, markers=_MARKERS))
            found.replace(_unescaped(pair[1]), Node(number, _unescaped(pair[3]), comment))
    yield Node(start, found.fields)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(match: re.Match[str]) -> str:
    if match[1]:
        return bytes.fromhex(match[1].replace("\\u", "")).decode("utf-16-be", "replace")
    return _ESCAPED.get(match[2], match[2])
