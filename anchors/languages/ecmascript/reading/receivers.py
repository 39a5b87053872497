"""What `this` and `super` mean."""

import re
from collections import defaultdict
from functools import cache

from tree_sitter import Node

from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.scopes import FUNCTIONS
from anchors.languages.ecmascript.reading.shapes import ON_EVERY_OBJECT, own_attributes
from anchors.languages.shared.values import UNKNOWN, Class, Members, Value, agreed
from anchors.languages.syntax import ancestors, child, field, is_field, parts


def receiver(reader: Evaluator, node: Node) -> Value:
    for holder in ancestors(node):
        outer = holder.parent
        if holder.type == "class_body" and outer:
            return _in_class(reader, node, outer)
        if holder.type not in FUNCTIONS or holder.type == "arrow_function" or outer is None:
            continue
        if field(holder, "parameters").startswith("(this"):
            return UNKNOWN
        if outer.type != "class_body":
            return _outside_class(reader, outer) if node.type == "this" else UNKNOWN
    return UNKNOWN


def _in_class(reader: Evaluator, node: Node, owner: Node) -> Value:
    is_declared = owner.type != "class" and field(owner, "name")
    own = (
        reader.look_up(owner, field(owner, "name"), as_type=True)
        if is_declared
        else reader.value(owner)
    )
    if node.type == "this":
        return own.instance()
    if not isinstance(own, Class) or len(own.bases) != 1:
        return UNKNOWN
    return own.bases[0] if is_field(node, "function") else own.bases[0].result()


def _outside_class(reader: Evaluator, outer: Node) -> Value:
    """In `Cart.prototype.add = function () {}`, or in a method of an object literal."""
    if outer.type == "assignment_expression":
        holder = field(child(outer, "left"), "object")
        return reader.once(("holder", holder), lambda: _assigned_to(reader, holder))
    literal = outer.parent if outer.type == "pair" else outer
    if literal is None or literal.type != "object":
        return UNKNOWN
    # A framework may call the method on something larger.
    known = reader.value(literal)
    return Members(
        "this", reader.path, (), lambda _: UNKNOWN, parents=lambda: [known], is_open=True
    )


def _assigned_to(reader: Evaluator, holder: str) -> Value:
    assigned = defaultdict(list)
    for statement in parts(reader.root):
        value = statement.named_child(0) if statement.type == "expression_statement" else None
        names = []
        while value and value.type == "assignment_expression":
            target, value = child(value, "left"), child(value, "right")
            names += [field(target, "property")] * (field(target, "object") == holder)
        for name in names:
            assigned[name].append(value)
    replaced = own_attributes(reader.source)

    def get(name: str) -> Value:
        values = [] if name in replaced else assigned[name]
        return agreed([reader.named(name, value) for value in values])

    owner = holder.removesuffix(".prototype")
    # Anything else that is done with the constructor may give it a parent.
    other_use = rf"(?<![\w$])(?<!new )(?<!instanceof ){re.escape(owner)}(?:\s*,|\.prototype(?!\.))"
    is_plain = (
        owner != holder
        and f"function {owner}" in reader.source
        and not re.search(other_use, reader.source)
    )
    return Class(
        owner,
        reader.path,
        assigned.keys() | replaced,
        cache(get),
        is_open=reader.is_fragment or not is_plain,
        fills_itself=True,
        built_in=ON_EVERY_OBJECT.__contains__,
    ).instance()
