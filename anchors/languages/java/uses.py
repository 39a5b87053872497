"""Names what a Java file calls and mentions, with each receiver replaced by its declared type."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from operator import itemgetter

from tree_sitter import Node

from anchors.languages.facts import STAR, Import, Use
from anchors.languages.java.declarations import TYPE_KINDS, class_name
from anchors.languages.java.names import java_lang, package_part
from anchors.languages.java.variables import Variables
from anchors.languages.shared.outline import Outline
from anchors.languages.syntax import child, field, line, text

# Of `a.b().c().d()`. The types along a longer chain are seldom the project's.
_MAX_CHAIN = 4
_TYPE_NAME = re.compile(rb"(?<![.])[\w$\x80-\xff]+(?:\.[\w$\x80-\xff]+)*")
_CONSTANT = re.compile(rb"[A-Z](?<!\w.)[A-Z\d_]++\b")


class Uses:
    def __init__(
        self,
        outline: Outline,
        source: bytes,
        fields: Mapping[str, str],
        bases: Mapping[str, list[Node]],
        found: Mapping[str, list[Node]],
    ) -> None:
        self._outline = outline
        self._source = source
        self._fields = fields
        self._bases = bases
        self._found = found
        self._variables = Variables(found.get("binding", []))
        self._imported = {item.alias for item in outline.imports}
        # A package's name has no capital, so these are the members of classes.
        self._has_static_stars = any(
            item.name == STAR and not item.module.islower() for item in outline.imports
        )
        self._types = {n for n, s in outline.definitions.items() if s.kind in TYPE_KINDS.values()}
        self._nested = {name.rpartition(".")[2] for name in self._types if "." in name}
        # Their uses would swell the index, and lead nowhere.
        self._standard = (java_lang() - self._imported - self._nested - self._types).union(
            item.alias for item in outline.imports if item.module.startswith("java.")
        ) | {"var"}

    def calls(self) -> tuple[Use, ...]:
        return self._uses(self._calls())

    def references(self, root: Node) -> tuple[Use, ...]:
        return self._uses((*self._named_types(), *self._named_values(root)))

    def extends(self) -> tuple[Use, ...]:
        return tuple(
            Use(owner, name, line(base))
            for owner, listed in self._bases.items()
            for base in listed
            if (name := self.qualified(class_name(base), owner.rpartition(".")[0]))
        )

    def qualified(self, name: str, scope: str) -> str:
        """A nested type gets the names of those around it."""
        head = name.partition(".")[0]
        owner = self._declaring(head, scope, self._types) if head in self._nested else ""
        return f"{owner}.{name}" if owner else name

    def _calls(self) -> Iterator[tuple[int, str, str]]:
        scope_at = self._outline.scope_at
        for node in self._found.get("call", []):
            name = node.child_by_field_name("name") or node.children[-1]
            scope = scope_at(start := name.start_byte)
            called = self._called(node, scope, 0)
            if called.partition(".")[0] not in self._standard:
                yield start, scope, called or f".{text(name)}"
            if self._has_static_stars and not child(node, "object") and name.type == "identifier":
                yield start, scope, text(name)
        for node in self._found.get("creation", []):
            scope = scope_at(node.start_byte)
            yield node.start_byte, scope, self.qualified(class_name(child(node, "type")), scope)

    def _named_types(self) -> Iterator[tuple[int, str, str]]:
        annotations = (child(node, "name") or node for node in self._found.get("annotation", []))
        for node in (*self._found.get("type", []), *annotations):
            if match := _TYPE_NAME.match(self._source, start := node.start_byte):
                name = match[0].decode("utf-8", "replace").removesuffix(".class")
                if name not in self._standard:
                    scope = self._outline.scope_at(start)
                    yield start, scope, self.qualified(name, scope)

    def _named_values(self, root: Node) -> Iterator[tuple[int, str, str]]:
        scope_at = self._outline.scope_at
        for node in self._found.get("access", []):
            scope = scope_at(node.start_byte)
            holder = self._receiver(child(node, "object"), scope, 1)
            # A class's own fields are no news, nor is the start of a package's name.
            if holder and holder != self._class_of(scope) and not holder.islower():
                yield node.start_byte, scope, f"{holder}.{field(node, 'field')}"
        # A search of the text is cheaper than a look at every identifier.
        own = {name.rpartition(".")[2] for name in self._fields}
        for match in _CONSTANT.finditer(self._source):
            if (name := match[0].decode()) in own or name in self._imported:
                found = root.descendant_for_byte_range(start := match.start(), match.end())
                is_bare = self._source[start - 1 : start] != b"."
                if found and found.type == "identifier" and found.text == match[0] and is_bare:
                    owner = self._declaring(name, scope := scope_at(start), self._fields)
                    yield start, scope, f"{owner}.{name}" if owner else name * bool(scope)

    def _uses(self, named: Iterable[tuple[int, str, str]]) -> tuple[Use, ...]:
        lines: dict[tuple[str, str], int] = {}
        row, counted = 1, 0
        for start, scope, name in sorted(named, key=itemgetter(0)):
            if name and name != scope and (scope, name) not in lines:
                row, counted = row + self._source.count(b"\n", counted, start), start
                lines[scope, name] = row
                if name[0].islower() and (package := package_part(name)):
                    self._import_qualified(package, name, row, scope)
        return tuple(Use(scope, name, row) for (scope, name), row in lines.items())

    def _import_qualified(self, package: str, name: str, row: int, scope: str) -> None:
        """A class that is named with its package is as good as imported."""
        whole = f"{package}.{name[len(package) + 1 :].partition('.')[0]}"
        if package.partition(".")[0] not in self._imported:
            self._outline.imports.append(Import(whole, "", whole, row, scope))

    def _called(self, call: Node, scope: str, depth: int) -> str:
        if call.type == "method_reference":
            receiver, name = self._receiver(call.child(0), scope, depth), text(call.children[-1])
            return receiver if name == "new" else receiver and f"{receiver}.{name}"
        name = field(call, "name")
        if holder := call.child_by_field_name("object"):
            receiver = self._receiver(holder, scope, depth)
            return receiver and f"{receiver}.{name}"
        owner = self._declaring(name, scope, self._outline.definitions)
        if not owner and name not in self._imported:
            owner = self._class_of(scope)
        return f"{owner}.{name}" if owner else name

    def _receiver(self, node: Node | None, scope: str, depth: int) -> str:
        """Empty if its type is not written down."""
        if node is None or (depth > _MAX_CHAIN and node.type != "field_access"):
            return ""
        match node.type:
            case "identifier":
                return self._identifier(node, scope, depth)
            case "method_invocation":
                return self._called(node, scope, depth + 1)
            case "this":
                return self._class_of(scope)
            case "super":
                owner = self._class_of(scope)
                base = next(iter(self._bases.get(owner, ())), None)
                return self.qualified(class_name(base), owner.rpartition(".")[0])
            case "field_access" if depth < 3 * _MAX_CHAIN:
                holder = self._receiver(child(node, "object"), scope, depth + 1)
                if (name := field(node, "field")) == "this":
                    return holder
                return holder and self._field(f"{holder}.{name}")
            case "object_creation_expression" | "cast_expression":
                return self.qualified(class_name(child(node, "type")), scope)
            case "parenthesized_expression":
                return self._receiver(node.named_child(0), scope, depth + 1)
            case "type_identifier" | "scoped_type_identifier" | "generic_type":
                return self.qualified(class_name(node), scope)
        return ""

    def _identifier(self, node: Node, scope: str, depth: int) -> str:
        if variable := self._variables.meant_by(node):
            if (written := class_name(variable.type)) == "var":
                return self._receiver(variable.value, scope, depth + 1)
            return self.qualified(written, scope)
        name = text(node)
        if owner := self._declaring(name, scope, self._fields):
            return self._field(f"{owner}.{name}")
        if name[:1].isupper() or name in self._imported or self._starts_a_package(node):
            return self.qualified(name, scope)
        # An inherited field.
        return (owner := self._class_of(scope)) and f"{owner}.{name}"

    def _starts_a_package(self, node: Node) -> bool:
        match = _TYPE_NAME.match(self._source, node.start_byte)
        return bool(match and "." in package_part(match[0].decode("utf-8", "replace")))

    def _field(self, name: str) -> str:
        if name not in self._fields or name in self._outline.definitions:
            return name
        return self.qualified(self._fields[name], name)

    def _class_of(self, scope: str) -> str:
        return scope if scope in self._types else scope.rpartition(".")[0]

    def _declaring(self, name: str, scope: str, among: Container[str]) -> str:
        """The innermost class around the scope that has this member."""
        while scope and f"{scope}.{name}" not in among:
            scope = scope.rpartition(".")[0]
        return scope
