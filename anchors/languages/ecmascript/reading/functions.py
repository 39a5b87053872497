"""The signatures of JavaScript's and TypeScript's functions."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.scopes import parameters_of
from anchors.languages.shared.signatures import NUMBER, TEXT, TRUTH, Parameter, Signature
from anchors.languages.shared.values import UNKNOWN, Function, Value
from anchors.languages.syntax import (
    ancestors,
    child,
    descendants,
    field,
    is_field,
    line,
    one_line,
    text,
)

_TAKES = {"string": TEXT, "number": NUMBER, "boolean": TRUTH}
# A parameter of such a type may be left out, or its type may turn out to be so.
_MAY_BE_VOID = re.compile(r"\bvoid\b")
_TESTS = frozenset({"&&", "||", "??", "==", "===", "!=", "!==", "instanceof", "!", "typeof"})
_HANDS_ON = frozenset({"arguments", "assignment_expression", "variable_declarator", "array"})


def function_of(reader: Evaluator, name: str, forms: Sequence[Node]) -> Value:
    if any(_is_decorated(form) for form in forms):
        return UNKNOWN
    # Callers see only the overloads, not the implementation.
    visible = [form for form in forms if child(form, "body") is None] or forms
    signatures = [_signature(name, form, reader.is_typed) for form in visible]

    def returns(_: int) -> Value:
        return reader.declared(child(visible[0], "return_type")) if len(visible) == 1 else UNKNOWN

    return Function(name, reader.path, line(visible[0]), signatures, returns)


def _is_decorated(form: Node) -> bool:
    """TypeScript keeps a decorated method's type, but JavaScript makes no such promise."""
    return child(form, "decorator") is not None


def _signature(name: str, function: Node, is_typed: bool) -> Signature:
    parameters, shown, has_rest, unclear = [], [], False, set()
    for node in parameters_of(function):
        pattern = child(node, "pattern") or child(node, "left") or node
        default = child(node, "value") or child(node, "right")
        label = text(pattern) if pattern.type != "object_pattern" else "{…}"
        is_optional = node.type == "optional_parameter"
        shown.append(label + "?" * is_optional + field(node, "type") + " = …" * bool(default))
        if pattern.type == "rest_pattern":
            has_rest = True
        elif pattern.type != "this":
            annotation = field(node, "type").lstrip(": ")
            required = not (is_optional or default or _MAY_BE_VOID.search(annotation))
            if required and not is_typed:
                need = _need(function, pattern)
                required = need is not False
                unclear |= {label} if need is None else set()
            parameters.append(Parameter(label, required, takes=_TAKES.get(annotation, "")))
    if not is_typed:
        # After an optional one, nothing can be required.
        first = next((n for n, p in enumerate(parameters) if not p.required), len(parameters))
        unclear |= {parameter.name for parameter in parameters[first:]}
        has_rest = has_rest or _takes_anything(function)
    written = one_line(f"{name}({', '.join(shown)})")
    return Signature(written, tuple(parameters), has_rest, unclear=frozenset(unclear))


def _takes_anything(function: Node) -> bool:
    body = child(function, "body")
    is_stub = (
        body is None or not body.named_child_count or text(body.named_child(0)).startswith("throw")
    )
    return (is_stub and not parameters_of(function)) or _reads_arguments(body)


def _reads_arguments(body: Node | None) -> bool:
    nodes = descendants(body) if body and "arguments" in text(body) else ()
    return any(node.type == "identifier" and text(node) == "arguments" for node in nodes)


def _need(function: Node, pattern: Node) -> bool | None:
    """Whether plain JavaScript needs the argument: None if the function only hands it on."""
    name, body = text(pattern), child(function, "body")
    if pattern.type != "identifier" or body is None:
        return True
    if _reads_arguments(body) or _is_documented_optional(function, name):
        return False
    uses = [n for n in (body, *descendants(body)) if "identifier" in n.type and text(n) == name]
    uses = [use for use in uses if use.type != "property_identifier"]
    if any(map(_is_tested, uses)):
        return False
    return True if any(use.parent and use.parent.type not in _HANDS_ON for use in uses) else None


def _is_tested(use: Node) -> bool:
    holder = use.parent
    if holder is None:
        return False
    if holder.type == "parenthesized_expression":
        return is_field(holder, "condition", "value")
    return (
        is_field(use, "condition")
        or field(holder, "operator") in _TESTS
        or (holder.type.endswith("assignment_expression") and is_field(use, "left"))
        or holder.type == "spread_element"
        or text(holder).startswith(f"{text(use)}?.")
        # `isFunction(callback)`
        or (
            holder.type == "arguments"
            and bool(re.search(r"\bis[A-Z]", field(holder.parent, "function")))
        )
    )


def _is_documented_optional(function: Node, name: str) -> bool:
    optional = re.compile(
        rf"(?:\[|[=?]\}} *|undefined.*\}} *){re.escape(name)}\b|\b{re.escape(name)}\b.*optional",
        re.IGNORECASE,
    )
    for node in (function, *ancestors(function)):
        if (before := node.prev_named_sibling) and before.type == "comment":
            return bool(optional.search(text(before)))
        if node.type.endswith(("statement", "definition")):
            break
    return False
