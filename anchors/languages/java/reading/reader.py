"""Evaluates Java's names. Whether types agree is left to the compiler."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from anchors.languages.java.declarations import TYPE_KINDS, import_of, members
from anchors.languages.java.grammar import uses_and_bindings
from anchors.languages.java.names import package_part
from anchors.languages.java.reading import classes
from anchors.languages.java.reading.evaluator import Evaluator
from anchors.languages.java.reading.imports import Imports
from anchors.languages.java.reading.keys import keys_read
from anchors.languages.java.reading.scopes import local_type, types_around
from anchors.languages.java.reading.types import JavaType, declared_in, type_at
from anchors.languages.java.variables import Variable, Variables
from anchors.languages.shared.fragments import is_placed
from anchors.languages.shared.keys import KeyRead
from anchors.languages.shared.outline import dotted
from anchors.languages.shared.signatures import Arguments
from anchors.languages.shared.values import UNKNOWN, Members, Missing, Value, agreed
from anchors.languages.syntax import child, field, is_field, parts, text

_NAMES_A_CLASS = re.compile(r"[A-Z]\w*[a-z]\w*")
_GUESSED = "another class of that name may be meant"


class JavaReader(Evaluator):
    names = frozenset(
        {"import_declaration", "identifier", "field_access"}
        | {"type_identifier", "scoped_type_identifier"}
    )
    calls = frozenset(
        {"method_invocation", "object_creation_expression", "explicit_constructor_invocation"}
    )
    key_reads = frozenset({"annotation"})

    def type_named(self, node: Node | None) -> Value:
        while node and node.type in ("generic_type", "annotated_type"):
            node = parts(node)[0 if node.type == "generic_type" else -1]
        is_name = node and node.type in ("type_identifier", "scoped_type_identifier")
        return agreed([self.value(node)]) if is_name else UNKNOWN

    def call(self, node: Node) -> tuple[Node | None, Arguments]:
        callee = child(node, "name") or child(node, "constructor") or child(node, "type")
        if callee and callee.type == "generic_type":
            callee = parts(callee)[0]
        return callee, Arguments(("",) * len(parts(child(node, "arguments"))))

    def called_name(self, call: Node) -> str:
        receiver = field(call, "object")
        return "".join(f"{receiver}{'.' * bool(receiver)}{text(self.call(call)[0])}".split())

    def imported(self, node: Node) -> list[str]:
        if node.type == "import_declaration":
            return [import_of(node).name]
        is_qualified = node.type == "scoped_type_identifier" and _is_full_name(dotted(node))
        return [dotted(node)] if is_qualified else []

    def module_named(self, written: str) -> Value:
        return classes.qualified(self, written)

    def declarations(self) -> Iterator[tuple[str, str]]:
        for node in self._top_level.values():
            yield from declared_in(self, node, self.package)

    def keys_read(self, node: Node) -> Iterable[KeyRead]:
        return keys_read(self, node)

    def doubt_about(self, node: Node, missing: Missing, was_there: bool) -> str | None:
        return missing.doubt or _GUESSED * self._guesses

    def doubt_about_call(self, callee: Node) -> str:
        return _GUESSED * self._guesses

    def _module(self) -> Members:
        types = self._top_level
        return Members(self.package, self.path, types, lambda name: type_at(self, types[name]))

    @cached_property
    def _top_level(self) -> dict[str, Node]:
        return {field(each, "name"): each for each in members(self.root) if each.type in TYPE_KINDS}

    @cached_property
    def _imports(self) -> Imports:
        return Imports(self)

    @cached_property
    def _variables(self) -> Variables:
        return Variables(uses_and_bindings(self.root).get("binding", []))

    @cached_property
    def _whole_file(self) -> "JavaReader | None":
        """The file that a fragment is part of."""
        found = self.project.reader(self.path) if self.is_fragment and is_placed(self) else None
        return found if isinstance(found, JavaReader) else None

    @property
    def _guesses(self) -> bool:
        """Whether nothing says which classes its names mean."""
        return self.is_fragment and not self._imports.listed and not self._whole_file

    def _evaluate(self, node: Node) -> Value:
        match node.type:
            case "import_declaration":
                return self._imports.value(node)
            case "identifier":
                return self._identifier(node)
            case "type_identifier":
                return self._type_identifier(node)
            case "scoped_type_identifier" | "field_access":
                return self._member(node)
            case "method_invocation":
                return self.value(child(node, "name")).result()
            case "object_creation_expression" if parts(node)[-1].type == "class_body":
                return type_at(self, node)
            case "object_creation_expression" | "cast_expression":
                written = node.children_by_field_name("type")
                return self.type_named(written[0]).instance() if len(written) == 1 else UNKNOWN
            case "parenthesized_expression":
                return agreed([self.value(each) for each in parts(node)])
            case "this":
                return next(types_around(self, node), UNKNOWN)
            case "super":
                own = next(types_around(self, node), None)
                return own.bases[0] if own and child(own.node, "superclass") else UNKNOWN
        return UNKNOWN

    def _member(self, node: Node) -> Value:
        first, last = parts(node)[0], parts(node)[-1]
        holder = self.value(first)
        if last.type == "this":
            return agreed([holder])
        if last.type == "super" or any(part.type == "super" for part in parts(node)[1:]):
            return UNKNOWN
        if holder is UNKNOWN and _is_full_name(name := dotted(node)):
            head = node.named_descendant_for_byte_range(node.start_byte, node.start_byte + 1)
            is_variable = head and head.type == "identifier" and self._variable(head)
            return UNKNOWN if is_variable else classes.qualified(self, name)
        return holder.member(text(last))

    def _identifier(self, node: Node) -> Value:
        parent, name = node.parent, text(node)
        if parent is None or parent.type == "scoped_identifier":
            return UNKNOWN
        if is_field(node, "name", "field", "key"):
            if parent.type == "method_invocation":
                return self._method(parent, name)
            return self._type(node, name) if parent.type.endswith("annotation") else UNKNOWN
        is_reference = parent.type == "method_reference"
        if is_reference and node != parent.child(0):
            return self._method_of(self.value(parent.child(0)), name, None)
        if found := self._variable(node):
            return found
        if not (is_reference or is_field(node, "object")) or not name[:1].isupper():
            return UNKNOWN
        found = self._type(node, name)
        return found if _NAMES_A_CLASS.fullmatch(name) else agreed([found])

    def _variable(self, node: Node) -> Value | None:
        local, name = self._variables.meant_by(node), text(node)
        for owner in types_around(self, node):
            if local and local.name.start_byte > owner.node.start_byte:
                break
            if found := owner.field(name):
                return found
        if local:
            return self._local(local, node)
        if whole := self._whole_file:
            owners = (type_at(whole, each) for each in whole._top_level.values())
            return next(filter(None, (each.field(name) for each in owners)), None)
        return self._imports.field(name)

    def _local(self, local: Variable, use: Node) -> Value:
        # Where a pattern's variable is known depends on the flow, so a field may be meant.
        if local.is_pattern and any(each.field(text(use)) for each in types_around(self, use)):
            return UNKNOWN
        if text(local.type) in ("var", "val"):
            return agreed([self.value(local.value)])
        return self.type_named(local.type).instance()

    def _method(self, call: Node, name: str) -> Value:
        count = len(parts(child(call, "arguments")))
        if receiver := child(call, "object"):
            # `Base.super.run()` means the method of `Base`, or of its base.
            return self._method_of(self.value(receiver), name, count)
        owners = list(types_around(self, call))
        for owner in owners:
            if found := owner.method(name, count):
                return found
            if owner.is_open:
                return UNKNOWN
        found = self._imports.method(name, count)
        return found or (owners[0].called(name) if owners else UNKNOWN)

    def _method_of(self, receiver: Value, name: str, count: int | None) -> Value:
        if not isinstance(receiver, JavaType):
            return receiver.member(name)
        # Lombok can make a static method look like any type's own.
        return UNKNOWN if self._has_extensions else receiver.called(name, count)

    @cached_property
    def _has_extensions(self) -> bool:
        return "@ExtensionMethod" in self.source

    def _type_identifier(self, node: Node) -> Value:
        parent, name = node.parent, text(node)
        if parent is None or not name[:1].isupper():
            return UNKNOWN
        if parent.type == "scoped_type_identifier" and node != parent.child(0):
            return UNKNOWN
        made = parent.parent if parent.type == "generic_type" else parent
        # In `outer.new Inner()` it is a member of the other's type.
        if made and made.type == "object_creation_expression" and text(made.child(0)) != "new":
            return UNKNOWN
        return self._type(node, name)

    def _type(self, node: Node, name: str) -> Value:
        if found := local_type(self, node, name) or self.module.find(name):
            return found
        whole = self._whole_file
        if found := self._imports.type(name) or (whole._imports.type(name) if whole else None):
            return found
        if self.is_fragment:
            return classes.only_class_named(self, name) if self._guesses else UNKNOWN
        was_own = self.project.was_own(self.path, f"{self.package}.{name}")
        if self.root.has_error or (
            not was_own and any(owner.is_open for owner in types_around(self, node))
        ):
            return UNKNOWN
        return self.once(("unknown", name), lambda: self._imports.unknown_type(name))


def _is_full_name(name: str) -> bool:
    """`a.b.Class`, with nothing after it."""
    package = package_part(name)
    return "." in package and name.rpartition(".")[0] == package
