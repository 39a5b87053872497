"""Facts from Go source."""

import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from anchors.languages.facts import STAR, FileFacts
from anchors.languages.go.grammar import GRAMMAR, parse
from anchors.languages.shared.layout import Layout, braced
from anchors.languages.shared.outline import Outline, dotted
from anchors.languages.shared.recovery import recovered_facts
from anchors.languages.syntax import captures, field, leading_comments, parts, summary_of, text

_QUERIES = (Path(__file__).with_name("queries") / "go.scm",)
_LAYOUT = Layout(
    strings=frozenset(),
    # Struct tags can hold default values.
    dropped=frozenset({"raw_string_literal", "interpreted_string_literal"}),
    spaced=frozenset(),
    named_then_typed=frozenset(
        {"parameter_declaration", "variadic_parameter_declaration", "field_declaration"}
        | {"type_parameter_declaration", "method_elem", "function_type"}
    ),
    member_lists=frozenset({"field_declaration_list"}),
)
_DECLARATION = re.compile(rb"^(?:import|func|type|const|var) ", re.MULTILINE)
_GROUPS = frozenset(
    {"type_declaration", "const_declaration", "var_declaration", "var_spec_list", "ERROR"}
)


def read_facts(source: bytes) -> FileFacts:
    return recovered_facts(source, lambda part: parse(part).root_node, _extract, _DECLARATION)


def _extract(root: Node, source: bytes) -> FileFacts:
    outline = Outline(source, (), _type_of)
    package = ""
    for node in _declarations(root):
        if node.type == "package_clause":
            package = text(node.children[-1])
        elif node.type in ("function_declaration", "method_declaration"):
            _define_function(outline, node)
        elif node.type in ("type_spec", "type_alias"):
            _define_type(outline, node)
        elif node.type in ("const_spec", "var_spec"):
            _define_values(outline, node)
    found = captures(GRAMMAR, _QUERIES, root)
    for node in found.get("import", []):
        alias = field(node, "name")
        name, alias = (STAR, "") if alias == "." else ("", alias)
        outline.add_import(node, field(node, "path")[1:-1], name, alias)
    for node in found.get("binding", []):
        outline.add_locals(_bound_names(node), node)
    keys = {node.start_byte for node in found.get("key", [])}
    references = outline.mentions(
        [n for n in found.get("reference", []) if n.start_byte not in keys]
    )
    summary = next(filter(None, map(summary_of, leading_comments(root))), "")
    return outline.facts(
        outline.mentions(found.get("call", [])), references, summary, root, package or "_"
    )


def _declarations(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _GROUPS:
            yield from _declarations(child)
        else:
            yield child


def _is_public(name: str) -> bool:
    return name[:1].isupper()


def _written(node: Node, name: str) -> str:
    return _LAYOUT.write(node.child_by_field_name(name))


def _define_function(outline: Outline, node: Node) -> None:
    name = field(node, "name")
    head = name + _written(node, "type_parameters") + _written(node, "parameters")
    pieces = ("func", _written(node, "receiver"), head, _written(node, "result"))
    receivers = parts(node.child_by_field_name("receiver"))
    qualified = f"{_type_of(receivers[0])}.{name}" if receivers else name
    kind = "method" if receivers else "function"
    outline.define(qualified, kind, " ".join(filter(None, pieces)), node, _is_public(name))
    result = node.child_by_field_name("result")
    if result and result.type == "parameter_list":
        result = next((first.child_by_field_name("type") for first in parts(result)), None)
    outline.add_type(qualified, dotted(_named_type(result)))


def _define_type(outline: Outline, node: Node) -> None:
    name = field(node, "name")
    body = node.child_by_field_name("type")
    kind, shape = "type", _LAYOUT.write(body)
    if body and body.type == "struct_type":
        shape = "struct " + braced(_fields(outline, name, body))
    elif body and body.type == "interface_type":
        kind, shape = "interface", "interface " + braced(map(_LAYOUT.write, parts(body)))
    elif node.type == "type_alias":
        shape = f"= {shape}"
        outline.add_type(name, dotted(_named_type(body)))
    declaration = f"type {name}{_written(node, 'type_parameters')} {shape}"
    outline.define(name, kind, declaration, node, _is_public(name))
    for member in parts(body) if kind == "interface" else []:
        if method := field(member, "name"):
            signature = _LAYOUT.write(member)
            outline.define(f"{name}.{method}", "method", signature, member, _is_public(method))
        elif len(embedded := parts(member)) == 1:
            outline.add_base(name, _named_type(embedded[0]))


def _fields(outline: Outline, owner: str, struct: Node) -> Iterator[str]:
    """Record the types of a struct's fields, and yield those that other packages can see."""
    for member in parts(struct.children[-1]):
        names = [text(name) for name in member.children_by_field_name("name")]
        for name in names:
            outline.add_type(f"{owner}.{name}", _type_of(member))
        if not names:
            outline.add_base(owner, _named_type(member.child_by_field_name("type")))
        if not names or any(map(_is_public, names)):
            yield _LAYOUT.write(member)


def _define_values(outline: Outline, node: Node) -> None:
    keyword, kind = ("const", "constant") if node.type == "const_spec" else ("var", "variable")
    for name in _bound_names(node):
        declaration = f"{keyword} {name} {_written(node, 'type')}".rstrip()
        outline.define(name, kind, declaration, node, _is_public(name))
        outline.add_type(name, _type_of(node))


def _bound_names(node: Node) -> list[str]:
    listed = node.child_by_field_name("left") or node.child_by_field_name("alias")
    names = parts(listed) if listed else node.children_by_field_name("name")
    return [name for name in map(text, names) if name not in ("_", ",")]


def _named_type(node: Node | None) -> Node | None:
    while node and node.type in ("pointer_type", "generic_type", "parenthesized_type"):
        node = next(iter(parts(node)), None)
    return node if node and node.type in ("type_identifier", "qualified_type") else None


def _type_of(binding: Node) -> str:
    if declared := binding.child_by_field_name("type"):
        return dotted(_named_type(declared))
    values = parts(binding.child_by_field_name("right") or binding.child_by_field_name("value"))
    if binding.type not in ("short_var_declaration", "var_spec") or len(values) != 1:
        return ""
    # In `value, err := f()` only the first name has the function's type.
    if _bound_names(binding)[1:] not in ([], ["err"], ["ok"]):
        return ""
    value = values[0]
    if value.type == "unary_expression":
        value = value.children[-1]
    if value.type == "call_expression":
        return dotted(value.child_by_field_name("function"))
    return dotted(_named_type(value.child_by_field_name("type")))
