"""Java's literals and statements."""

from tree_sitter import Node

from anchors.languages.java.declarations import FIELDS, declared_names
from anchors.languages.shared.constructs import Constructs
from anchors.languages.syntax import child, parts


class JavaConstructs(Constructs):
    names = frozenset({"identifier", "type_identifier", "this", "super"})
    fixed_words = frozenset(
        {"true", "false", "null_literal", "void_type", "boolean_type", "underscore_pattern"}
    )
    strings = frozenset({"string_literal", "character_literal"})
    numbers = frozenset(
        {f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")}
        | {"decimal_floating_point_literal", "hex_floating_point_literal"}
    )
    comments = frozenset({"line_comment", "block_comment"})
    imports = frozenset({"import_declaration"})
    types = frozenset({"type_arguments"})
    calls = frozenset({"method_invocation", "object_creation_expression"})
    branches = frozenset({"if_statement"})
    blocks = frozenset({"block"})
    raises = frozenset({"throw_statement"})
    receivers = ("this", "super")

    def fields(self, node: Node, owner_kind: str) -> list[Node]:
        is_field = node.type in FIELDS or node.type == "enum_constant"
        return declared_names(node) if is_field else []

    def parameters(self, listed: Node) -> list[Node]:
        return [name for each in parts(listed) for name in declared_names(each)]

    def callee(self, call: Node) -> list[Node]:
        if made := child(call, "type"):
            return parts(made)[:1] if made.type == "generic_type" else [made]
        return [*call.children_by_field_name("object"), *call.children_by_field_name("name")]

    def caught(self, node: Node) -> list[Node]:
        return parts(node) if node.type == "catch_type" else []
