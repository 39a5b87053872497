"""Python's literals and statements."""

from tree_sitter import Node

from anchors.languages.shared.constructs import Constructs
from anchors.languages.syntax import parts


class PythonConstructs(Constructs):
    names = frozenset({"identifier"})
    fixed_words = frozenset({"true", "false", "none", "ellipsis", "line_continuation"})
    strings = frozenset({"string"})
    numbers = frozenset({"integer", "float"})
    comments = frozenset({"comment"})
    imports = frozenset({"import_statement", "import_from_statement"})
    types = frozenset({"type"})
    calls = frozenset({"call"})
    branches = frozenset({"if_statement", "elif_clause", "while_statement"})
    blocks = frozenset({"block"})
    raises = frozenset({"raise_statement"})
    receivers = ("self", "cls")
    marks_above = (b"#", b"@")

    def fields(self, node: Node, owner_kind: str) -> list[Node]:
        is_field = node.type == "assignment" and owner_kind == "class"
        return node.children_by_field_name("left") if is_field else []

    def parameters(self, listed: Node) -> list[Node]:
        names = []
        for node in parts(listed):
            while node.named_child_count:
                node = node.named_children[0]
            names.append(node)
        return names

    def condition(self, node: Node) -> Node | None:
        if node.type == "conditional_expression" and len(parts(node)) == 3:
            return parts(node)[1]
        return super().condition(node)

    def caught(self, node: Node) -> list[Node]:
        if node.type != "except_clause" or not parts(node):
            return []
        first = parts(node)[0]
        first = parts(first)[0] if first.type == "as_pattern" else first
        return parts(first) if first.type == "tuple" else [first]

    def is_comment(self, node: Node, parent_type: str) -> bool:
        is_docstring = node.type == "string" and parent_type == "expression_statement"
        return is_docstring or node.type == "comment"
