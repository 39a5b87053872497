"""Python's grammar, and the input that it cannot take."""

import re

import tree_sitter_python
from tree_sitter import Language, Parser, Tree

from intents.errors import AnchorsError

GRAMMAR = Language(tree_sitter_python.language())
_MAX_COMMENT_RUN = 3000
_COMMENT_RUN = re.compile(rb"#.*(?:\s*#.*)*+")
_MAX_INDENTS = 300
_INDENT = re.compile(rb"[\r\n][ \t]+")


def parse(source: bytes) -> Tree:
    if _overflows_scanner(source):
        raise AnchorsError("this python source is indented too deeply to parse")
    if _longest_comment_run(source) > _MAX_COMMENT_RUN:
        raise AnchorsError("this python source has too many comment lines in a row to parse")
    return Parser(GRAMMAR).parse(source)


def _overflows_scanner(source: bytes) -> bool:
    """It keeps the open blocks in a fixed buffer, and crashes the process past its end."""
    may_be_deep = b"\t" in source or b" " * _MAX_INDENTS in source
    return may_be_deep and len(set(_INDENT.findall(source))) > _MAX_INDENTS


def _longest_comment_run(source: bytes) -> int:
    """The scanner looks past all the comments ahead once for each of them."""
    runs = _COMMENT_RUN.findall(source) if source.count(b"#") > _MAX_COMMENT_RUN else []
    return max((run.count(b"\n") for run in runs), default=0)
