"""Facts from Python source."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.facts import STAR, FileFacts
from anchors.languages.python.assignments import add_assignments, annotated_type
from anchors.languages.python.flat import flattened
from anchors.languages.python.names import find_names
from anchors.languages.python.skeleton import statements_of
from anchors.languages.shared.layout import HIDDEN, Layout
from anchors.languages.shared.outline import Outline, dotted
from anchors.languages.shared.recovery import recovered_facts
from anchors.languages.syntax import field, parts, summary_of, text

_LAYOUT = Layout(
    strings=frozenset({"string", "concatenated_string"}),
    dropped=frozenset({"line_continuation"}),
    spaced=frozenset(),
    with_default=frozenset({"default_parameter", "typed_default_parameter", "keyword_argument"}),
    hidden=frozenset({"lambda", "dictionary", "call"}),
)
# Statements whose definitions still belong to the module or class around them.
_TRANSPARENT = frozenset(
    {"block", "ERROR", "if_statement", "elif_clause", "else_clause", "with_statement"}
    | {"try_statement", "except_clause", "finally_clause"}
)
_COMPOUND = (
    _TRANSPARENT
    | {"for_statement", "while_statement", "match_statement", "case_clause"}
    | {"decorated_definition"}
)
_PATTERNS = frozenset(
    {
        "pattern_list",
        "tuple_pattern",
        "list_pattern",
    }
    | {"list_splat_pattern", "dictionary_splat_pattern"}
)
# These decorators change how a method is called, so they belong to its signature.
_CALLING_STYLES = frozenset({"@property", "@cached_property", "@staticmethod", "@classmethod"})
# Most parameter lists are this simple, and need no walk of their nodes.
_PLAIN_PARAMETERS = re.compile(r"\((?:\*{0,2}\w+(?:=\w+)?(?:, \*{0,2}\w+(?:=\w+)?)*)?\)")
_PLAIN_DEFAULT = re.compile(r"=\w+")
_EXPORT_LIST = re.compile(r"__all__\b")
_COMPUTED_LIST = re.compile(r"__all__|\bdir\(|\bglobals\(")
_PARAMETER_NAME = re.compile(r"(?<![=\w])\w+")
_DECLARATION = re.compile(rb"^(?:import|from|async|def|class|type) ", re.MULTILINE)
# `_a`, `A._b` or `A.__c`, but not `A.__d__`.
_PRIVATE = re.compile(r"^_|\.(?!__[^.]*(?<=__)(?:\.|$))_")
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*["']__main__["']""")


def read_facts(source: bytes) -> FileFacts:
    flat = cache(flattened)
    return recovered_facts(
        source,
        lambda part: statements_of(part, flat(part)),
        lambda root, part: _extract(root, part, flat(part)),
        _DECLARATION,
    )


def _extract(root: Node, source: bytes, flat: bytes) -> FileFacts:
    outline = Outline(source, ("self", "cls", "super"), _type_of)
    _define_all(outline, root, owner="")
    _export_listed(outline)
    _read_statements(outline, root)
    add_assignments(outline, source, flat)
    takes_all = any(item.name == STAR for item in outline.imports)
    calls, references = find_names(outline, source, None if takes_all else outline.bound_names())
    return outline.facts(calls, references, _docstring(root), root)


def _statements(block: Node) -> Iterator[Node]:
    for child in block.named_children:
        if child.type not in _TRANSPARENT:
            yield child
        elif not _MAIN_GUARD.fullmatch(field(child, "condition")):
            yield from _statements(child)


def _is_public(name: str) -> bool:
    return not _PRIVATE.search(name)


def _define_all(outline: Outline, block: Node, owner: str) -> None:
    for statement in _statements(block):
        node = statement
        if node.type == "decorated_definition":
            node = node.child_by_field_name("definition") or node
        if node.type == "function_definition":
            _define_function(outline, node, statement, owner)
        elif node.type == "class_definition":
            _define_class(outline, node, statement, owner)
        elif node.type == "expression_statement" and not owner:
            _define_variables(outline, node.children[0], statement)
        elif node.type == "type_alias_statement" and not owner:
            left, right = (_LAYOUT.write(node.child_by_field_name(f)) for f in ("left", "right"))
            name = left.partition("[")[0]
            outline.define(name, "type", f"type {left} = {right}", node, _is_public(name))


def _define_function(outline: Outline, node: Node, statement: Node, owner: str) -> None:
    name = field(node, "name")
    listed = node.child_by_field_name("parameters")
    plain = _plain_parameters(listed and listed.text)
    parameters = plain.written if plain else _LAYOUT.write(listed)
    generics = _LAYOUT.write(node.child_by_field_name("type_parameters"))
    keyword = "async def" if node.children[0].type == "async" else "def"
    declaration = f"{keyword} {name}{generics}{parameters}"
    if returned := node.child_by_field_name("return_type"):
        declaration += f" -> {_LAYOUT.write(_without_parentheses(returned))}"
        outline.add_type(owner + name, annotated_type(text(returned)))
    if statement is not node:
        styles = [style for style in map(text, statement.children[:-1]) if style in _CALLING_STYLES]
        declaration = " ".join([*styles, declaration])
    kind = "method" if owner else "function"
    outline.define(owner + name, kind, declaration, statement, _is_public(owner + name))


class _Parameters(NamedTuple):
    written: str
    names: list[str]


@lru_cache(maxsize=4096)
def _plain_parameters(source: bytes | None) -> _Parameters | None:
    written = (source or b"").decode("utf-8", "replace")
    if not _PLAIN_PARAMETERS.fullmatch(written):
        return None
    return _Parameters(
        _PLAIN_DEFAULT.sub(f" = {HIDDEN}", written), _PARAMETER_NAME.findall(written)
    )


def _without_parentheses(node: Node) -> Node:
    while node.type in ("type", "parenthesized_expression") and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def _define_class(outline: Outline, node: Node, statement: Node, owner: str) -> None:
    name = owner + field(node, "name")
    bases = node.child_by_field_name("superclasses")
    generics = _LAYOUT.write(node.child_by_field_name("type_parameters"))
    declaration = f"class {field(node, 'name')}{generics}{_LAYOUT.write(bases)}".removesuffix("()")
    outline.define(name, "class", declaration, statement, _is_public(name))
    for base in parts(bases):
        generic = base.type == "subscript"
        outline.add_base(name, base.child_by_field_name("value") if generic else base)
    if body := node.child_by_field_name("body"):
        _define_all(outline, body, f"{name}.")


def _define_variables(outline: Outline, assignment: Node | None, statement: Node) -> None:
    if assignment and _EXPORT_LIST.match(text(assignment)):
        outline.exports |= {name: name for name in _strings(assignment)}
        if _COMPUTED_LIST.search(text(assignment), 1):
            outline.exports[STAR] = STAR
        return
    while assignment and assignment.type == "assignment":
        annotation = assignment.child_by_field_name("type")
        suffix = f": {_LAYOUT.write(_without_parentheses(annotation))}" if annotation else ""
        for name in _bound_names(assignment.child_by_field_name("left")):
            kind = "constant" if name.isupper() else "variable"
            outline.define(name, kind, name + suffix, statement, _is_public(name))
            outline.add_type(name, _type_of(assignment))
        assignment = assignment.child_by_field_name("right")


def _strings(node: Node) -> Iterator[str]:
    for child in node.named_children:
        if child.type == "string_content":
            yield from filter(str.isidentifier, text(child).split())
        else:
            yield from _strings(child)


def _export_listed(outline: Outline) -> None:
    for name in outline.exports.keys() & outline.definitions.keys():
        outline.definitions[name] = outline.definitions[name]._replace(exported=True)


def _add_imports(outline: Outline, node: Node) -> None:
    origin = "".join(field(node, "module_name").replace("\\", "").split())
    if origin and node.children[-1].type == "wildcard_import":
        outline.add_import(node, origin, STAR)
    for item in node.children_by_field_name("name"):
        name, alias = text(item), ""
        if not name.isidentifier():
            alias = field(item, "alias")
            name = dotted(item.child_by_field_name("name") if alias else item)
        if origin:
            outline.add_import(node, origin, name, alias or name)
        else:
            # `import a.b` goes by its whole dotted name.
            outline.add_import(node, name, "", alias or name)


def _read_statements(outline: Outline, block: Node) -> None:
    """Add the imports and the names that definitions bind, however deep."""
    for node in block.named_children:
        kind = node.type
        if kind in _COMPOUND:
            _read_statements(outline, node)
        elif kind in ("import_statement", "import_from_statement"):
            _add_imports(outline, node)
        elif kind in ("function_definition", "class_definition"):
            _add_definition(outline, node)
            _read_statements(outline, node.child_by_field_name("body") or node)


def _add_definition(outline: Outline, node: Node) -> None:
    if node.start_point[1]:
        name = field(node, "name")
        if name != outline.scope_at(node.start_byte).rpartition(".")[2]:
            outline.add_locals([name], node)
    parameters = node.child_by_field_name("parameters")
    if plain := _plain_parameters(parameters and parameters.text):
        outline.add_locals(plain.names, node)
        return
    for parameter in parts(parameters):
        target = parameter.named_child(0) if parameter.named_child_count else parameter
        outline.add_locals(_bound_names(target), parameter)


def _bound_names(target: Node | None) -> list[str]:
    if target is None:
        return []
    if target.type == "identifier":
        return [text(target)]
    if target.type in _PATTERNS:
        return [name for part in target.named_children for name in _bound_names(part)]
    return []


def _type_of(binding: Node) -> str:
    if annotation := binding.child_by_field_name("type"):
        return annotated_type(text(annotation))
    value = binding.child_by_field_name("right")
    if value and binding.type == "assignment" and binding.children[0].type not in _PATTERNS:
        value = value.children[-1] if value.type == "await" else value
        if value.type == "call":
            return dotted(value.child_by_field_name("function"))
    return ""


def _docstring(root: Node) -> str:
    first = next((child for child in root.children if not child.is_extra), None)
    if first and first.type == "expression_statement" and first.children[0].type == "string":
        return summary_of("".join(map(text, first.children[0].children[1:-1])))
    return ""
