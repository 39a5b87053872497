"""A class, interface, record or enum. Its methods, fields and types are three sets of names."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from tree_sitter import Node

from anchors.languages.java import lombok
from anchors.languages.java.declarations import (
    METHODS,
    TYPE_KINDS,
    bases,
    body_of,
    declared_names,
    declared_type,
    fields_of,
    members,
)
from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.reading.library_bases import IMPLIED_METHODS, OBJECT_METHODS, methods_of
from anchors.languages.shared.signatures import Parameter, Signature
from anchors.languages.shared.values import UNKNOWN, Function, Missing, Value, agreed
from anchors.languages.syntax import ancestors, child, field, line, one_line, parts, text

_ANY_ARGUMENTS = Signature("", (), more_positional=True)


def type_at(reader: Evaluator, declaration: Node) -> "JavaType":
    """Of a declaration, or of the `new` or the enum constant that has a class body."""
    return reader.once(("type", declaration.id), lambda: JavaType(reader, declaration))


class JavaType(Value):
    """Also stands for its instances, since telling them apart is the compiler's work."""

    def __init__(self, reader: Evaluator, node: Node) -> None:
        self.reader = reader
        self.node = node
        self.name = field(node, "name") or field(node, "type")
        self.body = body_of(node)
        self.methods: defaultdict[str, list[Node]] = defaultdict(list)
        self.nested: dict[str, Node] = {}
        self.constants: set[str] = set()
        self.constructors: list[Node] = []
        for member in members(self.body):
            if member.type in METHODS:
                self.methods[field(member, "name")].append(member)
            elif member.type in TYPE_KINDS:
                self.nested[field(member, "name")] = member
            elif member.type == "enum_constant":
                self.constants.add(field(member, "name"))
            elif member.type == "constructor_declaration":
                self.constructors.append(member)
        self.fields = {text(name): declared_type(name, each) for name, each in fields_of(node)}
        self.generated = lombok.generated(node) if reader.uses_lombok else lombok.Generated({})
        components = (n for each in parts(child(node, "parameters")) for n in declared_names(each))
        # The methods that nobody wrote, each with the type that it returns.
        self.implied = self.generated.methods | {text(n): self.fields[text(n)] for n in components}

    def instance(self) -> Value:
        return self

    def result(self, position: int = 0) -> Value:
        return self

    @property
    def bases(self) -> list[Value]:
        if self.node.type == "enum_constant":
            enum = next(each for each in ancestors(self.node) if each.type == "enum_declaration")
            return [type_at(self.reader, enum)]
        written = bases(self.node) or self.node.children_by_field_name("type")
        return [self.reader.type_named(each) for each in written]

    @cached_property
    def lineage(self) -> list["JavaType"]:
        found = [self]
        for each in found:
            found += [b for b in each.bases if isinstance(b, JavaType) and b not in found]
        return found

    @cached_property
    def is_open(self) -> bool:
        """Whether it may have members that cannot be seen."""
        return None in self._library_methods or any(each._is_partial for each in self.lineage)

    def method(self, name: str, count: int | None = None) -> Value | None:
        """None if none is in sight. `count` picks the overloads whose result is wanted."""
        written = [(each, node) for each in self.lineage for node in each.methods.get(name, ())]
        implied = [each for each in self.lineage if name in each.implied]
        is_inherited = self._inherits(name) or count in OBJECT_METHODS.get(name, ())
        if not written and not implied:
            return UNKNOWN if is_inherited or name in OBJECT_METHODS else None
        signatures = [signature_of(node) for _, node in written]

        def returns(_: int) -> Value:
            results = [each.reader.type_named(each.implied[name]) for each in implied]
            results += [
                each.reader.type_named(child(node, "type"))
                for (each, node), signature in zip(written, signatures, strict=True)
                if signature.more_positional or count in (None, len(signature.parameters))
            ]
            return UNKNOWN if is_inherited or self.is_open else agreed(results).instance()

        owner, first = written[0] if written else (implied[0], implied[0].node)
        return Function(
            f"{owner.name}.{name}",
            owner.reader.path,
            line(first),
            [_ANY_ARGUMENTS] if implied or is_inherited else signatures,
            returns,
            doubt="a base class may have another form of it" if self.is_open else "",
        )

    def field(self, name: str) -> Value | None:
        for each in self.lineage:
            if name in each.constants:
                return each
            if name in each.fields:
                return each.reader.type_named(each.fields[name]).instance()
        return None

    def inner(self, name: str) -> Value | None:
        for each in self.lineage:
            if name in each.nested:
                return type_at(each.reader, each.nested[name])
            is_builder = each.generated.has_builder and "Builder" in name
            if is_builder or (each.reader.uses_lombok and name in ("Fields", "log")):
                return UNKNOWN
        return None

    def member(self, name: str) -> Value:
        found = self.field(name) or self.inner(name)
        return found or self._missing(
            name, lambda each: {*each.fields, *each.constants, *each.nested}
        )

    def called(self, name: str, count: int | None = None) -> Value:
        found = self.method(name, count)
        return found or self._missing(name, lambda each: {*each.methods, *each.implied})

    def callee(self) -> Function | None:
        if self.generated.has_constructors or self._is_partial or self._is_interface:
            return None
        is_record = self.node.type == "record_declaration"
        written = [*self.constructors, *[self.node] * is_record] or [self.node]
        signatures = [signature_of(node) for node in written]
        return Function(self.name, self.reader.path, line(written[0]), signatures)

    def _missing(self, name: str, known: Callable[["JavaType"], Collection[str]]) -> Value:
        if self.is_open:
            return UNKNOWN
        complaint = f"is not a member of `{self.name}` ({self.reader.path})"
        return Missing(name, complaint, lambda: {n for each in self.lineage for n in known(each)})

    def _inherits(self, name: str) -> bool:
        return any(name in IMPLIED_METHODS.get(each.node.type, ()) for each in self.lineage) or any(
            re.fullmatch(each, name) for each in self._library_methods if each
        )

    @cached_property
    def _library_methods(self) -> list[str | None]:
        outside = (b for each in self.lineage for b in each.bases if not isinstance(b, JavaType))
        return [methods_of(base) for base in outside]

    @property
    def _is_interface(self) -> bool:
        return TYPE_KINDS.get(self.node.type) == "interface"

    @property
    def _is_partial(self) -> bool:
        # Lombok fills in a builder class that is written in part.
        is_builder = self.reader.uses_lombok and "Builder" in self.name
        is_cut = self.reader.is_fragment or self.reader.root.has_error
        is_renamed = bool(self.generated.methods) and self.reader.renames_accessors
        return is_builder or is_cut or is_renamed or self.generated.is_open


def signature_of(node: Node) -> Signature:
    """Only the number of arguments is checked."""
    listed = [
        each for each in parts(child(node, "parameters")) if each.type != "receiver_parameter"
    ]
    fixed = [each for each in listed if each.type == "formal_parameter"]
    # Annotations may hold values.
    shown = (" ".join(text(p) for p in each.children if p.type != "modifiers") for each in listed)
    return Signature(
        one_line(f"{field(node, 'name')}({', '.join(shown)})").replace(" ...", "..."),
        tuple(Parameter(field(each, "name")) for each in fixed),
        more_positional=len(fixed) < len(listed),
    )


def declared_in(reader: Evaluator, declaration: Node, owner: str) -> Iterator[tuple[str, str]]:
    """As `Reader.declarations`, for one type and those in it."""
    found = type_at(reader, declaration)
    whole = f"{owner}.{found.name}"
    yield found.name, whole
    for node in (*found.constructors, declaration):
        yield found.name, f"{whole}{_shape(node)}"
    for name, overloads in found.methods.items():
        yield from ((name, f"{whole}{_shape(node)}") for node in overloads)
    yield from ((name, whole) for name in (*found.implied, *found.constants, *found.fields))
    for node in found.nested.values():
        yield from declared_in(reader, node, whole)


def _shape(node: Node) -> str:
    signature = signature_of(node)
    return f"({len(signature.parameters)}{'+' * signature.more_positional})"
