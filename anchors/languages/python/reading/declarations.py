"""The parts of a Python module that other code depends on."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from anchors.languages.python.reading.scopes import DEFINITIONS, BoundNames, decorators
from anchors.languages.syntax import child, field, text


def declarations_in(
    owner: Node, scope_of: Callable[[Node], BoundNames]
) -> Iterator[tuple[str, str]]:
    class_name = field(owner, "name")
    for name, statements in scope_of(owner).bindings.items():
        for statement in statements:
            yield name, f"{class_name} {_shape(statement)}"
            # These two say how the class itself is called.
            if class_name and (name == "__init__" or child(statement, "type")):
                yield class_name, f"{name} {_shape(statement)}"
            if statement.type == "class_definition":
                yield from declarations_in(statement, scope_of)
    for name in re.findall(r"self\.(\w+) *[=:]", text(owner)) if class_name else ():
        yield name, class_name


def _shape(statement: Node) -> str:
    if statement.type in DEFINITIONS:
        head = field(statement, "parameters") or field(statement, "superclasses")
        return f"{decorators(statement)} {''.join(head.split())}"
    return f"{statement.type} {child(statement, 'right') is None}"
