"""Classes, interfaces, enums, object literals and JSON files as values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from tree_sitter import Node

from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.functions import function_of
from anchors.languages.ecmascript.reading.library_bases import library_base
from anchors.languages.ecmascript.reading.scopes import CLASSES, FUNCTIONS, parameters_of
from anchors.languages.shared.values import UNKNOWN, Class, Members, Value, agreed
from anchors.languages.syntax import child, field, parts, text

ON_EVERY_OBJECT = frozenset(
    {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toString"}
    | {"toLocaleString", "valueOf", "__proto__", "prototype", "then"}
)
_ON_EVERY_FUNCTION = ON_EVERY_OBJECT | {"name", "length", "call", "apply", "bind"}
_FILLS_ITSELF = re.compile(r"\bthis\[|\(this\s*,|\(this as\b")
_ASSIGNED = re.compile(r"\b(?:this|self)\.(#?[\w$]+)\s*(?:\?\?|\|\|)?=(?!=)")
_OPENING = frozenset({"index_signature", "spread_element", "call_signature", "construct_signature"})
_PARAMETER_PROPERTY = re.compile(r"\b(?:public|private|protected|readonly)\s")


def key_of(member: Node) -> str:
    key = child(member, "name") or child(member, "property") or child(member, "key") or member
    return text(key).strip("\"'")


def own_attributes(source: str) -> set[str]:
    return set(_ASSIGNED.findall(source))


def class_of(reader: Evaluator, name: str, declarations: Sequence[Node]) -> Value:
    """A class or an interface, with the interfaces that are merged into it."""
    bodies = [child(each, "body") or each for each in declarations]
    members = _by_key(member for body in bodies for member in parts(body))
    source = "".join(map(text, declarations))
    for form in members.get("constructor", [])[:]:
        for parameter in parameters_of(form):
            if _PARAMETER_PROPERTY.search(text(parameter).partition(":")[0] + " "):
                members[field(parameter, "pattern")].append(parameter)
    assigned = own_attributes(source)
    get = cache(lambda key: _member(reader, key, members.get(key, []), key in assigned))

    def constructor() -> Value | None:
        if not any(each.type in CLASSES for each in declarations):
            return UNKNOWN
        return get("constructor") if "constructor" in members else None

    return Class(
        name,
        reader.path,
        members.keys() | assigned,
        get,
        parents=lambda: [base for each in declarations for base in _bases(reader, each)],
        is_open=reader.is_fragment or _is_open(bodies) or "new Proxy(" in source,
        fills_itself=bool(_FILLS_ITSELF.search(source)),
        built_in=_ON_EVERY_FUNCTION.__contains__,
        constructor=constructor,
    )


def object_of(reader: Evaluator, name: str, literal: Node) -> Value:
    """An object literal, or the body of an enum. An empty object is there to be filled."""
    members = _by_key(parts(literal))
    return Members(
        name,
        reader.path,
        members,
        cache(lambda key: _member(reader, f"{key}", members[key], False, f"{name}.{key}")),
        is_open=reader.is_fragment or not members or _is_open([literal]) or "__proto__" in members,
        built_in=ON_EVERY_OBJECT.__contains__,
    )


def json_value(name: str, path: str, value: Any) -> Value:
    if not isinstance(value, dict) or not value:
        return UNKNOWN
    return Members(
        name,
        path,
        value,
        cache(lambda key: json_value(f"{name}.{key}", path, value[key])),
        built_in=(ON_EVERY_OBJECT | {"default"}).__contains__,
    )


def _by_key(members: Iterable[Node]) -> defaultdict[str, list[Node]]:
    found = defaultdict(list)
    for member in members:
        if member.type not in _OPENING | {"decorator", "class_static_block"}:
            found[key_of(member)].append(member)
    return found


def _is_open(bodies: Sequence[Node]) -> bool:
    return any(
        body.has_error or member.type in _OPENING or re.match(r"\[(?!Symbol\.)", key_of(member))
        for body in bodies
        for member in parts(body)
    )


def _member(
    reader: Evaluator, key: str, forms: list[Node], is_assigned: bool, label: str = ""
) -> Value:
    if forms and all(form.type in FUNCTIONS for form in forms):
        is_accessor = any(part.type in ("get", "set") for form in forms for part in form.children)
        # `this.run = this.run.bind(this)` changes nothing, but any other assignment might.
        is_replaced = (
            is_assigned and not reader.is_typed and f"this.{key}.bind(" not in reader.source
        )
        return UNKNOWN if is_accessor or is_replaced else function_of(reader, key, forms)
    if len(forms) != 1:
        return UNKNOWN
    form = forms[0]
    if annotation := child(form, "type"):
        return reader.declared(annotation)
    if form.type == "shorthand_property_identifier":
        return agreed([reader.value(form)])
    if (is_assigned and not reader.is_typed) or form.type == "enum_assignment":
        return UNKNOWN
    return reader.named(label or key, child(form, "value"))


def _bases(reader: Evaluator, declaration: Node) -> Iterator[Value]:
    for heritage in parts(declaration):
        if heritage.type == "extends_type_clause":
            named = map(reader.type_named, parts(heritage))
            yield from (base if isinstance(base, Class) else UNKNOWN for base in named)
        for clause in parts(heritage) if heritage.type == "class_heritage" else ():
            if clause.type != "implements_clause":
                written = child(clause, "value") or clause
                base = agreed([reader.value(written)]).whole()
                yield base if isinstance(base, Class) else library_base(text(written), base)
