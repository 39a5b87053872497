"""The parts of Java's declarations, for the index and the reader alike."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.syntax import child, field, parts, text

TYPE_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
CONSTRUCTORS = frozenset({"constructor_declaration", "compact_constructor_declaration"})
METHODS = frozenset({"method_declaration", "annotation_type_element_declaration"})
FIELDS = frozenset({"field_declaration", "constant_declaration"})

_BASE_LISTS = ("super_interfaces", "extends_interfaces")
_PRIMITIVES = frozenset(
    {"void", "boolean", "byte", "char", "short", "int", "long", "float", "double"}
)
_CLASS_NAME = re.compile(r"([\w$]+(?:\.[\w$]+)*)\s*(?:<.*>)?", re.DOTALL)


class Imported(NamedTuple):
    # Without `.*`.
    name: str
    is_static: bool
    is_star: bool


def import_of(node: Node) -> Imported:
    kinds = {part.type for part in node.children}
    return Imported(qualified_name(node), "static" in kinds, "asterisk" in kinds)


def qualified_name(clause: Node) -> str:
    """Of an import or a package declaration."""
    names = (part for part in clause.named_children if part.type.endswith("identifier"))
    return "".join(text(next(names, None)).split())


def members(body: Node | None) -> Iterator[Node]:
    """Of a type's body or a file, and those that a syntax error has wrapped."""
    for node in body.named_children if body else ():
        if node.type in ("enum_body_declarations", "ERROR"):
            yield from members(node)
        else:
            yield node


def body_of(declaration: Node) -> Node | None:
    """The body of an anonymous class has no field name."""
    unnamed = (part for part in declaration.named_children if part.type == "class_body")
    return child(declaration, "body") or next(unnamed, None)


def bases(declaration: Node) -> list[Node]:
    """The superclass first."""
    lists = (part for part in declaration.named_children if part.type in _BASE_LISTS)
    interfaces = [base for each in lists for listed in parts(each) for base in parts(listed)]
    return parts(child(declaration, "superclass")) + interfaces


def declared_names(node: Node) -> list[Node]:
    """Of a field, a parameter or a local variable."""
    if name := child(node, "name"):
        return [name]
    declarators = (part for part in node.named_children if part.type == "variable_declarator")
    return [name for each in declarators if (name := child(each, "name"))]


def declared_type(name: Node, declaration: Node) -> Node | None:
    """None for an array that is written `Order orders[]`."""
    is_array = declaration.type != "method_declaration" and (
        (after := name.next_sibling) is not None and after.type == "dimensions"
    )
    return None if is_array else child(declaration, "type")


def fields_of(declaration: Node) -> Iterator[tuple[Node, Node]]:
    """The name and the declaration of each field of a type, a record's components first."""
    inside = (node for node in members(body_of(declaration)) if node.type in FIELDS)
    for node in (*parts(child(declaration, "parameters")), *inside):
        yield from ((name, node) for name in declared_names(node))


def modifiers(declaration: Node) -> list[Node]:
    first = declaration.child(0) if declaration.child_count else None
    return first.children if first and first.type == "modifiers" else []


def annotations(declaration: Node) -> dict[str, Node]:
    """By their simple names."""
    return {
        annotation_name(node): node
        for node in modifiers(declaration)
        if node.type.endswith("annotation")
    }


def annotation_name(annotation: Node) -> str:
    return field(annotation, "name").rpartition(".")[2]


def class_name(written_type: Node | None) -> str:
    """Without type arguments. Empty for an array or a primitive."""
    return _class_name(written_type.text or b"") if written_type else ""


@lru_cache(maxsize=4096)
def _class_name(written: bytes) -> str:
    match = _CLASS_NAME.fullmatch(written.decode("utf-8", "replace"))
    return match[1] if match and match[1] not in _PRIMITIVES else ""
