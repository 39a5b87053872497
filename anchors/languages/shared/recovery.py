"""Wins back the declarations that a syntax error swallowed, by parsing each of them alone."""

import re
from collections.abc import Callable
from itertools import islice, pairwise

from tree_sitter import Node

from anchors.languages.facts import FileFacts

_MAX_PIECES = 300


def recovered_facts(
    source: bytes,
    root_of: Callable[[bytes], Node],
    extract: Callable[[Node, bytes], FileFacts],
    declaration: re.Pattern[bytes],
) -> FileFacts:
    """`declaration` finds where those at the top level start."""
    root = root_of(source)
    facts = extract(root, source)
    if not root.has_error:
        return facts
    lines = {symbol.line for symbol in facts.definitions} | {item.line for item in facts.imports}
    starts = [match.start() for match in declaration.finditer(source)]
    pieces, row, counted = [], 0, 0
    for start, end in pairwise([*starts, len(source)]):
        row, counted = row + source.count(b"\n", counted, start), start
        if row + 1 not in lines and not _is_text(root, start):
            pieces.append((row, source[start:end]))
    for row, piece in islice(pieces, _MAX_PIECES):
        alone = b"\n" * row + piece
        facts = _merged(facts, extract(root_of(alone), alone))
    return facts


def _is_text(root: Node, position: int) -> bool:
    node = root.descendant_for_byte_range(position, position + 1)
    return node is not None and ("string" in node.type or "comment" in node.type)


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
