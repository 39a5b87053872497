"""Finds where code reads a field, from a value whose declared type can be read off the syntax."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.ecmascript.bindings import bound_names
from anchors.languages.shared.outline import dotted
from anchors.languages.syntax import field, line, parts, text
from anchors.runtime.sources import NameInFile, Sources
from anchors.runtime.types import MAX_NESTING, Type, has_keyword, read_type

_TRANSPARENT = ("parenthesized_expression", "non_null_expression", "await_expression")
_USES = {
    "member_expression": "object",
    "subscript_expression": "object",
    "call_expression": "function",
}
_CALLBACKS = frozenset({"map", "flatMap", "forEach", "filter", "find", "some", "every"})
_VARIABLES = ("lexical_declaration", "variable_declaration")
# The file in which a type is written, and the type.
_Typed = tuple[str, Type]


class Read(NamedTuple):
    line: int
    written: str
    name: str
    # None for a type that has no name.
    owner: NameInFile | None
    declared_at: tuple[str, int]
    # It goes on into the field's value, and so throws if there is none.
    throws: bool


def unguarded_reads(
    sources: Sources, path: str, lines: Collection[int], names: Collection[str]
) -> Iterator[Read]:
    waiting, typing = [sources.root(path)], _Typing(sources, path)
    while waiting:
        node = waiting.pop()
        waiting += reversed(node.named_children)
        key = node.child_by_field_name("property") if node.type == "member_expression" else None
        if key is None or line(key) not in lines or text(key) not in names or _is_guarded(node):
            continue
        home, declared = typing.of(node.child_by_field_name("object"))
        if found := sources.flat(home, declared).fields.get(text(key)):
            owner = sources.type_named(home, declared.names[0]) if declared.names else None
            written, place = dotted(node) or text(key), (found[0], found[1].line)
            yield Read(line(key), written, text(key), owner, place, _goes_on(node))


def _user_of(node: Node) -> tuple[Node, Node]:
    """The expression that uses the node's value, and its part that holds the node."""
    while node.parent and node.parent.type in _TRANSPARENT:
        node = node.parent
    return node.parent or node, node


def _goes_on(node: Node) -> bool:
    user, part = _user_of(node)
    is_used = user.child_by_field_name(_USES.get(user.type, "object")) == part
    return is_used and not has_keyword(user, "optional_chain", "?.")


def _is_guarded(node: Node) -> bool:
    """It is itself a test or a write, or its function has tested or written the field before."""
    user, part = _user_of(node)
    if has_keyword(user, "optional_chain", "?.", "??", "||", "&&", "!", "typeof", "delete"):
        return not _goes_on(node)
    if part in map(user.child_by_field_name, ("left", "condition")):
        return True
    scope = node
    while scope.parent and scope.parent.type not in ("program", "class_body"):
        scope = scope.parent
    before = (scope.text or b"")[: node.start_byte - scope.start_byte].decode(errors="replace")
    name = re.escape(field(node, "property"))
    return bool(re.search(rf"""\.{name}\b(?!\s*!?\s*[.\[(])|["']{name}["']""", before))


class _Typing:
    def __init__(self, sources: Sources, path: str) -> None:
        self._sources = sources
        self._path = path

    def of(self, node: Node | None, depth: int = 0) -> _Typed:
        """An empty type where the syntax does not say."""
        if node is None or depth > MAX_NESTING:
            return self._path, Type()
        kind, inner = node.type, parts(node)
        if kind in _TRANSPARENT and inner:
            return self.of(inner[0], depth + 1)
        if kind == "as_expression":
            return self._path, read_type(inner[-1])
        if kind == "new_expression":
            return self._path, Type(names=(field(node, "constructor"),))
        if kind == "subscript_expression":
            return self._inside(self.of(inner[0], depth + 1))
        if kind == "member_expression":
            fields = self._sources.flat(*self.of(inner[0], depth + 1)).fields
            home, member = fields.get(field(node, "property"), (self._path, None))
            return home, (member and member.type) or Type()
        if kind == "call_expression":
            return self._returned(dotted(inner[0]))
        return self._bound(node, depth) if kind in ("identifier", "this") else (self._path, Type())

    def _returned(self, function: str) -> _Typed:
        place = self._sources.resolve(self._path, function) if function else None
        declared = self._sources.declarations(place.path) if place else []
        found = ((place.path, d.returns) for d in declared if place and d.name == place.name)
        return next(found, (self._path, Type()))

    def _inside(self, container: _Typed) -> _Typed:
        flat = self._sources.flat(*container)
        return next(iter(flat.elements + flat.values), (self._path, Type()))

    def _bound(self, use: Node, depth: int) -> _Typed:
        name, scope = text(use), use.parent
        while scope:
            if name == "this" and scope.type.endswith("class_declaration"):
                return self._path, Type(names=(field(scope, "name"),))
            for binding in _bindings(scope):
                if name in bound_names(binding):
                    return self._of_binding(name, binding, scope, depth + 1)
            scope = scope.parent
        return self._path, Type()

    def _of_binding(self, name: str, binding: Node, scope: Node, depth: int) -> _Typed:
        if name not in (text(binding), field(binding, "name"), field(binding, "pattern")):
            return self._path, Type()
        if written := binding.child_by_field_name("type"):
            return self._path, read_type(written)
        if scope.type == "for_in_statement" and has_keyword(scope, "of"):
            return self._inside(self.of(scope.child_by_field_name("right"), depth))
        if binding.type == "variable_declarator":
            return self.of(binding.child_by_field_name("value"), depth)
        call = scope.parent and scope.parent.parent
        method = call and call.child_by_field_name("function")
        if method and field(method, "property") in _CALLBACKS and binding == _bindings(scope)[0]:
            return self._inside(self.of(method.child_by_field_name("object"), depth))
        return self._path, Type()


def _bindings(scope: Node) -> list[Node]:
    if scope.type == "for_in_statement":
        return scope.children_by_field_name("left")
    statements = [each.child_by_field_name("declaration") or each for each in parts(scope)]
    return [
        *scope.children_by_field_name("parameter"),
        *parts(scope.child_by_field_name("parameters")),
        *(
            declarator
            for each in statements
            if each.type in _VARIABLES
            for declarator in parts(each)
        ),
    ]
