"""Evaluates Python's names."""

import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from anchors.languages.python.reading import modules
from anchors.languages.python.reading.declarations import declarations_in
from anchors.languages.python.reading.definitions import class_of, function_of, owner_of
from anchors.languages.python.reading.doubts import DYNAMICS
from anchors.languages.python.reading.evaluator import Evaluator
from anchors.languages.python.reading.guards import is_guarded
from anchors.languages.python.reading.handlers import HANDLERS
from anchors.languages.python.reading.scopes import (
    IMPORTS,
    BoundNames,
    decorators,
    enclosing_scopes,
    read_scope,
)
from anchors.languages.shared.fragments import defined_elsewhere, is_placed, located
from anchors.languages.shared.key_conventions import conventional_reads
from anchors.languages.shared.keys import KeyRead
from anchors.languages.shared.signatures import NUMBER, TEXT, Arguments
from anchors.languages.shared.values import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Members,
    Missing,
    Outside,
    Value,
    agreed,
)
from anchors.languages.syntax import ancestors, child, field, is_field, parts, text

_BUILT_IN = frozenset(dir(builtins)) | {
    *("WindowsError", "PythonFinalizationError", "reveal_type", "get_ipython", "display", "_"),
    *("unicode", "basestring", "long", "xrange", "unichr", "raw_input", "buffer", "reload"),
}
_DYNAMIC_MODULE = re.compile(
    r"\b(?:globals|vars)\(\)|^locals\(\)|sys\.modules\[__name__|\bexec_?\(", re.MULTILINE
)
_GLOBAL = re.compile(r"^[ \t]+global[ \t]+([\w, ]+)", re.MULTILINE)
_OPTIONAL = re.compile(r"(?:\w+\.)?(?:Optional|Final|ClassVar|Annotated)")
_EXPECTS_ABSENCE = re.compile(r"[rR]aises\((?:Import|ModuleNotFound)Error")
_LITERALS = {"integer": NUMBER, "float": NUMBER, "string": TEXT}


class PythonReader(Evaluator):
    names = frozenset({"identifier", "attribute", "dotted_name", "relative_import"})
    calls = frozenset({"call"})
    key_reads = frozenset({"call", "subscript"})
    variable_read = r"""(?:(?:os\.)?environ(?:\[|\.get\(\s*)|os\.getenv\(\s*)["']"""
    variable_words = ("environ", "getenv")
    handlers = HANDLERS
    dynamics = DYNAMICS

    def _module(self) -> Members:
        scope = self.scope(self.root)
        inner = [self._submodules] if modules.is_package(self.path) else []
        return Members(
            self.path,
            self.path,
            scope.bindings,
            self._exported,
            parents=lambda: [*self._stars, *inner],
            is_open=self._is_dynamic or "__getattr__" in scope.bindings,
            built_in=lambda name: name.startswith("__") or self.may_hide(name),
            complaint=f"is not defined in {self.path}",
        )

    def scope(self, owner: Node) -> BoundNames:
        return self.once(owner.id, lambda: self._read_scope(owner))

    def bound(self, statements: Sequence[Node]) -> Value:
        if statements and all(each.type == "function_definition" for each in statements):
            key = ("function", statements[0].id)
            return self.once(key, lambda: function_of(self, statements))
        return agreed([self._bound_by(statement) for statement in statements])

    def declared(self, annotation: Node | None) -> Value:
        while annotation and annotation.type == "type":
            annotation = annotation.named_child(0)
        if annotation is None:
            return UNKNOWN
        if annotation.type in ("binary_operator", "union_type"):
            others = [side for side in parts(annotation) if text(side) != "None"]
            return self.declared(others[0]) if len(others) == 1 else UNKNOWN
        if annotation.type in ("generic_type", "subscript"):
            head, first = parts(annotation)[:2]
            if not _OPTIONAL.fullmatch(text(head)):
                return self.value(head).instance()
            return self.declared(parts(first)[0] if first.type == "type_parameter" else first)
        if annotation.type == "string":
            return self._look_up(annotation, text(annotation).strip("\"'")).instance()
        return self.value(annotation).instance()

    def call(self, node: Node) -> tuple[Node | None, Arguments]:
        listed = child(node, "arguments")
        given = parts(listed) if listed and listed.type == "argument_list" else [node]
        positional = [a for a in given if a.type != "keyword_argument" and "splat" not in a.type]
        has_spread = any("splat" in each.type for each in given)
        return child(node, "function"), Arguments(
            tuple("" if has_spread else _LITERALS.get(each.type, "") for each in positional),
            tuple(field(each, "name") for each in given if each.type == "keyword_argument"),
            has_spread,
        )

    def imported(self, node: Node) -> list[str]:
        if node.type == "import_statement":
            return [field(item, "name") or text(item) for item in parts(node)]
        return [field(node, "module_name")] if node.type == "import_from_statement" else []

    def declarations(self) -> Iterator[tuple[str, str]]:
        return declarations_in(self.root, self.scope)

    def is_deliberate(self, node: Node) -> bool:
        return is_guarded(self, node)

    def expects_absence(self, line: int) -> bool:
        return bool(_EXPECTS_ABSENCE.search(self.rows[max(line - 2, 0)]))

    def keys_read(self, node: Node) -> list[KeyRead]:
        return conventional_reads(self, node)

    def aliases_in(self, row: str, names: Collection[str]) -> list[str]:
        return [alias for name, alias in re.findall(r"(\w+) as (\w+)", row) if name in names]

    def _read_scope(self, owner: Node) -> BoundNames:
        scope = read_scope(owner)
        for names in _GLOBAL.findall(self.source) if owner == self.root else ():
            for name in re.findall(r"\w+", names):
                scope.bindings.setdefault(name, []).append(owner)
        return scope

    @cached_property
    def _stars(self) -> list[Value]:
        return [agreed([self.value(module)]) for module in self.scope(self.root).stars]

    @cached_property
    def _is_dynamic(self) -> bool:
        return bool(_DYNAMIC_MODULE.search(self.source))

    def _exported(self, name: str) -> Value:
        value = self.bound(self.scope(self.root).bindings[name])
        # In a package, `from .parse import parse` leaves the name to whichever came last.
        is_module_too = modules.is_package(self.path) and name in self._submodules.own
        return UNKNOWN if is_module_too and not isinstance(value, Members | Function) else value

    @cached_property
    def _submodules(self) -> Members:
        return modules.package_members(self.project, self.path)

    def _evaluate(self, node: Node) -> Value:
        match node.type:
            case "identifier":
                return self._look_up(node, text(node)) if _is_read(node) else UNKNOWN
            case "attribute":
                return self._attribute(node)
            case "call":
                return self.value(child(node, "function")).result()
            case "await":
                return self.value(node.named_child(0)).awaited()
            case "parenthesized_expression":
                return agreed([self.value(node.named_child(0))])
            case "class_definition":
                return class_of(self, node)
            case "dotted_name" | "relative_import":
                return self._import_item(node)
        return UNKNOWN

    def _attribute(self, node: Node) -> Value:
        holder, name = child(node, "object"), field(node, "attribute")
        if node.parent and not node.parent.type.endswith("_operator") and is_field(node, "left"):
            return UNKNOWN
        if text(holder) != "super()":
            return self.value(holder).member(name)
        owner = next((each for each in ancestors(node) if each.type == "class_definition"), None)
        own = self.value(owner)
        if not isinstance(own, Class) or len(own.bases) != 1 or name == "__new__":
            return UNKNOWN
        return own.bases[0].instance().member(name)

    def _look_up(self, node: Node, name: str) -> Value:
        owners = list(enclosing_scopes(node))
        for owner in owners:
            if statements := self.scope(owner).bindings.get(name):
                # A class body reads the module's name until it has bound its own.
                is_early = (
                    owner.type == "class_definition" and node.start_byte < statements[0].end_byte
                )
                return UNKNOWN if is_early else self.bound(statements)
        if name in _BUILT_IN or name.startswith("__") or not name.isidentifier():
            return UNKNOWN
        stars = Members("", self.path, (), lambda _: UNKNOWN, parents=lambda: self._stars)
        if found := stars.find(name):
            return found
        if self.is_fragment:
            return defined_elsewhere(self, name) if is_field(node, "function") else UNKNOWN
        if self._is_dynamic or self.root.has_error:
            return UNKNOWN
        return Missing(
            name,
            "is neither defined nor imported here",
            lambda: {known for owner in owners for known in self.scope(owner).bindings},
        )

    def _bound_by(self, statement: Node) -> Value:
        holder = statement.parent
        if statement.type == "class_definition":
            return self.value(statement)
        if statement.type == "aliased_import":
            return self.value(child(statement, "name"))
        if statement.type == "dotted_name":
            is_whole = holder is not None and holder.type == "import_statement"
            return (
                self.module_named(text(statement).partition(".")[0])
                if is_whole
                else self.value(statement)
            )
        if holder and holder.type == "parameters":
            return self._parameter(statement, holder)
        target = child(statement, "left")
        if statement.type != "assignment" or not target or "pattern" in target.type:
            return UNKNOWN
        if annotation := child(statement, "type"):
            return self.declared(annotation)
        value = self.value(child(statement, "right"))
        # A function that is put on an object or a class is called in another way from there.
        is_attribute = target.type == "attribute" or owner_of(statement) is not None
        is_callable = not isinstance(value, Class) and value.callee()
        return UNKNOWN if is_attribute and (is_callable or _is_descriptor(value)) else value

    def _parameter(self, parameter: Node, parameters: Node) -> Value:
        function = parameters.parent
        if text(parameter) == "self" and function and parameter == parameters.named_child(0):
            is_static = (
                "staticmethod" in decorators(function) or field(function, "name") == "__new__"
            )
            return UNKNOWN if is_static else self.value(owner_of(function)).instance()
        return (
            UNKNOWN if text(parameter).startswith("*") else self.declared(child(parameter, "type"))
        )

    def _import_item(self, node: Node) -> Value:
        statement = node.parent
        if statement and statement.type == "aliased_import":
            statement = statement.parent
        if statement is None or statement.type not in IMPORTS:
            return UNKNOWN
        origin = child(statement, "module_name")
        if origin is None or origin == node:
            is_future = statement.type == "future_import_statement"
            return UNKNOWN if is_future else self.module_named("".join(text(node).split()))
        module = self.value(origin)
        if isinstance(module, Members) and module.path == self.path:
            return modules.submodule(self.project, self.path, text(node)) or module.member(
                text(node)
            )
        return module.member(text(node))

    def module_named(self, written: str) -> Value:
        def find(path: str) -> Value:
            return modules.imported_module(self.project, path, written)

        def anywhere() -> Value:
            climbs = len(written) - len(written.lstrip(".")) - 1
            return located(self, written, find, written.rpartition(".")[2], climbs)

        is_settled = is_placed(self) or not written.startswith(".")
        found = self.once(written, lambda: find(self.path) if is_settled else anywhere())
        is_own = isinstance(found, Members) and found.path == self.path and written[0] != "."
        return Outside(written) if is_own and not modules.is_package(self.path) else found


def _is_descriptor(value: Value) -> bool:
    return isinstance(value, Instance) and any("__get__" in e.own for e in value.type.lineage())


def _is_read(node: Node) -> bool:
    holder = node.parent
    if holder is None or holder.type in ("dotted_name", "aliased_import", "keyword_pattern"):
        return False
    if holder.type == "member_type":
        return False
    if (
        holder.type.endswith(("parameters", "parameter", "splat_pattern"))
        and holder.type != "type_parameter"
    ):
        return is_field(node, "value")
    return not is_field(node, "attribute", "name")
