"""What a summary of a change must know of a grammar."""

from abc import ABC, abstractmethod
from typing import ClassVar

from tree_sitter import Node

from anchors.languages.syntax import child, parts


class Constructs(ABC):
    # The only leaves that may be shown as written, besides keywords and punctuation.
    names: ClassVar[frozenset[str]]
    fixed_words: ClassVar[frozenset[str]]
    # Any other leaf is masked too. These only get a mask that says what they were.
    strings: ClassVar[frozenset[str]]
    numbers: ClassVar[frozenset[str]]
    comments: ClassVar[frozenset[str]]
    # Strings that are part of the language.
    plain_strings: ClassVar[frozenset[str]] = frozenset()

    imports: ClassVar[frozenset[str]]
    # Annotations of a type, which do not change what the code does.
    types: ClassVar[frozenset[str]] = frozenset()
    calls: ClassVar[frozenset[str]]
    # With a `condition`, and perhaps a `consequence`.
    branches: ClassVar[frozenset[str]]
    blocks: ClassVar[frozenset[str]]
    raises: ClassVar[frozenset[str]] = frozenset()
    returns: ClassVar[frozenset[str]] = frozenset({"return_statement"})
    # What a method calls its own object.
    receivers: ClassVar[tuple[str, ...]] = ()
    # How the lines of comments and annotations above a symbol start.
    marks_above: ClassVar[tuple[bytes, ...]] = (b"//", b"/*", b"*", b"@")

    @abstractmethod
    def fields(self, node: Node, owner_kind: str) -> list[Node]:
        """The names of the fields that this node declares, in a symbol of that kind."""

    def parameters(self, listed: Node) -> list[Node]:
        """The names in a function's `parameters`."""
        return [name for each in parts(listed) for name in each.children_by_field_name("name")]

    def callee(self, call: Node) -> list[Node]:
        """The parts of the dotted name that is called, or one node for all of it."""
        return call.children_by_field_name("function")

    def condition(self, node: Node) -> Node | None:
        return child(node, "condition") if node.type in self.branches else None

    def caught(self, node: Node) -> list[Node]:
        """The types that it catches, if it is such a clause."""
        return []

    def is_comment(self, node: Node, parent_type: str) -> bool:
        return node.type in self.comments
