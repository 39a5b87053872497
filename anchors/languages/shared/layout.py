"""Writes a declaration in one canonical layout, so that reformatting never changes its hash."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.syntax import text

HIDDEN = "..."

# A string in a type, such as 'GET' or a forward reference, is part of the signature. Prose is not.
_TYPE_STRING = re.compile(r"[\w.\[\]|/*:-]{0,40}")
_AROUND_TYPE_PUNCTUATION = re.compile(r"\s*([|\[\]])\s*")
_INFIX = frozenset({"->", "=>", "|", "&", "extends", "implements"})
_THEN_SPACE = frozenset({",", ":", "readonly", "keyof", "typeof", "new", "async", "chan"})
_CLOSERS = frozenset(")]}>")


class Layout(NamedTuple):
    """The node types that a language's declarations treat specially."""

    strings: frozenset[str]
    # Left out altogether.
    dropped: frozenset[str]
    # Their children stand apart.
    spaced: frozenset[str]
    # With a space, and no colon, before the type.
    named_then_typed: frozenset[str] = frozenset()
    # Braces around members, whose separators are a matter of style.
    member_lists: frozenset[str] = frozenset()
    # What follows their `=` is a value.
    with_default: frozenset[str] = frozenset()
    # Code that can appear inside a type.
    hidden: frozenset[str] = frozenset()

    def write(self, node: Node | None) -> str:
        if node is None or node.is_extra:
            return ""
        kind = node.type
        if kind in self.dropped:
            return ""
        if not node.is_named:
            return text(node)
        if kind in self.hidden:
            return HIDDEN
        if kind in self.strings:
            return _string(text(node))
        if not node.child_count:
            return text(node)
        if kind in self.member_lists:
            return braced(self.write(member) for member in node.named_children)
        pieces = self._pieces(node)
        if kind in self.named_then_typed and _has_name_and_type(node):
            cut = pieces.index(HIDDEN) if HIDDEN in pieces else len(pieces) - 1
            return f"{_joined(pieces[:cut])} {''.join(pieces[cut:])}"
        return " ".join(pieces) if kind in self.spaced else _joined(pieces)

    def _pieces(self, node: Node) -> list[str]:
        pieces: list[str] = []
        for child in node.children:
            if child.type == "=" and node.type in self.with_default:
                return [*pieces, " = " + HIDDEN]
            if piece := self.write(child):
                pieces.append(piece)
        return pieces


def braced(members: Iterable[str], separator: str = "; ") -> str:
    inside = separator.join(member for member in members if member)
    return f"{{ {inside} }}" if inside else "{}"


def _has_name_and_type(node: Node) -> bool:
    field = node.child_by_field_name
    return bool(field("result") or (field("name") and field("type")))


def _string(literal: str) -> str:
    content = _AROUND_TYPE_PUNCTUATION.sub(r"\1", literal[:200].strip("\"'`"))
    return f'"{content}"' if _TYPE_STRING.fullmatch(content) else f'"{HIDDEN}"'


def _joined(pieces: list[str]) -> str:
    # Formatters add a bar before a long union, and a comma after a long list.
    if pieces and pieces[0] in ("|", "&"):
        del pieces[0]
    if len(pieces) > 2 and pieces[-2] == "," and pieces[-1] in _CLOSERS:
        del pieces[-2]
    written = previous = ""
    for piece in pieces:
        if previous and _stand_apart(previous, piece):
            written += " "
        written += piece
        previous = piece
    return written


def _stand_apart(left: str, right: str) -> bool:
    if right in (",", ":", "?") or right[0] in " :":
        return False
    if left in _THEN_SPACE or left in _INFIX or right in _INFIX or right[0] == "=":
        return True
    return (left[-1].isalnum() or left[-1] in "_$)") and (right[0].isalnum() or right[0] in '_$"{')
