"""What the checks ask of one source file, whatever its language."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from tree_sitter import Node

from anchors.index.snapshot import word_pattern
from anchors.languages.shared.memo import Memo
from anchors.languages.shared.signatures import Arguments
from anchors.languages.shared.values import UNKNOWN, Members, Value
from anchors.languages.syntax import text

if TYPE_CHECKING:
    from anchors.verify.project import Project

# Far past any real chain of names, and short of Python's recursion limit.
_MAX_DEPTH = 60
# Finding the scopes around a node takes time by the square of its depth.
_MAX_NESTING = 150


class Reader(Memo, ABC):
    # The nodes that `value` may find to be missing, and those that `call` understands.
    names: ClassVar[frozenset[str]]
    calls: ClassVar[frozenset[str]]

    def __init__(self, project: "Project", path: str, root: Node, is_fragment: bool) -> None:
        super().__init__()
        self.project = project
        self.path = path
        self.root = root
        # Part of a file: its imports, and the rest of its classes, may be out of sight.
        self.is_fragment = is_fragment
        # A line that `nodes_on` did not go all the way into.
        self.too_deep_at: int | None = None
        self._values: dict[int, Value] = {}

    @cached_property
    def source(self) -> str:
        return "\n" * self.root.start_point[0] + text(self.root)

    @cached_property
    def rows(self) -> list[str]:
        return self.source.split("\n")

    def value(self, node: Node | None) -> Value:
        if node is None or self.project.depth > _MAX_DEPTH:
            return UNKNOWN
        if node.id not in self._values:
            # A value that depends on itself finds this.
            self._values[node.id] = UNKNOWN
            self.project.depth += 1
            try:
                self._values[node.id] = self._evaluate(node)
            except RecursionError:
                self.too_deep_at = node.start_point[0] + 1
            finally:
                self.project.depth -= 1
        return self._values[node.id]

    def may_hide(self, name: str) -> bool:
        """Whether a part of the file that did not parse could define it."""
        return self.root.has_error and bool(word_pattern([name]).search(self.source))

    def nodes_on(self, lines: Collection[int]) -> Iterator[Node]:
        """Every named node that touches one of the lines, outermost first."""
        ordered = sorted(lines)
        waiting = [(self.root, 0)]
        while waiting:
            node, depth = waiting.pop()
            if not touches(node, ordered):
                continue
            if depth > _MAX_NESTING:
                self.too_deep_at = node.start_point[0] + 1
                continue
            yield node
            if node.type != "ERROR":
                waiting += [(inner, depth + 1) for inner in reversed(node.named_children)]

    @cached_property
    def module(self) -> Members:
        """What other files can take from it."""
        return self._module()

    @abstractmethod
    def _module(self) -> Members: ...

    @abstractmethod
    def _evaluate(self, node: Node) -> Value: ...

    @abstractmethod
    def call(self, node: Node) -> tuple[Node | None, Arguments]:
        """The callee and the arguments."""

    @abstractmethod
    def imported(self, node: Node) -> list[str]:
        """The modules that this very node imports, as written."""

    @abstractmethod
    def module_named(self, written: str) -> Value:
        """What an import of it brings."""

    @abstractmethod
    def declarations(self) -> Iterator[tuple[str, str]]:
        """Each name that other code can use, with a text that changes when its use must."""

    def is_deliberate(self, node: Node) -> bool:
        """Whether the code expects this use to fail, or has guarded against that."""
        return False


def touches(node: Node, ordered_lines: Sequence[int]) -> bool:
    position = bisect_left(ordered_lines, node.start_point[0] + 1)
    return position < len(ordered_lines) and ordered_lines[position] <= node.end_point[0] + 1


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield parent
        node = parent


def descendants(node: Node, stop_at: Collection[str] = ()) -> Iterator[Node]:
    """In source order. A node of a type to stop at is given, but not entered."""
    waiting = node.named_children[::-1]
    while waiting:
        found = waiting.pop()
        yield found
        if found.named_child_count and found.type not in stop_at:
            waiting += reversed(found.named_children)


def is_field(node: Node, *names: str) -> bool:
    parent = node.parent
    return parent is not None and any(node in parent.children_by_field_name(n) for n in names)


def child(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def contains(outer: Node | None, node: Node) -> bool:
    return outer is not None and outer.start_byte <= node.start_byte < outer.end_byte


def one_line(written: str) -> str:
    return " ".join(written.split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")
