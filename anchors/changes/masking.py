"""Code without its literals and comments, either of which may hold a secret.

Only what is known to be a name, a keyword or punctuation is shown, so a literal of a type that
the language did not list is masked all the same.
"""

import re

from tree_sitter import Node

from anchors.languages.shared.constructs import Constructs
from anchors.languages.syntax import text

_MASK = "…"
_SEPARATOR = re.compile(r"\W{0,2}")
# Enough for a status code or a count, and too few for a PIN.
_MAX_DIGITS_IN_A_CONDITION = 3


def is_opaque(node: Node, constructs: Constructs) -> bool:
    """What failed to parse may be the inside of a string."""
    is_literal = node.type in constructs.strings or node.type in constructs.numbers
    return node.is_named and (is_literal or node.is_error)


def masked(root: Node, constructs: Constructs, *, in_condition: bool = False) -> str:
    source, start = root.text or b"", root.start_byte
    pieces, position, waiting = [], 0, [root]
    while waiting:
        node = waiting.pop()
        is_whole = is_opaque(node, constructs) or node.type in constructs.comments
        if node.child_count and not is_whole:
            waiting += reversed(node.children)
            continue
        pieces.append(_between(source[position : node.start_byte - start]))
        pieces.append(_shown(node, constructs, in_condition))
        position = node.end_byte - start
    return "".join([*pieces, _between(source[position:])])


def _between(gap: bytes) -> str:
    """A grammar may give a literal's content no node of its own."""
    return _MASK if gap.strip() else gap.decode()


def _shown(node: Node, constructs: Constructs, in_condition: bool) -> str:
    kind, written = node.type, text(node)
    if not node.is_named:
        return written if set(written.split()) <= set(kind.split()) else _MASK
    if kind in constructs.names or kind in constructs.fixed_words:
        return written
    if kind in constructs.comments or not written.strip():
        return "\n" if "\n" in written else ""
    if kind in constructs.strings:
        content = written.strip("\"'")
        is_plain = _SEPARATOR.fullmatch(content) or content in constructs.plain_strings
        return written if is_plain else f'"{_MASK}"'
    is_short = in_condition and len(written) <= _MAX_DIGITS_IN_A_CONDITION
    return written if kind in constructs.numbers and (is_short or written in ("0", "1")) else _MASK
