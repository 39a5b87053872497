"""The names that each Python scope binds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.syntax import ancestors, child, contains, descendants, field, parts, text

DEFINITIONS = frozenset({"function_definition", "class_definition"})
SCOPES = DEFINITIONS | {"lambda", "module"}
IMPORTS = frozenset({"import_statement", "import_from_statement", "future_import_statement"})

_TARGET_FIELDS = {
    "assignment": "left",
    "augmented_assignment": "left",
    "for_statement": "left",
    "for_in_clause": "left",
    "named_expression": "name",
    "function_definition": "name",
    "class_definition": "name",
}
_PATTERNS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "parenthesized_expression"}
    | {"list_splat_pattern", "dictionary_splat_pattern", "list_splat", "as_pattern_target"}
)
_BINDS_INSIDE = re.compile(rb":=|\sfor\b|[])]for\b")


class BoundNames(NamedTuple):
    # The statements, parameters and import items that bind each name.
    bindings: dict[str, list[Node]]
    # The modules of `from … import *`.
    stars: list[Node]


def read_scope(owner: Node) -> BoundNames:
    scope = BoundNames(defaultdict(list), [])
    for parameter in parts(child(owner, "parameters")):
        scope.bindings[parameter_name(parameter)].append(parameter)
    if generics := child(owner, "type_parameters"):
        _bind_every_name(scope, generics)
    waiting = [child(owner, "body") or owner]
    while waiting:
        node = waiting.pop()
        _bind(scope, node)
        if node.type == "expression_statement" and not _BINDS_INSIDE.search(node.text or b""):
            waiting += [part for part in node.named_children if "assignment" in part.type]
        elif node.type not in SCOPES or node == owner:
            waiting += reversed(node.named_children)
    scope.bindings.pop("", None)
    return scope._replace(bindings=dict(scope.bindings))


def enclosing_scopes(node: Node) -> Iterator[Node]:
    """Where a name here is looked up, nearest first."""
    is_nearest = True
    for owner in ancestors(node):
        if owner.type not in SCOPES:
            continue
        if owner.type == "module" or contains(child(owner, "body"), node):
            if is_nearest or owner.type != "class_definition":
                yield owner
            is_nearest = False
        if (generics := child(owner, "type_parameters")) and text(node) in text(generics):
            yield owner


def parameter_name(parameter: Node) -> str:
    while parameter.named_child_count:
        parameter = parameter.named_children[0]
    return text(parameter) if parameter.type == "identifier" else ""


def decorators(definition: Node) -> list[str]:
    """Each one's last name, without its arguments."""
    holder = definition.parent
    found = parts(holder)[:-1] if holder and holder.type == "decorated_definition" else []
    return [text(each)[1:].partition("(")[0].rpartition(".")[2].strip() for each in found]


def _bind(scope: BoundNames, node: Node) -> None:
    kind = node.type
    if kind in _TARGET_FIELDS:
        for name in _targets(child(node, _TARGET_FIELDS[kind])):
            scope.bindings[name].append(node)
    elif kind in IMPORTS:
        for item in node.children_by_field_name("name"):
            scope.bindings[field(item, "alias") or text(item).partition(".")[0]].append(item)
        if node.children[-1].type == "wildcard_import" and (module := child(node, "module_name")):
            scope.stars.append(module)
    elif kind == "as_pattern_target":
        for name in _targets(node):
            scope.bindings[name].append(node)
    elif kind in ("case_pattern", "nonlocal_statement", "global_statement"):
        _bind_every_name(scope, node)
    elif kind == "type_alias_statement" and (left := child(node, "left")):
        _bind_every_name(scope, left)


def _bind_every_name(scope: BoundNames, node: Node) -> None:
    for name in descendants(node):
        if name.type == "identifier":
            scope.bindings[text(name)].append(node)


def _targets(target: Node | None) -> list[str]:
    if target is None or target.type not in _PATTERNS:
        return [text(target)] if target and target.type == "identifier" else []
    return [name for part in target.named_children for name in _targets(part)]
