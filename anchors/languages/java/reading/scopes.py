"""The types that are declared around a place in a Java file."""

from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.java.declarations import TYPE_KINDS, bases
from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.reading.types import JavaType, type_at
from anchors.languages.shared.values import UNKNOWN, Value
from anchors.languages.syntax import ancestors, child, contains, field, parts, text

_BODIES = ("class_body", "interface_body", "enum_body", "annotation_type_body")
_BLOCKS = ("block", "constructor_body", "switch_block_statement_group")


def types_around(reader: Evaluator, node: Node) -> Iterator[JavaType]:
    """The innermost first."""
    for each in ancestors(node):
        if each.type in _BODIES and (owner := each.parent):
            yield type_at(reader, owner)


def local_type(reader: Evaluator, node: Node, name: str) -> Value | None:
    """A type parameter, a class of a block, or a member of a class around the node."""
    for each in ancestors(node):
        for parameter in parts(child(each, "type_parameters")):
            if any(text(part) == name for part in parts(parameter)):
                return UNKNOWN
        if each.type in _BLOCKS:
            for statement in each.named_children:
                if statement.type in TYPE_KINDS and field(statement, "name") == name:
                    return type_at(reader, statement)
        elif each.type in _BODIES and each.parent:
            if found := type_at(reader, each.parent).inner(name):
                return found
        elif each.type in TYPE_KINDS and not any(contains(base, node) for base in bases(each)):
            # A record's components, and the annotations of any type, may name what it holds.
            inner = type_at(reader, each).nested.get(name)
            if inner:
                return type_at(reader, inner)
    return None
