"""The names that JavaScript patterns bind, and the types that can be read off their syntax."""

from tree_sitter import Node

from anchors.languages.shared.outline import dotted
from anchors.languages.syntax import field, parts, text

_WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
    | {"await_expression"}
)
_NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_PATTERN_LISTS = frozenset({"object_pattern", "array_pattern", "rest_pattern"})
_TARGET_FIELDS = ("pattern", "name", "left", "parameter")


def is_name(written: str) -> bool:
    return written.replace("$", "_").isidentifier()


def unwrapped(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS:
        node = next(iter(parts(node)), None)
    return node


def bound_names(node: Node | None) -> list[str]:
    if node is None:
        return []
    if node.type in _NAMES:
        return [text(node)]
    if node.type in _PATTERN_LISTS:
        return [name for part in node.named_children for name in bound_names(part)]
    if node.type == "pair_pattern":
        return bound_names(node.child_by_field_name("value"))
    return bound_names(next(filter(None, map(node.child_by_field_name, _TARGET_FIELDS)), None))


def type_of(binding: Node) -> str:
    target = binding.child_by_field_name("name") or binding.child_by_field_name("pattern")
    if target and target.type in _PATTERN_LISTS:
        return ""
    if annotation := binding.child_by_field_name("type"):
        return dotted(named_type(annotation))
    if binding.type == "for_in_statement":
        return ""
    value = unwrapped(binding.child_by_field_name("value") or binding.child_by_field_name("right"))
    if value and value.type in ("new_expression", "call_expression"):
        callee = value.child_by_field_name("constructor") or value.child_by_field_name("function")
        return dotted(callee)
    return ""


def named_type(node: Node | None) -> Node | None:
    """`Cache` in `: Cache`, `Cache<T>` and `Promise<Cache>`."""
    while node and node.type in ("type_annotation", "generic_type", "type_arguments"):
        node = (
            parts(node)[-1] if field(node, "name") == "Promise" else next(iter(parts(node)), None)
        )
    return node if node and node.type in ("type_identifier", "nested_type_identifier") else None
