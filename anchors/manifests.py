"""Reads manifests as people write them. A broken one counts as empty: it is not ours to refuse."""

import json
import re
import tomllib
from typing import Any

from anchors.text import text_of

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_JSON_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")


def json_manifest(content: bytes | None) -> Any:
    """JSON with comments and trailing commas, as in tsconfig.json."""
    try:
        return json.loads(_TRAILING_COMMA.sub(r"\1", _JSON_COMMENT.sub(r"\1", text_of(content))))
    except (ValueError, RecursionError):
        return {}


def toml_manifest(content: bytes | None) -> Any:
    try:
        return tomllib.loads(text_of(content))
    except (ValueError, RecursionError):
        return {}


def dig(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def table(document: Any, *keys: str) -> dict[str, Any]:
    value = dig(document, *keys)
    return value if isinstance(value, dict) else {}


def items(document: Any, *keys: str) -> list[Any]:
    """A list, where one value stands for a list of one."""
    value = dig(document, *keys)
    return value if isinstance(value, list) else [value]


def strings(document: Any, *keys: str) -> list[str]:
    return [item for item in items(document, *keys) if isinstance(item, str)]
