"""Writes the head of a declaration in one layout, without comments or annotations' values.

It works on text: a walk over each head's nodes would cost more than the parse.
"""

import re
from functools import lru_cache

from tree_sitter import Node

_TEXT_AND_COMMENTS = re.compile(
    r'''"""(?:[^\\]|\\.)*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?'''
    r"|//[^\n]*|/\*.*?(?:\*/|\Z)",
    re.DOTALL,
)
_ANNOTATION_OR_BRACKET = re.compile(r"(@\s*[\w$.]++\s*+\(|[()])")
_SAYS_NOTHING = re.compile(r"@(?:Override|SuppressWarnings)\b")
_TOKEN = re.compile(r"@?[\w$]+|\.\.\.|\S")
_NO_SPACE_AFTER = frozenset("(<[.")
_NO_SPACE_BEFORE = frozenset([*"()<>[].,", "..."])
_BEFORE_TYPE_PARAMETERS = frozenset(
    {"public", "protected", "private", "static", "final", "abstract", "default", "synchronized"}
)


def head_of(declaration: Node, source: bytes, end: Node | None) -> str:
    """What stands before `end`, which is its body or its value."""
    return _canonical(
        source[declaration.start_byte : end.start_byte if end else declaration.end_byte]
    )


def is_private(head: str) -> bool:
    return head.startswith("private ") or " private " in head


@lru_cache(maxsize=4096)
def _canonical(source: bytes) -> str:
    written = source.decode("utf-8", "replace")
    if "@" in written or "/" in written or '"' in written or "'" in written:
        written = _SAYS_NOTHING.sub("", _without_values(_TEXT_AND_COMMENTS.sub(" ", written)))
    head, previous = "", "("
    for token in _TOKEN.findall(written.rstrip().removesuffix(";")):
        is_joined = previous in _NO_SPACE_AFTER or token in _NO_SPACE_BEFORE
        if not is_joined or (
            token == "<" and (previous in _BEFORE_TYPE_PARAMETERS or previous[0] == "@")
        ):
            head += " "
        head += token
        previous = token
    return head


def _without_values(written: str) -> str:
    kept, depth = [], 0
    for piece in _ANNOTATION_OR_BRACKET.split(written):
        if depth:
            depth += piece.endswith("(") - (piece == ")")
        elif piece.startswith("@") and piece.endswith("("):
            kept.append(f"{piece[:-1]} ")
            depth = 1
        else:
            kept.append(piece)
    return "".join(kept)
