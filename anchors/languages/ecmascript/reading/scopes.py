"""The names that each JavaScript or TypeScript scope binds."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.syntax import ancestors, child, descendants, field, parts, text

FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_signature"}
    | {"function_expression", "generator_function", "arrow_function", "method_definition"}
    | {"method_signature", "abstract_method_signature"}
)
CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
TYPES = frozenset({"interface_declaration", "type_alias_declaration"})
NAMESPACES = frozenset({"internal_module", "module"})
SCOPES = (
    FUNCTIONS
    | CLASSES
    | TYPES
    | {"program", "statement_block", "switch_body", "for_statement", "for_in_statement"}
    | {"catch_clause"}
)

_NAMED = FUNCTIONS | CLASSES | TYPES | NAMESPACES | {"enum_declaration"}
_WRAPPERS = frozenset(
    {"export_statement", "ambient_declaration", "switch_case", "switch_default"}
    | {"expression_statement", "labeled_statement"}
)
_NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_PATTERN_LISTS = frozenset({"object_pattern", "array_pattern", "rest_pattern"})


class BoundName(NamedTuple):
    # A declaration, a declarator, a parameter or an import's specifier.
    declaration: Node
    name: Node


def read_scope(owner: Node) -> dict[str, list[BoundName]]:
    bindings = defaultdict(list)
    for binding in _bindings(owner):
        bindings[text(binding.name).partition(".")[0]].append(binding)
    return dict(bindings)


def enclosing_scopes(node: Node) -> Iterator[Node]:
    return (owner for owner in ancestors(node) if owner.type in SCOPES)


def parameters_of(function: Node) -> list[Node]:
    lone = child(function, "parameter")
    return (
        [lone]
        if lone
        else [p for p in parts(child(function, "parameters")) if p.type != "decorator"]
    )


def pattern_names(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    if pattern.type in _NAMES:
        yield pattern
    elif pattern.type in _PATTERN_LISTS:
        for part in parts(pattern):
            yield from pattern_names(part)
    else:
        fields = ("value",) if pattern.type == "pair_pattern" else ("pattern", "left", "name")
        yield from pattern_names(next(filter(None, map(pattern.child_by_field_name, fields)), None))


def declared_by(statement: Node) -> Iterator[BoundName]:
    kind = statement.type
    if kind in _WRAPPERS:
        for part in parts(statement):
            yield from declared_by(part)
    elif kind in ("lexical_declaration", "variable_declaration"):
        for declarator in parts(statement):
            yield from (BoundName(declarator, name) for name in pattern_names(declarator))
    elif kind in _NAMED and (name := child(statement, "name")):
        yield BoundName(statement, name)
    elif kind in ("import_statement", "import_alias"):
        yield from _imported(statement)


def _imported(statement: Node) -> Iterator[BoundName]:
    for node in descendants(statement, {"import_specifier", "nested_identifier"}):
        if node.type == "import_specifier":
            yield BoundName(node, child(node, "alias") or child(node, "name") or node)
        elif node.type == "identifier":
            yield BoundName(node.parent or node, node)


def _bindings(owner: Node) -> Iterator[BoundName]:
    for generic in parts(child(owner, "type_parameters")):
        yield BoundName(generic, child(generic, "name") or generic)
    if owner.type in FUNCTIONS or owner.type == "catch_clause":
        for parameter in parameters_of(owner):
            yield from (BoundName(parameter, name) for name in pattern_names(parameter))
    elif owner.type == "for_in_statement":
        yield from (BoundName(owner, name) for name in pattern_names(child(owner, "left")))
    elif owner.type not in CLASSES | TYPES:
        for statement in parts(owner):
            yield from declared_by(statement)
    if owner.type in ("function_expression", "generator_function", "class") and field(
        owner, "name"
    ):
        yield BoundName(owner, child(owner, "name") or owner)
    if owner.type == "program" or owner.type in FUNCTIONS:
        yield from _hoisted(owner)


def _hoisted(owner: Node) -> Iterator[BoundName]:
    """A `var` belongs to its whole function."""
    if b"var " not in (owner.text or b""):
        return
    for node in descendants(owner, FUNCTIONS | {"expression_statement", "lexical_declaration"}):
        if node.type == "variable_declaration" and node.parent != owner:
            yield from declared_by(node)
        elif node.type == "for_in_statement" and field(node, "kind") == "var":
            yield from (BoundName(node, name) for name in pattern_names(child(node, "left")))
