"""Parses only what declares or imports a name. Most source is the bodies of functions."""

import re

from tree_sitter import Node

from anchors.languages.python.grammar import parse

_FUNCTION = re.compile(
    rb"""^([ \t]*+) (?:async[ ]++)? def[ ] [^\n]*+
    (?P<body> (?: (?:\n[ \t]*+(?=\n))*+ \n\1[ \t]++[^\n]++ )++ )""",
    re.MULTILINE | re.VERBOSE,
)
_PLAIN_LINES = re.compile(
    rb"\n[ \t]*+((?:(?!(?:def|class|import|from|async +def)\b)\S[^\n]*+(?:\n[ \t]*+)*+)++)"
)
_IMPORT_WITHIN_A_LINE = re.compile(rb"[:;] *+(?:import|from) ")
_QUOTES = b'"""'


def statements_of(source: bytes, flat: bytes) -> Node:
    """Positions and lines in the tree are those of the source. Broken source is parsed whole."""
    if b"(" in flat or b")" in flat:
        return parse(source).root_node
    skeleton = bytearray(source)
    for function in _FUNCTION.finditer(flat):
        body = function["body"]
        if body.find(b"import") >= 0 and _IMPORT_WITHIN_A_LINE.search(body):
            continue
        for lines in _PLAIN_LINES.finditer(flat, *function.span("body")):
            start, size = lines.start(1), len(lines[1].rstrip())
            skeleton[start : start + size] = _filler(size, source.count(b"\n", start, start + size))
    root = parse(bytes(skeleton)).root_node
    return parse(source).root_node if root.has_error else root


def _filler(size: int, line_breaks: int) -> bytes:
    """One statement, from the first byte to the last. The parser gets through a string soonest."""
    if size == 1:
        return b"0"
    opening, closing = (
        (_QUOTES, _QUOTES) if size >= 2 * len(_QUOTES) + line_breaks else (b"(", b")")
    )
    # Spaces would count as indents, of which a file may have only so many.
    return (opening + b"\n" * line_breaks).ljust(size - len(closing), b"0") + closing
