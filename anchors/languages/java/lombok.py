"""The members that Lombok adds to a class. In doubt, a member is taken to be there.

https://projectlombok.org/features/
"""

import re
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.java.declarations import annotations, declared_type, fields_of, members
from anchors.languages.syntax import child, text

_GETTERS = frozenset({"Data", "Getter", "Value"})
_SETTERS = frozenset({"Data", "Setter"})
_WITHERS = frozenset({"With", "Wither", "WithBy"})
_BUILDERS = frozenset({"Builder", "SuperBuilder"})
_CONSTRUCTORS = _BUILDERS | {
    *("Data", "Value", "StandardException"),
    *("AllArgsConstructor", "NoArgsConstructor", "RequiredArgsConstructor"),
}
_QUOTED_NAME = re.compile(r'"([\w$]+)"')


class Generated(NamedTuple):
    # Each with the type that it returns, if that is a field's.
    methods: dict[str, Node | None]
    has_constructors: bool = False
    has_builder: bool = False
    # It may have methods of any name.
    is_open: bool = False


def generated(declaration: Node) -> Generated:
    """For a type in a file that uses Lombok."""
    on_type = annotations(declaration)
    methods: dict[str, Node | None] = {}
    for name, field in fields_of(declaration):
        # On a field, `@Value` is Spring's.
        marks = on_type.keys() | (annotations(field).keys() - {"Value"})
        own = text(name)
        # A boolean `isOpen` has `isOpen()` and `setOpen()`.
        stems = {own[:1].upper() + own[1:], re.sub(r"^is(?=[A-Z])", "", own)} - {own}
        stems = stems or {own}
        if marks & _GETTERS:
            getters = (verb + stem for verb in ("get", "is") for stem in stems)
            methods |= dict.fromkeys(getters, declared_type(name, field))
        if marks & _SETTERS:
            methods |= dict.fromkeys(f"set{stem}" for stem in stems)
        if marks & _WITHERS:
            methods |= dict.fromkeys(f"with{stem}{by}" for stem in stems for by in ("", "By"))
        if marks & (_GETTERS | _SETTERS):
            # Fluent accessors, which lombok.config can ask for.
            methods[own] = None
    inside = (annotations(member) for member in members(child(declaration, "body")))
    anywhere = [*on_type.items(), *(pair for each in inside for pair in each.items())]
    for mark, node in anywhere:
        if mark in _BUILDERS or (mark in _CONSTRUCTORS and on_type.get(mark) == node):
            # `staticName = "of"`, `builderMethodName = "with"`.
            methods |= dict.fromkeys(_QUOTED_NAME.findall(text(node)))
    if has_builder := any(mark in _BUILDERS for mark, _ in anywhere):
        methods |= {"builder": None, "toBuilder": None}
    if on_type.keys() & {"Data", "Value", "EqualsAndHashCode"}:
        methods["canEqual"] = None
    is_open = any(
        mark == "Delegate" or (mark == "Accessors" and "prefix" in text(node))
        for mark, node in anywhere
    )
    return Generated(methods, not _CONSTRUCTORS.isdisjoint(on_type), has_builder, is_open)
