"""What the changed symbols of one side of a file are made of."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from anchors.changes.masking import is_opaque, masked
from anchors.languages.parse import parse_facts, parse_tree
from anchors.languages.registry import BY_DIALECT
from anchors.languages.shared.outline import dotted
from anchors.languages.syntax import child, parts, text

_MAX_CONDITION_BYTES = 1000
_CONNECTIVES = frozenset({"&&", "||", "and", "or"})


class IfCondition(NamedTuple):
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
    conditions: list[IfCondition] = field(default_factory=list)


class ParsedSide:
    """A scope is a symbol's name, or empty for the top level."""

    def __init__(self, dialect: str, code: str) -> None:
        content = code.encode()
        self._constructs = constructs = BY_DIALECT[dialect].constructs()
        self.symbols = {each.name: each for each in parse_facts(dialect, content).definitions}
        self.root = parse_tree(dialect, content).root_node
        lines = content.split(b"\n")
        self._scopes = [""] * len(lines)
        for symbol in sorted(self.symbols.values(), key=lambda each: each.line - each.end_line):
            first = symbol.line - 1
            while first and lines[first - 1].lstrip().startswith(constructs.marks_above):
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
        constructs, waiting = self._constructs, [(self.root, "", False)]
        while waiting:
            node, parent, in_type = waiting.pop()
            first, last, kind = node.start_point[0], node.end_point[0], node.type
            if wanted_before[last + 1] == wanted_before[first]:
                continue
            scope = self._scopes[first]
            body = found[scope]
            if constructs.is_comment(node, parent):
                body.comments += text(node).split()
            elif kind in constructs.imports:
                body.imports.append("".join(text(node).split()))
            elif is_opaque(node, constructs) or not node.child_count:
                self._note_token(body, node, in_type)
            else:
                if not in_type:
                    self._note_construct(body, node, scope)
                in_type = in_type or kind in constructs.types
                waiting += [(part, kind, in_type) for part in reversed(node.children)]
        return found

    def _note_construct(self, body: Body, node: Node, scope: str) -> None:
        constructs, symbol = self._constructs, self.symbols.get(scope)
        if test := constructs.condition(node):
            self._note_condition(body, test, child(node, "consequence"))
        elif node.type in constructs.calls:
            body.calls += filter(None, [self._callee(node)])
        elif caught := constructs.caught(node):
            body.caught += self._names(caught)
        elif symbol is None:
            return
        elif symbol.kind not in ("function", "method"):
            body.fields += self._names(constructs.fields(node, symbol.kind))
        # The first list is the symbol's own; later ones are its closures'.
        elif body.parameters is None and (listed := child(node, "parameters")):
            body.parameters = self._names(constructs.parameters(listed))

    def _note_token(self, body: Body, node: Node, in_type: bool) -> None:
        written = text(node)
        # What a formatter adds or drops.
        if written in (",", ";", "(", ")", "\n", "\\\n"):
            return
        (body.types if in_type else body.code).append(written.strip("\"'"))
        is_name = node.type in self._constructs.names and written not in self._constructs.receivers
        if is_name and not in_type:
            body.names.append(written)

    def _note_condition(self, body: Body, test: Node, branch: Node | None) -> None:
        if test.end_byte - test.start_byte > _MAX_CONDITION_BYTES:
            return
        constructs, test = self._constructs, _unwrapped(test)
        operands, waiting = [], [test]
        while waiting:
            node = waiting.pop()
            if text(child(node, "operator")) in _CONNECTIVES:
                waiting += map(_unwrapped, reversed(parts(node)))
            else:
                operands.append(self._one_line(node))
        while branch and branch.type in constructs.blocks and parts(branch):
            branch = parts(branch)[0]
        raised = parts(branch)[:1] if branch and branch.type in constructs.raises else []
        raises = next((self._name(node) or self._callee(node) for node in raised), "")
        returns = branch is not None and branch.type in constructs.returns
        body.conditions.append(IfCondition(self._one_line(test), tuple(operands), raises, returns))

    def _name(self, node: Node) -> str:
        """Empty unless it is a dotted name, with no literal in it."""
        name = "" if is_opaque(node, self._constructs) else dotted(node)
        return name if name and masked(node, self._constructs) == text(node) else ""

    def _names(self, nodes: Iterable[Node]) -> list[str]:
        """A receiver is no news."""
        return [n for n in map(self._name, nodes) if n and n not in self._constructs.receivers]

    def _callee(self, call: Node) -> str:
        nodes = self._constructs.callee(call)
        names = [self._name(node) for node in nodes]
        if not all(names):
            last = nodes[-1]
            names = [self._name(parts(last)[-1] if len(parts(last)) > 1 else last)]
        head, dot, rest = (name := ".".join(names)).partition(".")
        return rest if dot and head in self._constructs.receivers else name

    def _one_line(self, node: Node) -> str:
        shown = masked(node, self._constructs, in_condition=True)
        return " ".join(shown.split()).replace("( ", "(").replace(" )", ")")


def _unwrapped(node: Node) -> Node:
    while node.type == "parenthesized_expression" and parts(node):
        node = parts(node)[0]
    return node
