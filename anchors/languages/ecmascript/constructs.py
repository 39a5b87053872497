"""TypeScript's and JavaScript's literals and statements."""

from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.shared.constructs import Constructs
from anchors.languages.syntax import child, parts

_FIELDS = frozenset({"property_signature", "public_field_definition", "field_definition"})
_MAX_PATTERN_DEPTH = 3


class EcmascriptConstructs(Constructs):
    names = frozenset(
        {"identifier", "property_identifier", "private_property_identifier", "type_identifier"}
        | {"shorthand_property_identifier", "shorthand_property_identifier_pattern"}
        | {"statement_identifier"}
    )
    fixed_words = frozenset(
        {"true", "false", "null", "undefined", "this", "this_type", "super", "optional_chain"}
    )
    strings = frozenset({"string", "template_string", "template_literal_type", "regex", "jsx_text"})
    numbers = frozenset({"number"})
    comments = frozenset({"comment", "html_comment", "hash_bang_line"})
    # The answers of `typeof`.
    plain_strings = frozenset(
        {"string", "number", "boolean", "bigint", "symbol", "object", "function", "undefined"}
    )
    imports = frozenset({"import_statement"})
    types = frozenset({"type_annotation", "type_parameters", "type_arguments"})
    calls = frozenset({"call_expression", "new_expression"})
    branches = frozenset({"if_statement", "while_statement", "ternary_expression"})
    blocks = frozenset({"statement_block"})
    raises = frozenset({"throw_statement"})
    receivers = ("this", "self")

    def fields(self, node: Node, owner_kind: str) -> list[Node]:
        if node.type in _FIELDS:
            return node.children_by_field_name("name") or node.children_by_field_name("property")
        members = parts(node) if node.type == "enum_body" else []
        return [child(member, "name") or member for member in members]

    def parameters(self, listed: Node) -> list[Node]:
        return [name for each in parts(listed) for name in _bound(each, _MAX_PATTERN_DEPTH)]

    def callee(self, call: Node) -> list[Node]:
        return super().callee(call) or call.children_by_field_name("constructor")


def _bound(node: Node, depth: int) -> Iterator[Node]:
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield node
    elif depth:
        named = [n for key in ("name", "pattern", "left") for n in node.children_by_field_name(key)]
        inner = parts(node) if node.type == "object_pattern" else parts(node)[:1]
        for part in named or inner:
            yield from _bound(part, depth - 1)
