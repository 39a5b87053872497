"""Wins back the declarations that a syntax error swallowed, by parsing each of them alone."""

import re
from collections.abc import Callable
from itertools import islice, pairwise

from tree_sitter import Node

from anchors.languages.facts import FileFacts

_DECLARATION = re.compile(
    rb"^(?:export|import|from|async|def|class|function|interface|func|type|const|var) ",
    re.MULTILINE,
)
_MAX_PIECES = 300


def recover(
    facts: FileFacts, root: Node, source: bytes, read: Callable[[bytes], FileFacts]
) -> FileFacts:
    lines = {symbol.line for symbol in facts.definitions} | {item.line for item in facts.imports}
    starts = [match.start() for match in _DECLARATION.finditer(source)]
    pieces, row, counted = [], 0, 0
    for start, end in pairwise([*starts, len(source)]):
        row, counted = row + source.count(b"\n", counted, start), start
        if row + 1 not in lines and not _is_text(root, start):
            pieces.append((row, source[start:end]))
    for row, piece in islice(pieces, _MAX_PIECES):
        facts = _merged(facts, read(b"\n" * row + piece))
    return facts


def _is_text(root: Node, position: int) -> bool:
    node = root.descendant_for_byte_range(position, position + 1)
    return node is not None and ("string" in node.type or node.type == "comment")


def _merged(facts: FileFacts, piece: FileFacts) -> FileFacts:
    known = {symbol.name for symbol in facts.definitions}
    added = [symbol for symbol in piece.definitions if symbol.name not in known]
    return facts._replace(
        definitions=tuple(sorted([*facts.definitions, *added], key=lambda symbol: symbol.line)),
        imports=tuple(dict.fromkeys(facts.imports + piece.imports)),
        exports=tuple(dict.fromkeys(facts.exports + piece.exports)),
        calls=tuple(dict.fromkeys(facts.calls + piece.calls)),
        extends=tuple(dict.fromkeys(facts.extends + piece.extends)),
    )
