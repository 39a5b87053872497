"""Loads grammars and queries on first use, and reads text from their nodes."""

import importlib
import re
from functools import cache
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from anchors.languages.facts import MAX_SUMMARY_LENGTH, shortened
from intents.errors import AnchorsError

_MAX_COMMENT_RUN = 3000
_COMMENT_RUN = re.compile(rb"#.*(?:\s*#.*)*+")
_MAX_DEPTH = 500
_MAX_LOOSE_TOKENS = 10_000
_MAX_PYTHON_INDENTS = 300
_INDENT = re.compile(rb"[\r\n][ \t]+")
_DEEP_YAML = re.compile(rb"(?<![^\r\n])(?:[ \t]|[-?:](?=[ \t])){120}")

_COMMENT_MARKS = re.compile(r"^[\s/*#!]+|[\s*/]+$")
_NOT_A_SUMMARY = re.compile(
    r"@|<reference|go:|\+build|eslint|prettier|biome|jshint|global |spdx|\W*$", re.IGNORECASE
)
_LEGAL_NOTICE = re.compile(r"copyright|licen[sc]ed under|spdx-license", re.IGNORECASE)


@cache
def _grammar(language: str) -> Language:
    if language in ("typescript", "tsx"):
        module = importlib.import_module("tree_sitter_typescript")
        return Language(getattr(module, f"language_{language}")())
    return Language(importlib.import_module(f"tree_sitter_{language}").language())


@cache
def _query(language: str, files: tuple[Path, ...]) -> Query:
    sources = [file.read_text(encoding="utf-8") for file in files]
    return Query(_grammar(language), "\n".join(sources))


def syntax_tree(language: str, source: bytes) -> Tree:
    if _overflows_scanner(language, source):
        raise AnchorsError(f"this {language} source is indented too deeply to parse")
    if language == "python" and _longest_comment_run(source) > _MAX_COMMENT_RUN:
        raise AnchorsError("this python source has too many comment lines in a row to parse")
    return Parser(_grammar(language)).parse(source)


def _overflows_scanner(language: str, source: bytes) -> bool:
    """Two grammars keep their open blocks in a fixed buffer, and crash the process past its end."""
    if language == "yaml":
        return bool(_DEEP_YAML.search(source))
    if language == "python" and (b"\t" in source or b" " * _MAX_PYTHON_INDENTS in source):
        return len(set(_INDENT.findall(source))) > _MAX_PYTHON_INDENTS
    return False


def _longest_comment_run(source: bytes) -> int:
    """Python's scanner looks past all the comments ahead once for each of them."""
    runs = _COMMENT_RUN.findall(source) if source.count(b"#") > _MAX_COMMENT_RUN else []
    return max((run.count(b"\n") for run in runs), default=0)


def captures(language: str, queries: tuple[Path, ...], root: Node) -> dict[str, list[Node]]:
    cursor = QueryCursor(_query(language, queries))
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
        if child.type == "hash_bang_line":
            continue
        if child.type != "comment":
            break
        if child.start_point[0] == last_row + 1 and text(child).startswith("//"):
            blocks[-1] += "\n" + text(child)
        else:
            blocks.append(text(child))
        last_row = child.end_point[0]
    return blocks
