"""Evaluates Go's names."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from anchors.languages.go.names import package_clause
from anchors.languages.go.reading.declarations import top_level
from anchors.languages.go.reading.definitions import GoType, function_of
from anchors.languages.go.reading.evaluator import Declared, Evaluator, Package
from anchors.languages.go.reading.handlers import HANDLERS
from anchors.languages.go.reading.packages import imported_package, package_in
from anchors.languages.go.reading.scopes import Local, read_scope
from anchors.languages.shared.fragments import defined_elsewhere, is_placed
from anchors.languages.shared.key_conventions import conventional_reads
from anchors.languages.shared.keys import KeyRead
from anchors.languages.shared.signatures import NUMBER, TEXT, TRUTH, Arguments
from anchors.languages.shared.values import UNKNOWN, Function, Members, Missing, Value, agreed
from anchors.languages.syntax import ancestors, child, descendants, field, is_field, parts, text
from anchors.paths import folder_of

_BUILT_IN = re.compile(
    r"_|any|bool|byte|comparable|complex(?:64|128)?|error|float(?:32|64)|u?int(?:8|16|32|64)?|rune"
    r"|string|uintptr|iota|nil|true|false|append|cap|clear|close|copy|delete|imag|len|make|max|min"
    r"|new|panic|print|println|real|recover"
)
_LITERALS = {
    "interpreted_string_literal": TEXT,
    "raw_string_literal": TEXT,
    "int_literal": NUMBER,
    "true": TRUTH,
    "false": TRUTH,
}
_VERSION = re.compile(r"[/.]v\d+$")
_WRAPPED_TYPES = ("pointer_type", "generic_type", "parenthesized_type", "type_elem")


class GoReader(Evaluator):
    names = frozenset(
        {"identifier", "type_identifier", "selector_expression", "qualified_type", "import_spec"}
    )
    calls = frozenset({"call_expression"})
    key_reads = frozenset({"call_expression", "index_expression"})
    variable_read = r'os\.(?:Getenv|LookupEnv)\(\s*"'
    variable_words = ("Getenv", "LookupEnv")
    handlers = HANDLERS

    def type_named(self, node: Node | None) -> Value:
        while node and node.type in _WRAPPED_TYPES:
            node = node.named_child(0)
        is_name = node and node.type in ("type_identifier", "qualified_type")
        return agreed([self.value(node)]) if is_name else UNKNOWN

    def variable(self, declaration: Node, name: str) -> Value:
        if declaration.type.endswith(("parameter_declaration", "_spec")) and child(
            declaration, "type"
        ):
            is_plain = declaration.type in ("parameter_declaration", "var_spec", "const_spec")
            return self.type_named(child(declaration, "type")).instance() if is_plain else UNKNOWN
        if declaration.type not in ("short_var_declaration", "var_spec"):
            return UNKNOWN
        listed = parts(child(declaration, "left")) or declaration.children_by_field_name("name")
        position = [text(each) for each in listed].index(name)
        values = parts(child(declaration, "right") or child(declaration, "value"))
        if len(values) == len(listed):
            return agreed([self.value(values[position])])
        if values and values[0].type == "call_expression":
            return self.value(child(values[0], "function")).result(position)
        return agreed([self.value(values[0])]) if values and not position else UNKNOWN

    def call(self, node: Node) -> tuple[Node | None, Arguments]:
        given = parts(child(node, "arguments"))
        # `f(g())` passes all of g's results.
        may_spread = (
            len(given) == 1
            and given[0].type == "call_expression"
            and not self._has_one_result(given[0])
        )
        plain = [each for each in given if each.type != "variadic_argument" and not may_spread]
        literals = tuple(_LITERALS.get(each.type, "") for each in plain)
        return child(node, "function"), Arguments(
            literals, (), len(plain) < len(given), _results_taken(node)
        )

    def imported(self, node: Node) -> list[str]:
        return [field(node, "path")[1:-1]] if node.type == "import_spec" else []

    def module_named(self, written: str) -> Value:
        return imported_package(self.project, self.path, written)

    def declarations(self) -> Iterator[tuple[str, str]]:
        for name, node in top_level(self.root):
            yield name.rpartition(".")[2], name + _shape(node)
            for member in descendants(node) if node.type == "type_spec" else ():
                if member.type in ("field_declaration", "method_elem"):
                    labels = member.children_by_field_name("name")
                    yield from ((text(label), name + _shape(member)) for label in labels)
        yield from ((name, "imported") for name in self._imports)

    def keys_read(self, node: Node) -> list[KeyRead]:
        return conventional_reads(self, node)

    def _module(self) -> Members:
        name = package_clause(self.root.text)
        return package_in(self.project, folder_of(self.path), name, self.path.endswith("_test.go"))

    @cached_property
    def _imports(self) -> dict[str, Value]:
        lists = (node for node in parts(self.root) if node.type == "import_declaration")
        found = {}
        for spec in (
            node for each in lists for node in descendants(each) if node.type == "import_spec"
        ):
            package = agreed([self.value(spec)])
            last = _VERSION.sub("", field(spec, "path")[1:-1]).rpartition("/")[2]
            usual = (
                package.name if isinstance(package, Members) else re.sub(r"^go-|[-.]go$", "", last)
            )
            found[field(spec, "name") or usual] = package
        return found

    @cached_property
    def _own_in_fragment(self) -> set[str]:
        """What a fragment declares is in no package yet."""
        declared = top_level(self.root) if self.is_fragment else ()
        return {name.rpartition(".")[2] for name, _ in declared}

    @cached_property
    def _has_unnamed_imports(self) -> bool:
        """A library's package need not be named after its path."""
        outside = (name for name, value in self._imports.items() if not isinstance(value, Members))
        return any(
            not re.search(rf"(?<![\w/.]){re.escape(name)}\.\w", self.source)
            for name in outside
            if name != "_"
        )

    def _evaluate(self, node: Node) -> Value:
        match node.type:
            case "identifier" | "type_identifier":
                return self._identifier(node)
            case "selector_expression" if field(node, "field") not in self._own_in_fragment:
                return _member(self.value(child(node, "operand")), field(node, "field"))
            case "qualified_type":
                return self._imports.get(field(node, "package"), UNKNOWN).member(
                    field(node, "name")
                )
            case "call_expression":
                return self.value(child(node, "function")).result()
            case "composite_literal" | "type_assertion_expression":
                return self.type_named(child(node, "type")).instance()
            case "parenthesized_expression" | "unary_expression" if text(node.child(0)) in "(&*":
                return agreed([self.value(node.named_child(0))])
            case "func_literal":
                return function_of("func", [Declared(self, node)])
            case "import_spec":
                return self.module_named(field(node, "path")[1:-1])
        return UNKNOWN

    def _identifier(self, node: Node) -> Value:
        holder, name = node.parent, text(node)
        if holder is None or is_field(node, "name") or _is_being_declared(holder):
            return UNKNOWN
        if holder.type == "literal_element" and is_field(holder, "key"):
            return self._key(holder, name)
        owners = [owner for owner in ancestors(node) if owner != self.root]
        for owner in owners:
            declared = self._scope(owner).get(name, ())
            if local := next((each for each in declared if each.start <= node.start_byte), None):
                return self._local(local, owner, name)
        if name in self._imports:
            return self._imports[name]
        return self._global(node, name, owners)

    def _local(self, local: Local, owner: Node, name: str) -> Value:
        key = (local.declaration.id, name)
        return self.once(key, lambda: self.variable(local.declaration, name))

    def _global(self, node: Node, name: str, owners: list[Node]) -> Value:
        if name in self._own_in_fragment:
            return UNKNOWN
        if is_placed(self) and package_clause(self.root.text) and (found := self.module.find(name)):
            return found
        if _BUILT_IN.fullmatch(name) or "." in self._imports or self.root.has_error:
            return UNKNOWN
        if self.is_fragment:
            return defined_elsewhere(self, name) if is_field(node, "function") else UNKNOWN
        if is_field(node, "operand") and self._has_unnamed_imports:
            return UNKNOWN
        return Missing(
            name,
            self.module.complaint,
            lambda: {
                *self.module.own,
                *(known for owner in owners for known in self._scope(owner)),
            },
        )

    def _key(self, element: Node, name: str) -> Value:
        """`Config{Timeout: 5}` names a field."""
        literal = next(a for a in ancestors(element) if a.type == "literal_value").parent
        named = self.type_named(child(literal, "type"))
        if isinstance(named, GoType) and named.has_fields and name not in named.own:
            return named.missing(name)
        return UNKNOWN

    def _scope(self, owner: Node) -> dict[str, list[Local]]:
        return self.once(owner.id, lambda: read_scope(owner))

    def _has_one_result(self, call: Node) -> bool:
        callee = self.value(child(call, "function"))
        return isinstance(callee, Function) and all(each.results == 1 for each in callee.signatures)


def _member(holder: Value, name: str) -> Value:
    if isinstance(holder, Package) and not name[:1].isupper():
        complaint = f"is not exported by package {holder.name}"
        return Missing(name, complaint, lambda: [each for each in holder.own if each[0].isupper()])
    return holder.member(name)


def _is_being_declared(holder: Node) -> bool:
    statement = holder.parent
    if holder.type != "expression_list" or statement is None:
        return False
    return is_field(holder, "alias") or (
        is_field(holder, "left") and any(part.type == ":=" for part in statement.children)
    )


def _results_taken(call: Node) -> int | None:
    values = call.parent
    statement = values and values.parent
    if not statement or not values or values.type != "expression_list" or len(parts(values)) != 1:
        return None
    if statement.type in ("short_var_declaration", "assignment_statement") and is_field(
        values, "right"
    ):
        return len(parts(child(statement, "left")))
    return None


def _shape(node: Node) -> str:
    return "".join(f"{field(node, 'parameters')}{field(node, 'result')}".split())
