"""What the parts of the reader ask of it."""

import re
from abc import abstractmethod
from functools import cached_property

from tree_sitter import Node

from anchors.languages.ecmascript.dialects import dialect_of
from anchors.languages.shared.doubts import DynamicReader
from anchors.languages.shared.values import Value

_ASSIGNMENT = re.compile(r"(?<![\w$.])(?:(const|let|var)\s+)?([\w$]+)\s*(?:\|\||\?\?)?=(?![=>])")


class Evaluator(DynamicReader):
    @cached_property
    def is_typed(self) -> bool:
        return dialect_of(self.path) != "javascript"

    @cached_property
    def reassigned(self) -> set[str]:
        """In any scope."""
        return {name for keyword, name in _ASSIGNMENT.findall(self.source) if not keyword}

    @abstractmethod
    def look_up(self, node: Node, name: str, as_type: bool = False) -> Value: ...

    @abstractmethod
    def named(self, name: str, node: Node | None) -> Value:
        """The value of an expression that is given this name."""

    @abstractmethod
    def declared(self, annotation: Node | None) -> Value:
        """A value with this annotation."""

    @abstractmethod
    def type_named(self, node: Node) -> Value: ...
