"""Where a name inside a Go function is declared."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.go.reading.declarations import top_level
from anchors.languages.syntax import child, descendants, parts, text

_WITH_LEFT = frozenset({"short_var_declaration", "range_clause", "receive_statement"})
_GROUPS = frozenset({"type_declaration", "const_declaration", "var_declaration"})
_SIGNATURE_FIELDS = ("receiver", "type_parameters", "parameters", "result")


class Local(NamedTuple):
    declaration: Node
    # The byte from which the name means it.
    start: int


def read_scope(owner: Node) -> dict[str, list[Local]]:
    """What the node's own children declare for the rest of it."""
    found = defaultdict(list)
    for name, local in _locals(owner):
        found[name].append(local)
    return dict(found)


def _locals(owner: Node) -> Iterator[tuple[str, Local]]:
    for listed in filter(None, map(owner.child_by_field_name, _SIGNATURE_FIELDS)):
        for parameter in parts(listed):
            # A type parameter is in scope at once; an ordinary one only in the body.
            is_generic = listed.type == "type_parameter_list"
            body = child(owner, "body")
            start = 0 if is_generic else body.start_byte if body else owner.end_byte
            yield from (
                (text(name), Local(parameter, start))
                for name in parameter.children_by_field_name("name")
            )
    for node in (
        descendants(child(owner, "receiver") or owner, ()) if child(owner, "receiver") else ()
    ):
        if node.type == "type_arguments":
            yield from ((text(name), Local(node, 0)) for name in parts(node))
    for name in parts(child(owner, "alias")):
        yield text(name), Local(owner, (child(owner, "value") or name).end_byte)
    for statement in parts(owner):
        yield from _declared(statement)


def _declared(statement: Node) -> Iterator[tuple[str, Local]]:
    if statement.type == "for_clause" and (first := child(statement, "initializer")):
        yield from _declared(first)
    elif statement.type == "labeled_statement":
        yield from _declared(statement.named_children[-1])
    elif statement.type in _WITH_LEFT and any(part.type == ":=" for part in statement.children):
        for name in parts(child(statement, "left")):
            yield text(name), Local(statement, statement.end_byte)
    elif statement.type in _GROUPS:
        for label, node in top_level(statement):
            yield label, Local(node, node.start_byte if "type" in node.type else node.end_byte)
