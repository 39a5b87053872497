"""Facts from Python source."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from anchors.languages.facts import STAR, FileFacts
from anchors.languages.python.grammar import parse
from anchors.languages.python.names import find_names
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
_OPTIONAL_TYPE = re.compile(r"""["']?(?:Optional\[)?([\w.]+)(?:\[.*)?\]?(?: ?\| ?None)?["']?""")
_EXPORT_LIST = re.compile(r"__all__\b")
_COMPUTED_LIST = re.compile(r"__all__|\bdir\(|\bglobals\(")
_PARAMETER_NAME = re.compile(r"(?<![=\w])\w+")
_VALUE_STATEMENT = re.compile(rb"(\n[ \t]++(?:assert|return|raise) )([^\r\n]{12,})")
_ALL_ROUND = bytes.maketrans(b"[{]}", b"(())")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))
_DECLARATION = re.compile(rb"^(?:import|from|async|def|class|type) ", re.MULTILINE)
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*["']__main__["']""")


def read_facts(source: bytes) -> FileFacts:
    return recovered_facts(source, _tree_of, _extract, _DECLARATION)


def _tree_of(source: bytes) -> Node:
    """The statements. What `assert`, `return` and `raise` hold is left to `find_names`."""
    root = parse(_VALUE_STATEMENT.sub(_blanked, source)).root_node
    # A bracket inside a string can make an open line look complete.
    return parse(source).root_node if root.has_error else root


def _blanked(statement: re.Match[bytes]) -> bytes:
    """The same length, so that positions in the tree are positions in the source."""
    keyword, value = statement.groups()
    brackets = value.translate(_ALL_ROUND, _NOT_BRACKETS)
    if (
        brackets.count(b"(") * 2 != len(brackets)
        or value.endswith(b"\\")
        or b'"""' in value
        or b"'''" in value
    ):
        return statement[0]
    return keyword + b"0".rjust(len(value))


def _extract(root: Node, source: bytes) -> FileFacts:
    outline = Outline(source, ("self", "cls", "super"), _type_of)
    _define_all(outline, root, owner="")
    _export_listed(outline)
    _read_statements(outline, root)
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
    return all(
        not part.startswith("_") or (position > 0 and part.startswith("__") and part.endswith("__"))
        for position, part in enumerate(name.split("."))
    )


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
    parameters = field(node, "parameters")
    if _PLAIN_PARAMETERS.fullmatch(parameters):
        parameters = _PLAIN_DEFAULT.sub(f" = {HIDDEN}", parameters)
    else:
        parameters = _LAYOUT.write(node.child_by_field_name("parameters"))
    generics = _LAYOUT.write(node.child_by_field_name("type_parameters"))
    keyword = "async def" if text(node.child(0)) == "async" else "def"
    declaration = f"{keyword} {name}{generics}{parameters}"
    if returned := node.child_by_field_name("return_type"):
        declaration += f" -> {_LAYOUT.write(_without_parentheses(returned))}"
        outline.add_type(owner + name, _annotated_type(returned))
    if statement is not node:
        styles = [style for style in map(text, statement.children[:-1]) if style in _CALLING_STYLES]
        declaration = " ".join([*styles, declaration])
    kind = "method" if owner else "function"
    outline.define(owner + name, kind, declaration, statement, _is_public(owner + name))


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
    """Add the imports and the local names of every statement, however deep."""
    for node in block.named_children:
        kind = node.type
        if kind == "expression_statement":
            inner: Node | None = node.child(0)
            while inner and inner.type == "assignment":
                _add_assignment(outline, inner)
                inner = inner.child_by_field_name("right")
        elif kind in _COMPOUND:
            _read_statements(outline, node)
        elif kind in ("import_statement", "import_from_statement"):
            _add_imports(outline, node)
        elif kind in ("function_definition", "class_definition"):
            _add_definition(outline, node)
            _read_statements(outline, node.child_by_field_name("body") or node)


def _add_assignment(outline: Outline, assignment: Node) -> None:
    target = assignment.child(0)
    written = text(target)
    if written.startswith("self."):
        _add_field(outline, written.removeprefix("self."), assignment)
    else:
        outline.add_locals(
            (written,) if written.isidentifier() else _bound_names(target), assignment
        )


def _add_definition(outline: Outline, node: Node) -> None:
    if node.start_point[1]:
        name = field(node, "name")
        if name != outline.scope_at(node.start_byte).rpartition(".")[2]:
            outline.add_locals([name], node)
    parameters = node.child_by_field_name("parameters")
    written = text(parameters)
    if _PLAIN_PARAMETERS.fullmatch(written):
        outline.add_locals(_PARAMETER_NAME.findall(written), node)
        return
    for parameter in parts(parameters):
        target = parameter.named_child(0) if parameter.named_child_count else parameter
        outline.add_locals(_bound_names(target), parameter)


def _add_field(outline: Outline, name: str, assignment: Node) -> None:
    if name.isidentifier() and (owner := outline.class_at(assignment.start_byte)):
        value = assignment.child_by_field_name("right")
        passed_in = value and value.type == "identifier" and outline.local_type(value)
        outline.add_type(f"{owner}.{name}", _type_of(assignment) or passed_in or "")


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
        return _annotated_type(annotation)
    value = binding.child_by_field_name("right")
    if value and binding.type == "assignment" and binding.children[0].type not in _PATTERNS:
        value = value.children[-1] if value.type == "await" else value
        if value.type == "call":
            return dotted(value.child_by_field_name("function"))
    return ""


def _annotated_type(annotation: Node) -> str:
    match = _OPTIONAL_TYPE.fullmatch(text(annotation))
    return match[1] if match and match[1] != "None" else ""


def _docstring(root: Node) -> str:
    first = next((child for child in root.children if not child.is_extra), None)
    if first and first.type == "expression_statement" and first.children[0].type == "string":
        return summary_of("".join(map(text, first.children[0].children[1:-1])))
    return ""
