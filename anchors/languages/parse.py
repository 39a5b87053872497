"""Which language a file is in, and what its bytes say."""

import importlib
from codecs import BOM_UTF8
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from anchors.languages.facts import FileFacts
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from tree_sitter import Tree

ECMASCRIPT_LANGUAGES = frozenset({"typescript", "tsx", "javascript"})
CODE_LANGUAGES = ECMASCRIPT_LANGUAGES | {"python", "go"}
CONFIG_LANGUAGES = frozenset({"yaml", "json", "toml", "env", "hcl"})

_EXTENSIONS = {
    "python": "py pyi",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "javascript": "js jsx mjs cjs",
    "go": "go",
    "yaml": "yaml yml",
    "json": "json jsonc",
    "toml": "toml",
    "hcl": "tf tfvars hcl",
}
_LANGUAGES = {end: language for language, ends in _EXTENSIONS.items() for end in ends.split()}
_ENV_TEMPLATES = frozenset({"example", "sample", "template", "dist", "defaults"})
# Imported on first use: a warm index needs no parser.
_EXTRACTORS = (
    {"python": "python.facts", "go": "go.facts"}
    | dict.fromkeys(ECMASCRIPT_LANGUAGES, "ecmascript.facts")
    | dict.fromkeys(CONFIG_LANGUAGES, "config")
)


@lru_cache(maxsize=16384)
def language_of(path: str) -> str | None:
    *words, extension = path.rpartition("/")[2].lower().split(".")
    if not words:
        return None
    if extension in _LANGUAGES:
        return _LANGUAGES[extension]
    named = {*words, extension}
    return "env" if "env" in named and named & _ENV_TEMPLATES else None


def parse_tree(language: str, source: bytes) -> "Tree":
    """Raises AnchorsError for source that would crash or stall the parser."""
    from anchors.languages.syntax import syntax_tree

    return syntax_tree(language, source)


def parse_facts(language: str, source: bytes) -> FileFacts:
    """Whatever can be read from the source, however broken it is."""
    try:
        return _extract(language, source.removeprefix(BOM_UTF8), language in CODE_LANGUAGES)
    except (RecursionError, AnchorsError):
        return FileFacts(has_syntax_errors=True)


def _extract(language: str, source: bytes, may_recover: bool) -> FileFacts:
    from anchors.languages.shared.recovery import recover

    extractor = importlib.import_module(f"anchors.languages.{_EXTRACTORS[language]}")
    if language == "env":
        return cast(FileFacts, extractor.extract_env(source))
    if language == "yaml":
        source = extractor.without_templates(source)
    root = (
        extractor.tree_of(source)
        if language == "python"
        else parse_tree(language, source).root_node
    )
    facts: FileFacts = extractor.extract(language, root, source)
    if may_recover and root.has_error:
        return recover(facts, root, source, lambda piece: _extract(language, piece, False))
    return facts
