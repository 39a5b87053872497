"""Functions, classes, types and variables of JavaScript and TypeScript."""

from tree_sitter import Node

from anchors.languages.ecmascript.bindings import bound_names, named_type, type_of, unwrapped
from anchors.languages.shared.layout import Layout, braced
from anchors.languages.shared.outline import Outline, dotted
from anchors.languages.syntax import field, parts, text

_LAYOUT = Layout(
    strings=frozenset({"string", "template_string", "template_literal_type"}),
    dropped=frozenset({"decorator"}),
    spaced=frozenset(
        {"conditional_type", "type_parameter", "default_type", "constraint", "class_heritage"}
        | {"mapped_type_clause", "infer_type", "type_predicate"}
    ),
    member_lists=frozenset({"object_type", "interface_body"}),
    with_default=frozenset(
        {"required_parameter", "optional_parameter", "assignment_pattern"}
        | {"object_assignment_pattern"}
    ),
    hidden=frozenset({"arguments", "statement_block", "class_body", "object"}),
)
FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_signature"}
    | {"function_expression", "generator_function", "arrow_function", "method_definition"}
)
CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition"})
_PARAMETER_PROPERTY = frozenset({"accessibility_modifier", "readonly"})
_MODIFIERS = frozenset({"static", "abstract", "async", "get", "set"})


def define(outline: Outline, name: str, node: Node, place: Node) -> None:
    """Define a declaration, or any value, under the name. Uses inside `place` belong to it."""
    kind, head = "constant", f"const {name}"
    if node.type in FUNCTIONS:
        star = "*" if "generator" in node.type else ""
        kind, head = "function", f"{_modifiers(node)}function{star} {name}{_call_shape(node)}"
        if place.type == "variable_declarator" and place.child_by_field_name("type"):
            head = f"const {name}{_typed_function(node, place)}"
        outline.add_type(name, dotted(named_type(node.child_by_field_name("return_type"))))
    elif node.type in CLASSES:
        kind, head = "class", f"{_modifiers(node)}class {name}{_heritage(outline, name, node)}"
    elif node.type == "interface_declaration":
        shape = f"{_heritage(outline, name, node)} {_written(node, 'body')}"
        kind, head = "interface", f"interface {name}{shape}"
    elif node.type == "type_alias_declaration":
        shape = f"{_written(node, 'type_parameters')} = {_written(node, 'value')}"
        kind, head = "type", f"type {name}{shape}"
    elif node.type == "enum_declaration":
        members = parts(node.child_by_field_name("body"))
        names = (_LAYOUT.write(member.child_by_field_name("name") or member) for member in members)
        kind, head = "enum", f"enum {name} {braced(names, ', ')}"
    elif node.type in ("internal_module", "module"):
        kind, head = "namespace", f"namespace {name}"
    outline.define(name, kind, head, place, exported=False)
    if kind in ("class", "interface"):
        _define_members(outline, name, node.child_by_field_name("body"))
    elif node.type == "object":
        _define_members(outline, name, node)


def define_variables(outline: Outline, keyword: str, declarator: Node) -> list[str]:
    names = bound_names(declarator)
    value = unwrapped(declarator.child_by_field_name("value"))
    simple = names == [field(declarator, "name")]
    annotation = _written(declarator, "type") if simple else ""
    if simple and value and value.type in FUNCTIONS | CLASSES:
        define(outline, names[0], value, declarator)
        return names
    for name in names:
        kind = "constant" if keyword == "const" else "variable"
        outline.define(name, kind, f"{keyword} {name}{annotation}", declarator, exported=False)
        outline.add_type(name, type_of(declarator))
    if simple and value and value.type == "object":
        _define_members(outline, names[0], value)
    return names


def _written(node: Node, name: str) -> str:
    return _LAYOUT.write(node.child_by_field_name(name))


def _modifiers(node: Node) -> str:
    return "".join(f"{child.type} " for child in node.children if child.type in _MODIFIERS)


def _call_shape(node: Node) -> str:
    parameters = _written(node, "parameters") or f"({field(node, 'parameter')})"
    return _written(node, "type_parameters") + parameters + _written(node, "return_type")


def _typed_function(function: Node, place: Node) -> str:
    """In `const handle: Handler = (c) => …` only the annotation has the types."""
    return f"{_written(place, 'type')} = {_modifiers(function)}{_call_shape(function)} => ..."


def _heritage(outline: Outline, name: str, node: Node) -> str:
    written = _written(node, "type_parameters")
    for clause in parts(node):
        if clause.type in ("class_heritage", "extends_type_clause"):
            written += " " + _LAYOUT.write(clause)
            for part in parts(clause):
                for base in parts(part) if part.type.endswith("_clause") else [part]:
                    if base.type != "type_arguments":
                        outline.add_base(name, named_type(base) or base)
    return written


def _define_members(outline: Outline, owner: str, body: Node | None) -> None:
    for member in parts(body):
        key = next(filter(None, map(member.child_by_field_name, ("name", "property", "key"))), None)
        if key is None or not key.type.endswith("property_identifier"):
            continue
        name = text(key)
        value = unwrapped(member.child_by_field_name("value"))
        function = member if member.type in _METHODS else value
        if function and function.type in FUNCTIONS | _METHODS:
            define_method(outline, owner, name, function, member)
            continue
        outline.add_type(f"{owner}.{name}", type_of(member))
        # A typed field may be called like any method: `get!: Handler`.
        if member.type in _FIELDS and member.child_by_field_name("type"):
            head = f"{_modifiers(member)}{name}{_written(member, 'type')}"
            outline.define(f"{owner}.{name}", "property", head, member, _is_public(member, name))


def define_method(outline: Outline, owner: str, name: str, function: Node, place: Node) -> None:
    modifiers = _modifiers(place) + ("" if function is place else _modifiers(function))
    head = modifiers + name + _call_shape(function)
    if place.type in _FIELDS and place.child_by_field_name("type"):
        head = _modifiers(place) + name + _typed_function(function, place)
    outline.define(f"{owner}.{name}", "method", head, place, _is_public(place, name))
    returned = named_type(function.child_by_field_name("return_type"))
    outline.add_type(f"{owner}.{name}", dotted(returned))
    for parameter in parts(function.child_by_field_name("parameters")):
        if any(child.type in _PARAMETER_PROPERTY for child in parameter.children):
            outline.add_type(f"{owner}.{field(parameter, 'pattern')}", type_of(parameter))


def _is_public(member: Node, name: str) -> bool:
    access = (text(child) for child in member.children if child.type == "accessibility_modifier")
    return not name.startswith("#") and next(access, "public") == "public"
