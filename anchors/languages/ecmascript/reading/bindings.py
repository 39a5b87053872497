"""The value that its declarations give a name."""

from collections.abc import Sequence

from anchors.languages.ecmascript.reading.evaluator import Evaluator
from anchors.languages.ecmascript.reading.functions import function_of
from anchors.languages.ecmascript.reading.scopes import CLASSES, FUNCTIONS, BoundName
from anchors.languages.ecmascript.reading.shapes import class_of, object_of
from anchors.languages.shared.values import UNKNOWN, Value, agreed
from anchors.languages.syntax import ancestors, child, text


def bound(reader: Evaluator, name: str, bindings: Sequence[BoundName], as_type: bool) -> Value:
    declarations = list(dict.fromkeys(binding.declaration for binding in bindings))
    kinds = {each.type for each in declarations}
    if kinds <= CLASSES | {"interface_declaration"}:
        return reader.once(
            ("class", declarations[0].id), lambda: class_of(reader, name, declarations)
        )
    if kinds <= FUNCTIONS:
        is_settled = not as_type and name not in reader.reassigned
        return function_of(reader, name, declarations) if is_settled else UNKNOWN
    if len(declarations) > 1:
        return UNKNOWN
    declaration, identifier = bindings[0]
    match declaration.type:
        case "import_specifier":
            return agreed([reader.value(declaration)])
        case "import_clause":
            return agreed([reader.value(identifier)])
        case "namespace_import" | "import_require_clause":
            sources = (child(each, "source") for each in ancestors(identifier))
            return agreed([reader.value(next(filter(None, sources), None))])
        case "type_alias_declaration":
            body = child(declaration, "value")
            return (
                class_of(reader, name, [body]) if body and body.type == "object_type" else UNKNOWN
            )
        case "enum_declaration" if not as_type:
            return object_of(reader, name, child(declaration, "body") or declaration)
    return UNKNOWN if as_type else _variable(reader, name, bindings[0])


def _variable(reader: Evaluator, name: str, binding: BoundName) -> Value:
    declaration, identifier = binding
    holder = identifier.parent
    if holder == declaration and (annotation := child(declaration, "type")):
        return reader.declared(annotation)
    statement = declaration.parent
    if declaration.type != "variable_declarator" or statement is None or holder is None:
        return UNKNOWN
    if name in reader.reassigned and text(statement.child(0)) != "const":
        return UNKNOWN
    if holder == declaration:
        return reader.named(name, child(declaration, "value"))
    # `{ name }` or `{ key: name }`, with no default.
    is_taken = holder.type in ("object_pattern", "pair_pattern")
    return agreed(
        [reader.value(holder if holder.type == "pair_pattern" else identifier)] * is_taken
    )
