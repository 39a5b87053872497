"""What the parts of the reader ask of it."""

from abc import abstractmethod
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import Members, Value


class Evaluator(Reader):
    @abstractmethod
    def type_named(self, node: Node | None) -> Value: ...

    @abstractmethod
    def variable(self, declaration: Node, name: str) -> Value: ...


class Declared(NamedTuple):
    reader: Evaluator
    node: Node


class Package(Members):
    """Methods go by `Type.method`."""

    declared: dict[str, list[Declared]]
