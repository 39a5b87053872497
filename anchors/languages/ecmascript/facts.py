"""Facts from a JavaScript or TypeScript module, whether ES or CommonJS."""

import re
from functools import partial
from pathlib import Path

from tree_sitter import Node

from anchors.languages.ecmascript import imports
from anchors.languages.ecmascript.bindings import bound_names, is_name, type_of, unwrapped
from anchors.languages.ecmascript.declarations import (
    CLASSES,
    FUNCTIONS,
    define,
    define_method,
    define_variables,
)
from anchors.languages.ecmascript.grammar import grammar_of, parse
from anchors.languages.facts import DEFAULT, STAR, FileFacts
from anchors.languages.shared.outline import Outline, dotted
from anchors.languages.shared.recovery import recovered_facts
from anchors.languages.syntax import captures, field, leading_comments, parts, summary_of, text

_ALL, _JSX, _TYPED = (
    Path(__file__).with_name("queries") / f"{name}.scm"
    for name in ("ecmascript", "jsx", "typescript")
)
_QUERIES = {"javascript": (_ALL, _JSX), "typescript": (_ALL, _TYPED), "tsx": (_ALL, _TYPED, _JSX)}
_NAMED = (
    FUNCTIONS
    | CLASSES
    | {"interface_declaration", "type_alias_declaration", "enum_declaration"}
    | {"internal_module", "module"}
)
_DECLARATION = re.compile(
    rb"^(?:export|import|async|class|function|interface|type|const|var) ", re.MULTILINE
)
_COMMONJS_EXPORT = re.compile(r"module\.exports|(?:module\.)?exports\.([\w$]+)")
_JSX_PRAGMA = re.compile(r"@jsxImportSource\s+([^\s*]+)")
_PROTOTYPE_METHOD = re.compile(r"([\w$]+)(?:\.prototype)?\.([\w$]+)")


def read_facts(dialect: str, source: bytes) -> FileFacts:
    return recovered_facts(
        source,
        lambda part: parse(dialect, part).root_node,
        partial(_extract, dialect),
        _DECLARATION,
    )


def _extract(dialect: str, root: Node, source: bytes) -> FileFacts:
    outline = Outline(source, ("this", "super"), type_of)
    for statement in root.named_children:
        _read_statement(outline, statement)
    _mark_exported(outline)
    found = captures(grammar_of(dialect), _QUERIES[dialect], root)
    for node in sorted(found.get("import", []), key=lambda node: node.start_byte):
        imports.add_statement(outline, node)
    _add_locals(outline, found)
    imports.add_other_loads(outline, found.get("load", []))
    comments = leading_comments(root)
    summary = next(filter(None, map(summary_of, comments)), "")
    if dialect != "typescript" and (pragma := _JSX_PRAGMA.search("".join(comments))):
        outline.add_import(root, f"{pragma[1]}/jsx-runtime")
    calls = outline.mentions(found.get("call", []))
    bound, named = outline.bound_names(), outline.mentions(found.get("reference", []))
    references = [mention for mention in named if mention[1].partition(b".")[0] in bound]
    return outline.facts(calls, references, summary, root)


def _read_statement(outline: Outline, node: Node) -> list[str]:
    """Define what the statement declares, and return those names."""
    if node.type == "export_statement":
        _read_export(outline, node)
    elif node.type in ("ERROR", "ambient_declaration", "expression_statement"):
        return [name for child in node.named_children for name in _read_statement(outline, child)]
    elif node.type in ("lexical_declaration", "variable_declaration"):
        return _read_variables(outline, node)
    elif node.type == "assignment_expression":
        _read_assignment(outline, node)
    elif node.type in _NAMED and (name := dotted(node.child_by_field_name("name"))):
        define(outline, name, node, node)
        return [name]
    return []


def _read_variables(outline: Outline, node: Node) -> list[str]:
    names = []
    for declarator in parts(node):
        value = declarator.child_by_field_name("value")
        if imports.loaded_module(value)[0]:
            names += bound_names(declarator)
            continue
        names += define_variables(outline, text(node.child(0)), declarator)
        # `var app = exports = module.exports = {}`
        while value and value.type == "assignment_expression":
            if field(value, "left") == "module.exports":
                outline.exports[DEFAULT] = field(declarator, "name")
            value = value.child_by_field_name("right")
    return names


def _read_export(outline: Outline, node: Node) -> None:
    if node.child_by_field_name("source"):
        return
    keywords = {child.type for child in node.children}
    if declaration := node.child_by_field_name("declaration"):
        for name in _read_statement(outline, declaration):
            outline.exports[DEFAULT if DEFAULT in keywords else name] = name
    elif DEFAULT in keywords or "=" in keywords:
        _export_value(outline, DEFAULT, parts(node)[-1] if parts(node) else None, node)
    for clause in parts(node):
        for specifier in parts(clause) if clause.type == "export_clause" else []:
            name, alias = imports.specifier_names(specifier)
            outline.exports[alias] = name


def _read_assignment(outline: Outline, node: Node) -> None:
    value: Node | None = node
    targets = []
    while value and value.type == "assignment_expression":
        targets.append(dotted(value.child_by_field_name("left")))
        value = unwrapped(value.child_by_field_name("right"))
    if value is None:
        return
    for target in targets:
        method = _PROTOTYPE_METHOD.fullmatch(target) if value.type in FUNCTIONS else None
        if export := _COMMONJS_EXPORT.fullmatch(target):
            _export_commonjs(outline, export[1] or DEFAULT, value, node)
        elif method and method[1] in outline.definitions:
            define_method(outline, method[1], method[2], value, node)


def _export_commonjs(outline: Outline, public: str, value: Node | None, place: Node) -> None:
    module, name = imports.loaded_module(value)
    if public == DEFAULT and not name:
        outline.add_forward(place, module, STAR, "")
    if public != DEFAULT or value is None or value.type != "object":
        _export_value(outline, public, value, place)
        return
    for member in parts(value):
        if member.type == "spread_element":
            outline.add_forward(member, imports.loaded_module(member.children[-1])[0], STAR, "")
            continue
        name = imports.unquoted(field(member, "key") or field(member, "name") or text(member))
        if is_name(name):
            _export_value(outline, name, member.child_by_field_name("value") or member, member)


def _export_value(outline: Outline, public: str, value: Node | None, place: Node) -> None:
    value = unwrapped(value)
    # Compilers open a module with `exports.a = void 0`.
    if value is None or (value.type == "unary_expression" and text(value) == "void 0"):
        return
    module, name = imports.loaded_module(value)
    if module:
        outline.add_forward(place, module, name, public)
    elif value.type in ("identifier", "shorthand_property_identifier"):
        outline.exports[public] = text(value)
    else:
        own_name = field(value, "name") if public == DEFAULT and value.type in _NAMED else ""
        outline.exports[public] = own_name or public
        define(outline, own_name or public, value, place)


def _mark_exported(outline: Outline) -> None:
    exported = set(outline.exports.values())
    for name, symbol in outline.definitions.items():
        owner, _, member = name.partition(".")
        public = owner in exported and (symbol.exported or not member)
        outline.definitions[name] = symbol._replace(exported=public)


def _add_locals(outline: Outline, found: dict[str, list[Node]]) -> None:
    for node in found.get("parameters", []):
        for parameter in parts(node):
            outline.add_locals(bound_names(parameter), parameter)
    for node in sorted(found.get("binding", []), key=lambda node: node.start_byte):
        if not (node.type == "variable_declarator" and imports.add_declarator(outline, node)):
            scope = outline.scope_at(node.start_byte)
            outline.add_locals((name for name in bound_names(node) if name != scope), node)
    for node in sorted(found.get("field", []), key=lambda node: node.start_byte):
        name = field(node, "left").removeprefix("this.")
        if owner := outline.class_at(node.start_byte):
            outline.add_type(f"{owner}.{name}", type_of(node))
