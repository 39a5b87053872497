"""Collects one file's facts while a language walks its tree, and puts each use in its symbol."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from operator import attrgetter

from tree_sitter import Node

from anchors.languages.facts import FileFacts, Import, Symbol, Use
from anchors.languages.syntax import line, text

_WORD = r"#?[\w$]+"
_DOTTED = re.compile(rf"{_WORD}(?:\.{_WORD})*")
_SPACES_AND_NULL_CHECKS = re.compile(r"\s*[?!]?\.\s*")
_MAX_NAME_LENGTH = 200
_MAX_OVERLOADS_LENGTH = 20_000
_VALUES = ("constant", "variable")
_CALLABLES = ("function", "method")

# Works out a local's type, which matters only for the few locals that a method is called on.
TypeFinder = Callable[[Node], str]
# A use before it is understood: its symbol, its text and its position.
Mention = tuple[str, bytes, int]


def dotted(node: Node | None) -> str:
    """`a.b.c` if the node is just such a name, else nothing."""
    if node is None or node.end_byte - node.start_byte > _MAX_NAME_LENGTH:
        return ""
    return dotted_name(text(node))


@lru_cache(maxsize=4096)
def dotted_name(written: str) -> str:
    if len(written) > _MAX_NAME_LENGTH:
        return ""
    if written.isidentifier():
        return written
    name = _SPACES_AND_NULL_CHECKS.sub(".", written).replace("super().", "super.")
    return name if _DOTTED.fullmatch(name) else ""


class Outline:
    """Define every symbol first; then add imports and locals; then ask for the facts."""

    def __init__(self, source: bytes, receivers: tuple[str, ...], type_of: TypeFinder) -> None:
        self.definitions: dict[str, Symbol] = {}
        self.imports: list[Import] = []
        self.exports: dict[str, str] = {}
        self.extends: list[Use] = []
        self.types: dict[str, str] = {}
        self._source = source
        self._receivers = receivers
        self._type_of = type_of
        self._local_types: dict[tuple[str, str], str] = {}
        self._spans: list[tuple[int, int, str]] = []
        # For each binding of a name, its node or else its type.
        self._locals: defaultdict[str, dict[str, list[Node | str]]] = defaultdict(dict)

    def define(self, name: str, kind: str, declaration: str, node: Node, exported: bool) -> None:
        if not name:
            return
        self._spans.append((*node.byte_range, name))
        symbol = Symbol(name, kind, declaration, line(node), node.end_point[0] + 1, exported)
        earlier = self.definitions.get(name)
        if earlier is None or (earlier.kind in _VALUES and kind not in _VALUES):
            self.definitions[name] = symbol
        elif earlier.kind == kind in _CALLABLES and _is_new_form(declaration, earlier.declaration):
            # Overloads and accessors are one symbol.
            both = f"{earlier.declaration}; {declaration}"
            self.definitions[name] = earlier._replace(declaration=both, end_line=symbol.end_line)

    def add_base(self, name: str, base: Node | None) -> None:
        if base and (base_name := dotted(base)):
            self.extends.append(Use(name, base_name, line(base)))

    def add_type(self, name: str, type_name: str) -> None:
        if type_name:
            self.types.setdefault(name, type_name)

    def add_import(self, node: Node, module: str, name: str = "", alias: str = "") -> None:
        if 0 < len(module) <= _MAX_NAME_LENGTH:
            scope = self.scope_at(node.start_byte)
            self.imports.append(Import(module, name, alias, line(node), scope))

    def add_forward(self, node: Node, module: str, name: str, alias: str) -> None:
        if 0 < len(module) <= _MAX_NAME_LENGTH:
            self.imports.append(Import(module, name, alias, line(node), forwarded=True))

    def add_locals(self, names: Iterable[str], binding: Node) -> None:
        known = self._locals[self.scope_at(binding.start_byte)]
        for name in names:
            known.setdefault(name, []).append(binding)

    def add_local(self, scope: str, name: str, type_name: str) -> None:
        self._locals[scope].setdefault(name, []).append(type_name)

    def add_untyped_locals(self, scope: str, names: Iterable[bytes]) -> None:
        for name in (written.decode("utf-8", "replace") for written in names):
            self._locals[scope].setdefault(name, [])
            self._local_types[scope, name] = ""

    def segments(self) -> Iterator[tuple[str, int, int]]:
        """Each stretch of the source that belongs to one symbol, or to the top level."""
        starts, names = self._scopes
        return zip(names, starts, starts[1:], strict=False)

    def bound_names(self) -> set[bytes]:
        aliases = (item.alias.partition(".")[0] for item in self.imports)
        return {name.encode() for name in (*aliases, *self.definitions)}

    def mentions(self, nodes: list[Node]) -> list[Mention]:
        """The nodes' texts in source order, each once in a symbol."""
        first: dict[tuple[str, bytes], int] = {}
        for start, end in sorted(map(attrgetter("byte_range"), nodes)):
            written = self._source[max(start, end - _MAX_NAME_LENGTH - 1) : end]
            first.setdefault((self.scope_at(start), written), start)
        return [(*place, start) for place, start in first.items()]

    def scope_at(self, position: int) -> str:
        starts, names = self._scopes
        return names[bisect_right(starts, position) - 1]

    def class_at(self, position: int) -> str:
        return self.class_of(self.scope_at(position))

    def class_of(self, scope: str) -> str:
        symbol = self.definitions.get(scope)
        return scope if symbol and symbol.kind == "class" else scope.rpartition(".")[0]

    def local_type(self, scope: str, name: str) -> str:
        return self._receiver_type(scope, name) if name in self._locals[scope] else ""

    def facts(
        self,
        called: list[Mention],
        named: list[Mention],
        summary: str,
        root: Node,
        package: str = "",
    ) -> FileFacts:
        for item in self.imports:
            self._locals[item.scope].pop(item.alias, None)
        calls = self._uses(called, self._called_name)
        references = self._uses(named, self._referenced_name)
        covered = {use[:2] for use in (*calls, *self.extends)} if references else set()
        # `module.name` makes a use of `module` alone needless.
        covered |= {(scope, name.partition(".")[0]) for scope, name, _ in references if "." in name}
        return FileFacts(
            definitions=tuple(self.definitions.values()),
            imports=tuple(sorted(self.imports, key=attrgetter("line"))),
            exports=tuple(self.exports.items()),
            calls=tuple(calls),
            extends=tuple(self.extends),
            references=tuple(use for use in references if use[:2] not in covered),
            types=tuple(self.types.items()),
            summary=summary,
            package=package,
            has_syntax_errors=root.has_error,
        )

    @cached_property
    def _scopes(self) -> tuple[list[int], list[str]]:
        """The positions where the innermost symbol changes, and the symbol from there on."""
        starts, names = [0], [""]
        enclosing: list[tuple[int, str]] = []
        past_the_end = (len(self._source) + 1, 0, "")
        for start, end, name in [*sorted(self._spans, key=_outermost_first), past_the_end]:
            while enclosing and enclosing[-1][0] <= start:
                starts.append(enclosing.pop()[0])
                names.append(enclosing[-1][1] if enclosing else "")
            starts.append(start)
            names.append(name)
            enclosing.append((end, name))
        return starts, names

    def _uses(self, mentions: list[Mention], name_of: Callable[[str, str], str]) -> list[Use]:
        lines: dict[tuple[str, str], int] = {}
        count, row, counted = self._source.count, 1, 0
        for scope, written, start in mentions:
            if name := name_of(scope, written.decode("utf-8", "replace")):
                row, counted = row + count(b"\n", counted, start), start
                lines.setdefault((scope, name), row)
        # `tuple.__new__` builds a named tuple without running any Python.
        return [tuple.__new__(Use, (scope, name, row)) for (scope, name), row in lines.items()]

    def _called_name(self, scope: str, written: str) -> str:
        local = self._locals[scope]
        if "." not in written:
            return "" if written in local or written in self._receivers else dotted_name(written)
        head, _, rest = (name := dotted_name(written)).partition(".")
        if name and head not in local and head not in self._receivers:
            return name
        if rest and (receiver := self._receiver_type(scope, head)):
            return f"{receiver}.{rest}"
        member = written.rpartition(".")[2].strip()
        return f".{member}" if _DOTTED.fullmatch(member) else ""

    def _referenced_name(self, scope: str, written: str) -> str:
        head = written.partition(".")[0]
        is_local = head in self._locals[scope] or head in self._receivers
        return "" if is_local or written == scope else dotted_name(written)

    def _receiver_type(self, scope: str, name: str) -> str:
        if name in self._receivers:
            owner = self.class_of(scope)
            if name == "super":
                return next((base.name for base in self.extends if base.scope == owner), "")
            return owner
        if (scope, name) not in self._local_types:
            self._local_types[scope, name] = self._agreed_type(scope, name)
        return self._local_types[scope, name]

    def _agreed_type(self, scope: str, name: str) -> str:
        bindings = self._locals[scope][name]
        types = (each if isinstance(each, str) else self._type_of(each) for each in bindings)
        found = next(types)
        if not found or any(other != found for other in types):
            return ""
        head, dot, rest = found.partition(".")
        if head in self._receivers:
            return dot and self.class_of(scope) and f"{self.class_of(scope)}.{rest}"
        return "" if head in self._locals[scope] else found


def _is_new_form(declaration: str, earlier: str) -> bool:
    return len(earlier) < _MAX_OVERLOADS_LENGTH and f"; {declaration}; " not in f"; {earlier}; "


def _outermost_first(span: tuple[int, int, str]) -> tuple[int, int]:
    return span[0], -span[1]
