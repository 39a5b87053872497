"""TOML. tomllib says whether it is sound and what a string holds; tree-sitter knows the lines."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

import tree_sitter
import tree_sitter_toml

from anchors.config.comments import comment_of
from anchors.config.errors import Unreadable
from anchors.config.flatten import flatten
from anchors.config.tree import MAX_DEPTH, Node
from intents.keys import Entry

# tomllib's time grows with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(
    rf"""(?:\.\s*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')\s*+){{{MAX_DEPTH}}}"""
)


def entries(path: str, text: str) -> Iterator[Entry]:
    yield from flatten(tree(text))


def tree(text: str) -> Node:
    if _ENDLESS_KEY.search(text):
        raise Unreadable("nested too deep")
    try:
        tomllib.loads(text)
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Unreadable.at(int(line[1]) if line else text.count("\n") + 1) from None
    root = tree_sitter.Parser(_grammar()).parse(text.encode()).root_node
    return _Builder(text.split("\n")).build(root)


@cache
def _grammar() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_toml.language())


class _Builder:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def build(self, root: tree_sitter.Node) -> Node:
        top = Node(1, {})
        self._add_pairs(top, root)
        for table in root.named_children:
            if table.type not in ("table", "table_array_element"):
                continue
            line = table.start_point.row + 1
            node = Node(line, {}, comment_of(self._lines, line))
            *parents, name = _names(table.named_children[0])
            fields = _fields(top, parents, line)
            if table.type == "table":
                node = fields.setdefault(name, node)
            elif isinstance(items := fields.setdefault(name, Node(line, [])).value, list):
                items.append(node)
            self._add_pairs(node, table)
        return top

    def _add_pairs(self, node: Node, table: tree_sitter.Node) -> None:
        for pair in table.named_children:
            if pair.type == "pair":
                key, written, *after = pair.named_children
                value = self._value(written)
                if table.type != "inline_table":
                    beside = _text(after[0]) if after else ""
                    value.comment = comment_of(self._lines, value.line, beside)
                *parents, name = _names(key)
                _fields(node, parents, value.line)[name] = value

    def _value(self, written: tree_sitter.Node) -> Node:
        line = written.start_point.row + 1
        if written.type == "array":
            items = [item for item in written.named_children if item.type != "comment"]
            return Node(line, [self._value(item) for item in items])
        if written.type == "inline_table":
            self._add_pairs(node := Node(line, {}), written)
            return node
        return Node(line, _unquoted(_text(written)))


def _fields(node: Node, names: list[str], line: int) -> dict[str, Node]:
    for name in names:
        node = _fields(node, [], line).setdefault(name, Node(line, {}))
    # `[a.b]` after `[[a]]` belongs to the last `a`.
    fields = node.value[-1].value if isinstance(node.value, list) else node.value
    if not isinstance(fields, dict):
        raise Unreadable.at(line)
    return fields


def _names(key: tree_sitter.Node) -> list[str]:
    if key.type == "dotted_key":
        return [name for part in key.named_children for name in _names(part)]
    return [_unquoted(_text(key))]


def _unquoted(written: str) -> str:
    if not written.startswith(("'", '"')):
        return written
    if "\\" in written or written.startswith(("'''", '"""')):
        return str(tomllib.loads(f"a = {written}")["a"])
    return written[1:-1]


def _text(node: tree_sitter.Node) -> str:
    return (node.text or b"").decode()
