"""A file parsed by tree-sitter, with the lines and comments of its nodes."""

import re
from collections.abc import Callable
from functools import cache

import tree_sitter

from anchors.config.comments import MAX_COMMENT_LENGTH, comment_of
from anchors.config.errors import Unreadable

Syntax = tree_sitter.Node
SLASHES = ("//", "/*", "*")
_BESIDE = re.compile(rb"[ \t,;]*((?:#|//|/\*).*)")


class ConfigSource:
    def __init__(
        self, text: str, grammar: Callable[[], object], markers: tuple[str, ...] = ("#",)
    ) -> None:
        # Some grammars want the last line ended.
        self._content = f"{text}\n".encode()
        self._lines = text.split("\n")
        self._markers = markers
        self.root = tree_sitter.Parser(_language(grammar)).parse(self._content).root_node

    def text(self, node: Syntax | None) -> str:
        return self._content[node.start_byte : node.end_byte].decode() if node else ""

    def field(self, node: Syntax, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def comment(self, node: Syntax) -> str:
        found = _BESIDE.match(self._content, node.end_byte, node.end_byte + MAX_COMMENT_LENGTH)
        beside = found[1].decode(errors="ignore") if found else ""
        return comment_of(self._lines, line_of(node), beside, self._markers)

    def check(self) -> None:
        """Raises Unreadable if the parser had to skip anything."""
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        if self.root.has_error:
            raise Unreadable.at(line_of(node))


def line_of(node: Syntax) -> int:
    return node.start_point.row + 1


def parts(node: Syntax | None) -> list[Syntax]:
    """Its named children, without comments."""
    children = node.named_children if node else []
    return [child for child in children if not child.type.endswith("comment")]


@cache
def _language(grammar: Callable[[], object]) -> tree_sitter.Language:
    return tree_sitter.Language(grammar())
