"""Evaluates JavaScript's and TypeScript's names."""

import re
from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial
from pathlib import Path

from tree_sitter import Node

from anchors.languages.ecmascript.reading.bindings import bound
from anchors.languages.ecmascript.reading.declarations import declarations_in, own_name
from anchors.languages.ecmascript.reading.doubts import DYNAMICS, doubt_about_global
from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.exports import Exports, Module
from anchors.languages.ecmascript.reading.functions import function_of
from anchors.languages.ecmascript.reading.guards import is_guarded
from anchors.languages.ecmascript.reading.handlers import HANDLERS
from anchors.languages.ecmascript.reading.modules import aliases_in, module_for
from anchors.languages.ecmascript.reading.receivers import receiver
from anchors.languages.ecmascript.reading.scopes import (
    CLASSES,
    FUNCTIONS,
    BoundName,
    enclosing_scopes,
    read_scope,
)
from anchors.languages.ecmascript.reading.shapes import class_of, key_of, object_of, own_attributes
from anchors.languages.facts import DEFAULT
from anchors.languages.shared.fragments import defined_elsewhere
from anchors.languages.shared.key_conventions import conventional_reads
from anchors.languages.shared.keys import KeyRead
from anchors.languages.shared.signatures import NUMBER, TEXT, TRUTH, Arguments
from anchors.languages.shared.values import (
    UNKNOWN,
    Class,
    Members,
    Missing,
    Outside,
    Promised,
    Value,
    agreed,
)
from anchors.languages.syntax import ancestors, child, field, is_field, parts, text

_LITERALS = {
    "string": TEXT,
    "template_string": TEXT,
    "number": NUMBER,
    "true": TRUTH,
    "false": TRUTH,
}
_KEEPS_ITS_TYPE = ("Object.freeze", "Object.seal")


@cache
def _globals() -> re.Pattern[str]:
    rows = Path(__file__).with_name("globals.txt").read_text(encoding="utf-8").splitlines()
    return re.compile("|".join(word for row in rows[1:] for word in row.split()))


class EcmascriptReader(Evaluator):
    names = frozenset(
        {"identifier", "member_expression", "string", "import_specifier", "export_specifier"}
        | {"shorthand_property_identifier_pattern", "pair_pattern", "nested_type_identifier"}
        | {"shorthand_property_identifier"}
    )
    calls = frozenset({"call_expression", "new_expression"})
    key_reads = frozenset({"call_expression", "subscript_expression", "member_expression"})
    variable_read = (
        r"""(?:(?:process|import\.meta|Bun)\.env(?:\.|\[["'])|Deno\.env\.get\(\s*["'])"""
    )
    variable_words = ("env",)
    handlers = HANDLERS
    dynamics = DYNAMICS

    @cached_property
    def exports(self) -> Exports:
        return Exports(self)

    def look_up(self, node: Node, name: str, as_type: bool = False) -> Value:
        owners = list(enclosing_scopes(node))
        for owner in owners:
            if bindings := self._scope(owner).get(name):
                key = (owner.id, name, as_type)
                return self.once(key, partial(bound, self, name, bindings, as_type))
        if as_type or _globals().fullmatch(name) or self.root.has_error or not _is_used(node):
            return UNKNOWN
        if self.is_fragment:
            is_called = is_field(node, "function", "constructor")
            return defined_elsewhere(self, name) if is_called else UNKNOWN
        if not self.exports.is_es and not re.search(r"\brequire\(|\bexports\b", self.source):
            # A plain script shares its names with the page's other scripts.
            return UNKNOWN
        return Missing(
            name,
            "is neither defined nor imported here",
            lambda: {known for owner in owners for known in self._scope(owner)},
            may_be_global=True,
        )

    def named(self, name: str, node: Node | None) -> Value:
        while node and _is_transparent(node):
            node = (child(node, "arguments") or node).named_child(0)
        if node is None:
            return UNKNOWN
        if node.type in FUNCTIONS:
            return function_of(self, name, [node])
        if node.type == "object":
            return object_of(self, name, node)
        return agreed([self.value(node)])

    def declared(self, annotation: Node | None) -> Value:
        if annotation and annotation.type == "type_annotation":
            annotation = annotation.named_child(0)
        if annotation is None:
            return UNKNOWN
        if annotation.type == "union_type":
            others = [side for side in parts(annotation) if text(side) not in ("null", "undefined")]
            return self.declared(others[0]) if len(others) == 1 else UNKNOWN
        if field(annotation, "name") == "Promise" and (
            inner := child(annotation, "type_arguments")
        ):
            return Promised(self.declared(inner.named_child(0)))
        return self.type_named(annotation).instance()

    def type_named(self, node: Node) -> Value:
        if node.type == "generic_type":
            node = child(node, "name") or node
        if node.type == "type_identifier":
            return self.look_up(node, text(node), as_type=True)
        return agreed([self.value(node)]) if node.type == "nested_type_identifier" else UNKNOWN

    def call(self, node: Node) -> tuple[Node | None, Arguments]:
        listed = child(node, "arguments")
        if listed and listed.type != "arguments":
            return None, Arguments(())
        plain = [each for each in parts(listed) if each.type != "spread_element"]
        has_spread = len(plain) < len(parts(listed))
        literals = tuple("" if has_spread else _LITERALS.get(each.type, "") for each in plain)
        callee = child(node, "function") or child(node, "constructor")
        return callee, Arguments(literals, (), has_spread)

    def imported(self, node: Node) -> list[str]:
        return [text(node)[1:-1]] if node.type == "string" and _names_a_module(node) else []

    def module_named(self, written: str) -> Value:
        return self.once(("module", written), lambda: module_for(self, written))

    def declarations(self) -> Iterator[tuple[str, str]]:
        yield from declarations_in(self.path, self.root, self.exports)
        yield from ((name, "bound") for name in self._scope(self.root))
        yield from ((name, "assigned") for name in own_attributes(self.source))

    def is_deliberate(self, node: Node) -> bool:
        return is_guarded(self, node, self.is_typed)

    def keys_read(self, node: Node) -> list[KeyRead]:
        return conventional_reads(self, node)

    def called_name(self, call: Node) -> str:
        name = super().called_name(call)
        return "" if name in ("require", "import") else name

    def aliases_in(self, row: str, names: Collection[str]) -> list[str]:
        return aliases_in(row, names)

    def doubt_about(self, node: Node, missing: Missing, was_there: bool) -> str | None:
        if missing.may_be_global and not missing.doubt:
            return doubt_about_global(self, missing.name, was_there)
        return super().doubt_about(node, missing, was_there)

    def _module(self) -> Members:
        return self.exports.module()

    def _scope(self, owner: Node) -> dict[str, list[BoundName]]:
        return self.once(owner.id, lambda: read_scope(owner))

    def _evaluate(self, node: Node) -> Value:
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return self._identifier(node)
            case "member_expression" if not _is_assigned(node):
                return self.value(child(node, "object")).member(field(node, "property"))
            case "nested_type_identifier" if isinstance(self.value(child(node, "module")), Module):
                return self.value(child(node, "module")).member(field(node, "name"))
            case "call_expression" | "new_expression":
                return self._result(node)
            case "await_expression":
                return agreed([self.value(node.named_child(0))]).awaited()
            case "parenthesized_expression" | "non_null_expression":
                return agreed([self.value(node.named_child(0))])
            case "this" | "super":
                return receiver(self, node)
            case "string" if _names_a_module(node):
                return self.module_named(text(node)[1:-1])
        return self._declaration(node)

    def _declaration(self, node: Node) -> Value:
        if node.type in ("import_specifier", "export_specifier"):
            source = next(filter(None, (child(each, "source") for each in ancestors(node))), None)
            name = field(node, "name").strip("\"'")
            return self._taken(source, name) if source else self.look_up(node, name)
        if node.type in ("shorthand_property_identifier_pattern", "pair_pattern"):
            declarator = node.parent and node.parent.parent
            is_plain = declarator and declarator.type == "variable_declarator"
            if is_plain and not child(declarator, "type") and not text(node).startswith("["):
                return self.value(child(declarator, "value")).member(key_of(node))
        if node.type in CLASSES:
            return class_of(self, own_name(node) or "class", [node])
        return object_of(self, "object", node) if node.type == "object" else UNKNOWN

    def _identifier(self, node: Node) -> Value:
        holder = node.parent
        if holder and holder.type == "import_clause":
            return self._taken(child(holder.parent, "source"), DEFAULT)
        if holder and holder.type in ("import_specifier", "export_specifier", "namespace_import"):
            return UNKNOWN
        return self.look_up(node, text(node))

    def _taken(self, source: Node | None, name: str) -> Value:
        module = self.value(source)
        if name != DEFAULT:
            return module.member(name)
        return module.default() if isinstance(module, Module) else agreed([module])

    def _result(self, node: Node) -> Value:
        callee = child(node, "function") or child(node, "constructor")
        first = next(iter(parts(child(node, "arguments"))), None)
        if first and first.type == "string" and _names_a_module(first):
            module = agreed([self.value(first)])
            return module if text(callee) == "require" else Promised(module)
        value = self.value(callee).whole()
        is_fitting = (node.type == "new_expression") == isinstance(value, Class)
        return value.result() if is_fitting or isinstance(value, Outside) else UNKNOWN


def _is_transparent(node: Node) -> bool:
    if node.type == "call_expression":
        return field(node, "function") in _KEEPS_ITS_TYPE
    is_constant = node.type == "as_expression" and node.children[-1].type == "const"
    return is_constant or node.type in ("parenthesized_expression", "satisfies_expression")


def _is_used(node: Node) -> bool:
    """Only a name that is called, or has a member taken, can be told from a label or a type."""
    is_in_type = node.parent is not None and node.parent.type.startswith("nested_")
    is_head = node.type == "identifier" and is_field(node, "function", "constructor", "object")
    return is_head and not is_in_type


def _is_assigned(node: Node) -> bool:
    holder = node.parent
    return holder is not None and "assignment" in holder.type and is_field(node, "left")


def _names_a_module(node: Node) -> bool:
    holder = node.parent
    if holder and holder.type == "arguments" and holder.named_child(0) == node:
        return field(holder.parent, "function") in ("require", "import")
    return is_field(node, "source")
