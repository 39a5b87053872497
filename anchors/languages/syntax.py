"""Queries and walks a syntax tree of any grammar, and reads text from its nodes."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from tree_sitter import Language, Node, Query, QueryCursor

from anchors.languages.facts import MAX_SUMMARY_LENGTH, shortened

_MAX_DEPTH = 500
_MAX_LOOSE_TOKENS = 10_000

_COMMENT_MARKS = re.compile(r"^[\s/*#!]+|[\s*/]+$")
_NOT_A_SUMMARY = re.compile(
    r"@|<reference|go:|\+build|eslint|prettier|biome|jshint|global |spdx|\W*$", re.IGNORECASE
)
_LEGAL_NOTICE = re.compile(r"copyright|licen[sc]ed under|spdx-license", re.IGNORECASE)


@cache
def _query(grammar: Language, files: tuple[Path, ...]) -> Query:
    return Query(grammar, "\n".join(file.read_text(encoding="utf-8") for file in files))


def captures(grammar: Language, queries: tuple[Path, ...], root: Node) -> dict[str, list[Node]]:
    cursor = QueryCursor(_query(grammar, queries))
    cursor.set_max_start_depth(_MAX_DEPTH)
    # A query takes quadratic time over the thousands of loose tokens of one huge error.
    if (
        root.has_error
        and max(node.child_count for node in (root, *root.children)) > _MAX_LOOSE_TOKENS
    ):
        return {}
    return cursor.captures(root)


def text(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def field(node: Node | None, name: str) -> str:
    return text(node and node.child_by_field_name(name))


def line(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def summary_of(comment: str) -> str:
    """The first line of prose in a doc comment; nothing for a licence header."""
    if _LEGAL_NOTICE.search(comment):
        return ""
    rows = (_COMMENT_MARKS.sub("", row[: 2 * MAX_SUMMARY_LENGTH]) for row in comment.splitlines())
    prose = next((row for row in rows if not _NOT_A_SUMMARY.match(row)), "")
    return shortened("".join(filter(str.isprintable, prose)), MAX_SUMMARY_LENGTH)


def leading_comments(root: Node) -> list[str]:
    """The blocks of adjacent comments that open a file."""
    blocks: list[str] = []
    last_row = -2
    for child in root.children:
        if child.start_byte == 0 and text(child).startswith("#!"):
            continue
        if not child.type.endswith("comment"):
            break
        if child.start_point[0] == last_row + 1 and text(child).startswith("//"):
            blocks[-1] += "\n" + text(child)
        else:
            blocks.append(text(child))
        last_row = child.end_point[0]
    return blocks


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
