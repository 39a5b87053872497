"""Which language a file is in, and what its bytes say."""

from functools import lru_cache
from typing import TYPE_CHECKING

from anchors.languages.facts import FileFacts
from anchors.languages.registry import BY_DIALECT, dialect_of
from anchors.text import as_utf8
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from tree_sitter import Tree

CODE_LANGUAGES = frozenset(BY_DIALECT)
CONFIG_LANGUAGES = frozenset({"yaml", "json", "toml", "env", "hcl"})

_EXTENSIONS = {"yaml": "yaml yml", "json": "json jsonc", "toml": "toml", "hcl": "tf tfvars hcl"}
_LANGUAGES = {end: language for language, ends in _EXTENSIONS.items() for end in ends.split()}
_ENV_TEMPLATES = frozenset({"example", "sample", "template", "dist", "defaults"})


@lru_cache(maxsize=16384)
def language_of(path: str) -> str | None:
    return dialect_of(path) or _config_language(path)


def _config_language(path: str) -> str | None:
    *words, extension = path.rpartition("/")[2].lower().split(".")
    if not words:
        return None
    if extension in _LANGUAGES:
        return _LANGUAGES[extension]
    named = {*words, extension}
    return "env" if "env" in named and named & _ENV_TEMPLATES else None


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
        if dialect in CONFIG_LANGUAGES:
            from anchors.languages.config import extract

            return extract(dialect, source)
        return BY_DIALECT[dialect].facts(dialect, source)
    except (RecursionError, AnchorsError):
        return FileFacts(has_syntax_errors=True)
