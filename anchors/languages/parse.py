"""What a source file's bytes say."""

from typing import TYPE_CHECKING

from anchors.languages.facts import FileFacts
from anchors.languages.registry import BY_DIALECT, dialect_of
from anchors.text import as_utf8
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from tree_sitter import Tree

CODE_LANGUAGES = frozenset(BY_DIALECT)


def language_of(path: str) -> str | None:
    words = set(path.rpartition("/")[2].lower().split("."))
    is_sample = "env" in words and words & {"example", "sample", "template", "dist", "defaults"}
    return dialect_of(path) or ("env" if is_sample else None)


def parse_tree(dialect: str, source: bytes) -> "Tree":
    """Raises AnchorsError for source that would crash or stall the parser."""
    return BY_DIALECT[dialect].parse(dialect, source)


def parse_facts(dialect: str, content: bytes) -> FileFacts:
    """Whatever can be read from the source, however broken it is."""
    if (source := as_utf8(content)) is None:
        return FileFacts(has_syntax_errors=True)
    try:
        return BY_DIALECT[dialect].facts(dialect, source)
    except (RecursionError, AnchorsError):
        return FileFacts(has_syntax_errors=True)
