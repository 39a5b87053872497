"""What a Go file declares at its top level."""

from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.syntax import child, descendants, field, parts, text

_GROUPS = frozenset({"type_declaration", "const_declaration", "var_declaration", "var_spec_list"})


def top_level(root: Node) -> Iterator[tuple[str, Node]]:
    for node in parts(root):
        if node.type in _GROUPS:
            yield from top_level(node)
        elif node.type == "method_declaration":
            yield f"{receiver_type(node)}.{field(node, 'name')}", node
        else:
            names = node.children_by_field_name("name")
            yield from ((text(name), node) for name in names if name.is_named)


def receiver_type(method: Node) -> str:
    names = descendants(child(method, "receiver") or method)
    return text(next((node for node in names if node.type == "type_identifier"), None))
