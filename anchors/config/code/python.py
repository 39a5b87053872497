"""Python's constants, and in a settings file also its variables and its classes' attributes."""

import re
from collections.abc import Iterator

import tree_sitter_python

from anchors.config.code.literals import described, is_settings_file, literal
from anchors.config.dependencies import numbered
from anchors.config.flatten import flatten
from anchors.config.syntax import ConfigSource, Syntax, parts
from intents.keys import Entry

_CONSTANT = re.compile(r"^(?: {4})?_?[A-Z][A-Z\d_]+ *(?:[:\[]|\+?=|\.update)", re.MULTILINE)
_SETTINGS_CLASS = re.compile(r"^class \w*(?:Settings|Config)\b", re.MULTILINE)
_TARGET = re.compile(r"""[\w.]+(?:\[(["'])[^"']+\1\])*""")
_BRANCHES = frozenset(
    {"if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "block"}
    | {"decorated_definition", "expression_statement", "ERROR"}
)


def entries(path: str, text: str) -> Iterator[Entry]:
    is_settings = is_settings_file(path)
    if is_settings or _CONSTANT.search(text) or _SETTINGS_CLASS.search(text):
        source = ConfigSource(text, tree_sitter_python.language)
        yield from numbered(constants(source, source.root, "", is_settings))
        source.check()


def constants(
    source: ConfigSource, parent: Syntax, prefix: str, is_settings: bool
) -> Iterator[Entry]:
    for node in parent.named_children:
        if node.type in _BRANCHES:
            yield from constants(source, node, prefix, is_settings)
        elif node.type == "class_definition":
            name, bases = source.field(node, "name"), source.field(node, "superclasses")
            if (
                is_settings
                or name.endswith("Settings")
                or "BaseSettings" in bases
                or (name.endswith("Config") and "AppConfig" not in bases)
            ):
                yield from constants(source, parts(node)[-1], f"{prefix}{name}.", True)
        elif found := _assignment(source, node):
            key, written = found
            is_constant = key.partition(".")[0].isupper()
            if is_constant or (is_settings and key[:2] != "__" and literal(source, written)):
                yield from flatten(described(source, node, written), prefix + key)


def _assignment(source: ConfigSource, node: Syntax) -> tuple[str, Syntax] | None:
    if node.type in ("assignment", "augmented_assignment"):
        target, written = source.field(node, "left"), node.child_by_field_name("right")
    elif node.type == "call" and (function := source.field(node, "function")).endswith(".update"):
        target = function.removesuffix(".update")
        written = next((each for each in parts(parts(node)[-1]) if each.type == "dictionary"), node)
    else:
        return None
    if written is None or not _TARGET.fullmatch(target):
        return None
    return re.sub(r"""\[["']([^"']+)["']\]""", r".\1", target), written
