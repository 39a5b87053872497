"""Tells a mistake from code that expects a name to be absent, or a call to fail."""

import re

from tree_sitter import Node

from anchors.languages.shared.reader import Reader
from anchors.languages.syntax import ancestors, field, is_field, text

_SILENCED = re.compile(r"@ts-(?:expect-error|ignore)|no-undef|no-unresolved|\$Flow")
_ASSERTION = re.compile(r"(?:await )?(?:expect|assert|t\.|should)|\(function")
_EXPECTS_A_THROW = re.compile(
    r"\b(?:toThrow\w*|throws?(?:Async)?|rejects|toBeUndefined|undefined)\b"
)
_ASKING = frozenset({"||", "&&", "??", "!", "typeof", "delete"})


def is_guarded(reader: Reader, node: Node, is_typed: bool) -> bool:
    rows = reader.rows[max(node.start_point[0] - 1, 0) : node.end_point[0] + 1]
    if any(map(_SILENCED.search, rows)) or "@ts-nocheck" in reader.source:
        return True
    name, member = re.escape(text(node)), re.escape(field(node, "property"))
    if re.search(rf"""typeof\s+{name}\s*[!=]=|["']{member}["'] in\b""", reader.source):
        return True
    if f"Array.isArray({field(node, 'object')})" in reader.source:
        return True
    statements = [each for each in ancestors(node) if each.type.endswith("_statement")]
    return (
        any(map(_expects_a_throw, statements[:2]))
        or (node.type == "string" and any(each.type == "try_statement" for each in statements))
        or (not is_typed and (_is_a_question(node) or _is_asked_about(reader, node)))
    )


def _expects_a_throw(statement: Node) -> bool:
    return bool(_ASSERTION.match(text(statement)) and _EXPECTS_A_THROW.search(text(statement)))


def _is_asked_about(reader: Reader, node: Node) -> bool:
    """The second half of `if (plugin.setup) plugin.setup()`."""
    name = re.escape(text(node))
    asked = rf"\bif\s*\(\s*!?{name}\s*\)|(?<![\w$.]){name}\s*(?:&&|\?\s)"
    return node.type == "member_expression" and bool(re.search(asked, reader.source))


def _is_a_question(node: Node) -> bool:
    """In plain JavaScript, `if (settings.debug)` asks whether there is such a thing."""
    holder = node.parent
    if holder is None or node.type != "member_expression":
        return False
    tested = holder if holder.type == "parenthesized_expression" else node
    return (
        field(holder, "operator") in _ASKING
        or is_field(tested, "condition")
        or text(holder).startswith(f"{text(node)}?.")
    )
