"""Which parameter or local variable a name means at a place."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.java.declarations import declared_names, declared_type
from anchors.languages.syntax import ancestors, child, parts

_PATTERNS = ("instanceof_expression", "type_pattern", "record_pattern_component")
_BLOCKS = ("block", "constructor_body", "switch_block", "class_body", "program")
# How many nodes above the declaration is the one that it is known in.
_STEPS_UP = {
    "formal_parameter": 2,
    "spread_parameter": 2,
    "resource": 2,
    "catch_formal_parameter": 1,
    "local_variable_declaration": 1,
}
# A name that is declared again and again in blocks that have ended is a field's, at last.
_MAX_LOOKS_BACK = 50


class Variable(NamedTuple):
    name: Node
    declaration: Node

    @property
    def is_pattern(self) -> bool:
        return self.declaration.type in _PATTERNS

    @property
    def type(self) -> Node | None:
        if self.is_pattern:
            return self.name.prev_named_sibling
        return declared_type(self.name, self.declaration)

    @property
    def value(self) -> Node | None:
        """What a `var` takes its type from."""
        is_element = self.declaration.type == "enhanced_for_statement"
        return None if is_element else child(self.name.parent, "value")


class Variables:
    def __init__(self, bindings: Iterable[Node]) -> None:
        self._named: defaultdict[bytes | None, list[Variable]] = defaultdict(list)
        for node in sorted(bindings, key=lambda each: each.start_byte):
            for name in _names(node):
                self._named[name.text].append(Variable(name, node))
        self._ends: dict[int, int] = {}

    def meant_by(self, identifier: Node) -> Variable | None:
        declared, position = self._named.get(identifier.text), identifier.start_byte
        if not declared:
            return None
        count = bisect_right(declared, position, key=lambda each: each.name.start_byte)
        earlier = declared[max(0, count - _MAX_LOOKS_BACK) : count]
        return next((each for each in reversed(earlier) if position < self._end(each)), None)

    def _end(self, variable: Variable) -> int:
        node = variable.declaration
        if node.id not in self._ends:
            self._ends[node.id] = _scope(node).end_byte
        return self._ends[node.id]


def _names(node: Node) -> list[Node]:
    if node.type == "lambda_expression":
        listed = node.children_by_field_name("parameters")
        return [n for each in listed for n in (each, *parts(each)) if n.type == "identifier"]
    if node.type in ("type_pattern", "record_pattern_component"):
        return parts(node)[-1:]
    return declared_names(node)


def _scope(declaration: Node) -> Node:
    if declaration.type in _PATTERNS:
        return next((each for each in ancestors(declaration) if each.type in _BLOCKS), declaration)
    scope = declaration
    for _ in range(_STEPS_UP.get(declaration.type, 0)):
        scope = scope.parent or scope
    # What one `case` declares, the later ones see.
    return (scope.parent or scope) if scope.type == "switch_block_statement_group" else scope
