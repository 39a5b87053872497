"""The parts of a module that other code depends on."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.ecmascript.reading.exports import Exports
from anchors.languages.ecmascript.reading.scopes import FUNCTIONS
from anchors.languages.ecmascript.reading.shapes import key_of
from anchors.languages.facts import DEFAULT
from anchors.languages.syntax import descendants, field, text

_MEMBER_LISTS = frozenset({"class_body", "interface_body", "object_type", "object", "enum_body"})


def declarations_in(path: str, root: Node, exports: Exports) -> Iterator[tuple[str, str]]:
    # A default export goes by any name, so its users are found by the module's.
    stem = re.sub(r"(?:/index)?\.\w+$", "", path).rpartition("/")[2]
    yield from ((stem if name == DEFAULT else name, "exported") for name in exports.named)
    yield from ((stem, text(star)) for star in exports.stars)
    has_default = DEFAULT in exports.named or bool(exports.wholes)
    for node in descendants(root, {"statement_block", "arguments"}):
        if node.type in _MEMBER_LISTS:
            owner = own_name(node.parent)
            yield from (
                (key_of(member), owner) for member in node.named_children if not member.is_extra
            )
        elif node.type in FUNCTIONS:
            holder = node.parent
            is_constructor = holder and field(node, "name") == "constructor"
            names = {
                own_name(node),
                own_name(holder.parent if holder and is_constructor else holder),
            }
            shape = "".join((field(node, "parameters") or field(node, "parameter")).split())
            yield from (
                (name, f"{own_name(node)} {shape}") for name in names | {stem * has_default}
            )


def own_name(node: Node | None) -> str:
    name = field(node, "name") or field(node, "key") or field(node, "left").rpartition(".")[2]
    return name.strip("\"'")
