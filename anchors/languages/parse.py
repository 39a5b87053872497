"""What a source file's bytes say."""

from typing import TYPE_CHECKING

from anchors.languages.facts import FileFacts
from anchors.languages.registry import BY_DIALECT
from anchors.text import as_utf8
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from tree_sitter import Tree


def parse_tree(dialect: str, content: bytes) -> "Tree":
    """Raises AnchorsError for what is not text, or would crash or stall the parser."""
    if (source := as_utf8(content)) is None:
        raise AnchorsError("this source is not text in a known encoding")
    return BY_DIALECT[dialect].parse(dialect, source)


def parse_facts(dialect: str, content: bytes) -> FileFacts:
    """Whatever can be read from the source, however broken it is."""
    if (source := as_utf8(content)) is None:
        return FileFacts(has_syntax_errors=True)
    try:
        return BY_DIALECT[dialect].facts(dialect, source)
    except (RecursionError, AnchorsError):
        return FileFacts(has_syntax_errors=True)
