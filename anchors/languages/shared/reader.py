"""What the checks ask of one source file, whatever its language."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, Protocol

from tree_sitter import Node

from anchors.languages.shared.files import Files
from anchors.languages.shared.handlers import HandlerSyntax
from anchors.languages.shared.keys import KeyRead
from anchors.languages.shared.memo import Made, Memo
from anchors.languages.shared.signatures import Arguments
from anchors.languages.shared.targets import Target
from anchors.languages.shared.values import UNKNOWN, Members, Missing, Value
from anchors.languages.shared.words import word_pattern
from anchors.languages.shared.workspace import Workspace
from anchors.languages.syntax import text

# Far past any real chain of names, and short of Python's recursion limit.
_MAX_DEPTH = 60
# Finding the scopes around a node takes time by the square of its depth.
_MAX_NESTING = 150


class ProjectView(Protocol):
    """One version of the repository, as its readers see it."""

    # How many evaluations are under way.
    depth: int
    # The files that may define a name.
    definers: Callable[[str], list[str]]

    @property
    def files(self) -> Files: ...

    @property
    def workspace(self) -> Workspace:
        """To make the language's resolver with."""

    @property
    def dependencies(self) -> frozenset[str]:
        """What any manifest asks for, in lower case and with `-` for `_`."""

    def reader(self, path: str) -> "Reader | None":
        """None for anything but readable code."""

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made: ...

    def module(self, path: str, written: str) -> Target | None:
        """What the file's resolver makes of an import."""

    def was_own(self, path: str, module: str) -> bool:
        """Whether an import that looks like a library's meant a file of ours until this change."""

    def earlier_text(self, path: str) -> str:
        """Before this change, since new code is no evidence for other new code."""

    def same_language(self, path: str, other: str) -> bool: ...


class Reader(Memo, ABC):
    # The nodes that `value` may find to be missing, and those that `call` understands.
    names: ClassVar[frozenset[str]]
    calls: ClassVar[frozenset[str]]
    # The nodes that `keys_read` understands.
    key_reads: ClassVar[frozenset[str]] = frozenset()
    # A pattern for what stands before an environment variable's name, and one word of each form.
    variable_read: ClassVar[str] = "(?!)"
    variable_words: ClassVar[tuple[str, ...]] = ()
    # Without it, handlers are not compared with their siblings.
    handlers: ClassVar[HandlerSyntax | None] = None

    def __init__(self, project: ProjectView, path: str, root: Node, is_fragment: bool) -> None:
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

    def expects_absence(self, line: int) -> bool:
        """Whether a test expects the import on this line to fail."""
        return False

    def called_name(self, call: Node) -> str:
        """As written, with its receiver. Empty for a call that is really an import."""
        return "".join(text(self.call(call)[0]).split())

    def keys_read(self, node: Node) -> Iterable[KeyRead]:
        return ()

    def doubt_about(self, node: Node, missing: Missing, was_there: bool) -> str | None:
        """Why its absence is no proof: empty if it is, and None if the name turns up after all.

        `was_there` says that the use is older than the change.
        """
        return missing.doubt

    def doubt_about_call(self, callee: Node) -> str:
        """Why it may not be the method that its receiver's type declares."""
        return ""

    def aliases_in(self, row: str, names: Collection[str]) -> Iterable[str]:
        """What this file calls the names, from a row that has one of them."""
        return ()

    def lines_naming(self, names: Collection[str]) -> set[int]:
        """The lines with one of the names, or with what this file calls it."""
        pattern = word_pattern(names)
        naming = filter(pattern.search, self.rows)
        if aliases := {alias for row in naming for alias in self.aliases_in(row, names)}:
            pattern = word_pattern({*names, *aliases})
        return {number for number, row in enumerate(self.rows, 1) if pattern.search(row)}


def touches(node: Node, ordered_lines: Sequence[int]) -> bool:
    position = bisect_left(ordered_lines, node.start_point[0] + 1)
    return position < len(ordered_lines) and ordered_lines[position] <= node.end_point[0] + 1
