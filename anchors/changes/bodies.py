"""What the changed symbols of one side of a file are made of."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from anchors.changes.masking import OPAQUE, masked
from anchors.languages.parse import parse_facts, parse_tree
from anchors.languages.shared.outline import dotted
from anchors.languages.syntax import parts, text

_MAX_CONDITION_BYTES = 1000
_ABOVE_A_SYMBOL = (b"//", b"/*", b"*", b"#", b"@")
_IMPORTS = frozenset({"import_statement", "import_from_statement", "import_declaration"})
_BRANCHES = frozenset({"if_statement", "elif_clause", "while_statement", "ternary_expression"})
_TYPES = frozenset({"type", "type_annotation", "type_parameters", "type_arguments"})
_FIELDS = frozenset(
    {"property_signature", "public_field_definition", "field_definition", "field_declaration"}
)
_BLOCKS = frozenset({"block", "statement_block", "statement_list"})
_RAISES = frozenset({"raise_statement", "throw_statement"})
_CALLS = frozenset({"call", "call_expression", "new_expression"})
_CONNECTIVES = frozenset({"&&", "||", "and", "or"})


class Condition(NamedTuple):
    # These two have their literals masked.
    shown: str
    operands: tuple[str, ...]
    # What its branch raises, if it does.
    raises: str
    returns: bool


@dataclass(slots=True)
class Body:
    # As written, so for comparing only.
    code: list[str] = field(default_factory=list, repr=False)
    types: list[str] = field(default_factory=list, repr=False)
    comments: list[str] = field(default_factory=list, repr=False)
    imports: list[str] = field(default_factory=list, repr=False)
    names: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    parameters: list[str] | None = None
    fields: list[str] = field(default_factory=list)
    caught: list[str] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)


class Source:
    """A scope is a symbol's name, or empty for the top level."""

    def __init__(self, language: str, content: bytes) -> None:
        self.symbols = {each.name: each for each in parse_facts(language, content).definitions}
        self.root = parse_tree(language, content).root_node
        lines = content.split(b"\n")
        self._scopes = [""] * len(lines)
        for symbol in sorted(self.symbols.values(), key=lambda each: each.line - each.end_line):
            first = symbol.line - 1
            while first and lines[first - 1].lstrip().startswith(_ABOVE_A_SYMBOL):
                first -= 1
            rows = range(first, min(symbol.end_line, len(lines)))
            self._scopes[rows.start : rows.stop] = [symbol.name] * len(rows)
        self.lines: defaultdict[str, list[bytes]] = defaultdict(list)
        for scope, line in zip(self._scopes, lines, strict=True):
            if line.strip():
                self.lines[scope].append(line)

    def bodies(self, scopes: Collection[str]) -> defaultdict[str, Body]:
        found: defaultdict[str, Body] = defaultdict(Body)
        wanted_before = [0, *accumulate(scope in scopes for scope in self._scopes)]
        waiting = [(self.root, "", False)]
        while waiting:
            node, parent, in_type = waiting.pop()
            first, last, kind = node.start_point[0], node.end_point[0], node.type
            if wanted_before[last + 1] == wanted_before[first]:
                continue
            scope = self._scopes[first]
            body = found[scope]
            if kind == "comment" or (kind == "string" and parent == "expression_statement"):
                body.comments += text(node).split()
            elif kind in _IMPORTS:
                body.imports.append("".join(text(node).split()))
            elif kind in OPAQUE or not node.child_count:
                _note_token(body, node, in_type)
            else:
                if not in_type:
                    self._note_construct(body, node, scope)
                in_type = in_type or kind in _TYPES
                waiting += [(child, kind, in_type) for child in reversed(node.children)]
        return found

    def _note_construct(self, body: Body, node: Node, scope: str) -> None:
        kind, symbol = node.type, self.symbols.get(scope)
        if kind in _BRANCHES and (test := node.child_by_field_name("condition")):
            _note_condition(body, test, node.child_by_field_name("consequence"))
        elif kind == "conditional_expression" and len(parts(node)) == 3:
            _note_condition(body, parts(node)[1], None)
        elif kind in _CALLS:
            body.calls += filter(None, [_callee(node)])
        elif kind == "except_clause" and parts(node):
            body.caught += _caught(parts(node)[0])
        elif symbol is None:
            return
        elif symbol.kind in ("function", "method"):
            # The first list is the symbol's own; later ones are its closures'.
            if body.parameters is None:
                body.parameters = _parameters(node)
        else:
            body.fields += _fields(node, symbol.kind)


def _note_token(body: Body, node: Node, in_type: bool) -> None:
    written = text(node)
    # What a formatter adds or drops.
    if written in (",", ";", "(", ")", "\n", "\\\n"):
        return
    (body.types if in_type else body.code).append(written.strip("\"'"))
    if node.type.endswith(("identifier", "identifier_pattern")) and not in_type:
        body.names.append(written)


def _name(node: Node | None) -> str:
    return "" if node and node.type in OPAQUE else dotted(node)


def _callee(call: Node) -> str:
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    last = parts(callee)[-1] if callee and callee.named_child_count > 1 else None
    return (dotted(callee) or _name(last)).removeprefix("self.").removeprefix("this.")


def _caught(node: Node) -> list[str]:
    node = parts(node)[0] if node.type == "as_pattern" else node
    return list(filter(None, map(dotted, parts(node) if node.type == "tuple" else [node])))


def _parameters(function: Node) -> list[str] | None:
    listed = function.child_by_field_name("parameters")
    if listed is None:
        return None
    return [name for parameter in parts(listed) for name in _bound(parameter, depth=3)]


def _bound(node: Node, depth: int) -> Iterator[str]:
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield text(node)
    elif depth:
        named = [n for key in ("name", "pattern", "left") for n in node.children_by_field_name(key)]
        inner = parts(node) if node.type == "object_pattern" else parts(node)[:1]
        for child in named or inner:
            yield from _bound(child, depth - 1)


def _fields(node: Node, owner_kind: str) -> list[str]:
    if node.type in _FIELDS:
        names = node.children_by_field_name("name") or node.children_by_field_name("property")
    elif node.type == "enum_body":
        names = [member.child_by_field_name("name") or member for member in parts(node)]
    elif node.type == "assignment" and owner_kind == "class":
        names = node.children_by_field_name("left")
    else:
        return []
    return list(filter(None, map(dotted, names)))


def _note_condition(body: Body, test: Node, branch: Node | None) -> None:
    if test.end_byte - test.start_byte > _MAX_CONDITION_BYTES:
        return
    test = _unwrapped(test)
    operands, waiting = [], [test]
    while waiting:
        node = waiting.pop()
        if text(node.child_by_field_name("operator")) in _CONNECTIVES:
            waiting += map(_unwrapped, reversed(parts(node)))
        else:
            operands.append(_one_line(node))
    while branch and branch.type in _BLOCKS and parts(branch):
        branch = parts(branch)[0]
    raised = parts(branch)[:1] if branch and branch.type in _RAISES else []
    raises = next((_name(node) or _callee(node) for node in raised), "")
    returns = branch is not None and branch.type == "return_statement"
    body.conditions.append(Condition(_one_line(test), tuple(operands), raises, returns))


def _unwrapped(node: Node) -> Node:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node


def _one_line(node: Node) -> str:
    return " ".join(masked(node, in_condition=True).split()).replace("( ", "(").replace(" )", ")")
