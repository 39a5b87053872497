"""What the parts of the reader ask of it."""

from abc import abstractmethod
from collections.abc import Sequence

from tree_sitter import Node

from anchors.languages.python.reading.scopes import BoundNames
from anchors.languages.shared.doubts import DynamicReader
from anchors.languages.shared.values import Value


class Evaluator(DynamicReader):
    @abstractmethod
    def scope(self, owner: Node) -> BoundNames: ...

    @abstractmethod
    def bound(self, statements: Sequence[Node]) -> Value:
        """The value of a name that these statements bind."""

    @abstractmethod
    def declared(self, annotation: Node | None) -> Value:
        """A value with this annotation."""
