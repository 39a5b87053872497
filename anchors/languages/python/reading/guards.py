"""Tells a mistake from code that expects a name to be absent, or a call to fail."""

import re

from tree_sitter import Node

from anchors.languages.python.reading.scopes import IMPORTS
from anchors.languages.shared.reader import Reader
from anchors.languages.syntax import ancestors, child, contains, field, parts, text

_EXPECTED = re.compile(r"(?:Import|ModuleNotFound|Attribute|Name|Type)Error")
_ANYTHING = re.compile(r"(?:Base)?Exception\b")
_SILENCED = re.compile(r"#.*(?:(?:type|pyright|ty): *ignore|F82|noqa(?!:)|pylint: *disable)")


def is_guarded(reader: Reader, node: Node) -> bool:
    rows = reader.rows[node.start_point[0] : node.end_point[0] + 1]
    name = re.escape(field(node, "attribute") or text(node))
    return (
        any(map(_SILENCED.search, rows))
        or bool(re.search(rf"""(?:has|get)attr\([^()]*["']{name}["']""", reader.source))
        or any(_expects_failure(holder, node) for holder in ancestors(node))
    )


def _expects_failure(holder: Node, node: Node) -> bool:
    expected: list[Node] = []
    if holder.type == "try_statement" and contains(child(holder, "body"), node):
        clauses = (each for each in parts(holder) if each.type == "except_clause")
        caught = [parts(clause)[:-1] for clause in clauses]
        expected = [each for types in caught for each in types]
        # Around an import, catching everything is a way to make it optional.
        catches_all = any(not types or _ANYTHING.match(text(types[0])) for types in caught)
        if catches_all and any(each.type in IMPORTS for each in ancestors(node)):
            return True
    elif holder.type == "with_statement":
        expected = parts(holder)[:1]
    elif holder.type == "call":
        # `raises(TypeError, lambda: …)`
        expected = [
            each for each in parts(child(holder, "arguments"))[:1] if each.type == "identifier"
        ]
    return any(_EXPECTED.search(text(each)) for each in expected)
