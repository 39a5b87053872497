"""JSON, with comments and trailing commas. It is YAML too, and libyaml knows the lines."""

import re
from collections.abc import Iterator

from anchors.config.flatten import flatten
from anchors.config.tree import Node
from anchors.config.yaml_tree import documents
from intents.keys import Entry

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_ESCAPE = re.compile(r"\\\\|(?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+")


def entries(path: str, text: str) -> Iterator[Entry]:
    for tree in trees(text):
        yield from flatten(tree)


def trees(text: str) -> Iterator[Node]:
    """The one tree, as far as it goes, before Unreadable is raised."""
    text = text.replace("\t", " ")
    if "//" in text or "/*" in text:
        text = _STRING_OR_COMMENT.sub(_as_yaml, text)
    return documents(_ESCAPE.sub(_whole_characters, text))


def _as_yaml(match: re.Match[str]) -> str:
    found = match[0]
    if found.startswith('"'):
        return found
    if found.startswith("//"):
        return f" #{found[2:]}"
    if match.string[match.end() : match.end() + 1] in ("\n", ""):
        return " #" + found[2:].removesuffix("*/").replace("\n", "\n#")
    return "\n" * found.count("\n") + " "


def _whole_characters(match: re.Match[str]) -> str:
    """libyaml refuses the surrogate pairs in which JSON writes an emoji."""
    if match[0] == "\\\\":
        return match[0]
    return bytes.fromhex(match[0].replace("\\u", "")).decode("utf-16-be", "replace")
