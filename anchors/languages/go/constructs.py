"""Go's literals and statements."""

from tree_sitter import Node

from anchors.languages.shared.constructs import Constructs


class GoConstructs(Constructs):
    names = frozenset(
        {"identifier", "field_identifier", "type_identifier", "package_identifier"}
        | {"blank_identifier"}
    )
    fixed_words = frozenset({"true", "false", "nil", "iota", "label_name"})
    strings = frozenset({"interpreted_string_literal", "raw_string_literal", "rune_literal"})
    numbers = frozenset({"int_literal", "float_literal", "imaginary_literal"})
    comments = frozenset({"comment"})
    imports = frozenset({"import_declaration"})
    types = frozenset({"type_arguments"})
    calls = frozenset({"call_expression"})
    branches = frozenset({"if_statement"})
    blocks = frozenset({"block", "statement_list"})

    def fields(self, node: Node, owner_kind: str) -> list[Node]:
        return node.children_by_field_name("name") if node.type == "field_declaration" else []
