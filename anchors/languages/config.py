"""The keys of configuration files. Values are never read, since they may be secrets."""

import re
from collections.abc import Iterator
from importlib import import_module

from tree_sitter import Language, Node, Parser

from anchors.languages.facts import ConfigKey, FileFacts
from anchors.languages.syntax import field, line, parts, text

# Past this many, a file is data rather than configuration.
MAX_KEYS = 2000
MAX_KEY_DEPTH = 12
_MAX_KEY_LENGTH = 200
_KEY = re.compile(r"[\w@$./*-][\w@$./*:{}-]{0,79}")
_VARIABLE = re.compile(r"([A-Z][A-Z0-9_]{1,79})(?:=|$)")
_ENV_LINE = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]{0,79})[ \t]*=[ \t]*"""
    # A quoted value may span lines, and those lines are not keys.
    r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')?""",
    re.MULTILINE | re.DOTALL,
)
_TEMPLATE_TAG = re.compile(rb"\{[{%](?:[^{}\n]|\{\})*\}\}?")
_TEMPLATE_LINE = re.compile(rb"^[ \t]*%s[ \t]*(?=\r?$)" % _TEMPLATE_TAG.pattern, re.MULTILINE)
_DEEP_YAML = re.compile(rb"(?<![^\r\n])(?:[ \t]|[-?:](?=[ \t])){120}")
_ENVIRONMENT_LISTS = ("environment", "env")
_SCALARS = frozenset({"string", "block_scalar", "comment", "string_lit", "heredoc_template"})


def extract(language: str, source: bytes) -> FileFacts:
    if language == "env":
        return extract_env(source)
    if language == "yaml":
        source = without_templates(source)
        # The grammar keeps its open blocks in a fixed buffer, and crashes the process past its end.
        if _DEEP_YAML.search(source):
            return FileFacts(has_syntax_errors=True)
    grammar = Language(import_module(f"tree_sitter_{language}").language())
    root = Parser(grammar).parse(source).root_node
    return _facts(_keys(root), root.has_error)


def without_templates(source: bytes) -> bytes:
    """Helm's and Jinja's tags are not YAML, and would hide every key after them."""
    return _TEMPLATE_TAG.sub(b"_", _TEMPLATE_LINE.sub(b"", source))


def extract_env(source: bytes) -> FileFacts:
    content = source.decode(errors="replace")

    def keys() -> Iterator[ConfigKey]:
        row, position = 1, 0
        for match in _ENV_LINE.finditer(content):
            row += content.count("\n", position, match.start())
            position = match.start()
            yield ConfigKey(match[1], row)

    return _facts(keys(), has_errors=False)


def _facts(keys: Iterator[ConfigKey], has_errors: bool) -> FileFacts:
    first: dict[str, ConfigKey] = {}
    for key in keys:
        if len(key.name) <= _MAX_KEY_LENGTH:
            first.setdefault(key.name, key)
        if len(first) == MAX_KEYS:
            break
    return FileFacts(config_keys=tuple(first.values()), has_syntax_errors=has_errors)


def _keys(root: Node) -> Iterator[ConfigKey]:
    waiting: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while waiting:
        node, path = waiting.pop()
        names = _names(node, path)
        if names:
            path += tuple(names)
            if len(path) > MAX_KEY_DEPTH or not all(map(_KEY.fullmatch, names)):
                continue
            yield ConfigKey(".".join(path), line(node))
        children = reversed(node.named_children)
        waiting += [(child, path) for child in children if child.type not in _SCALARS]


def _names(node: Node, path: tuple[str, ...]) -> list[str]:
    """The part of a key that this node adds, in any of the four grammars."""
    kind = node.type
    if kind in ("block_mapping_pair", "flow_pair", "object_elem") or field(node, "key"):
        return [_unquoted(field(node, "key"))]
    if kind in ("pair", "table", "table_array_element", "attribute"):
        return _toml_names(node.named_children[0])
    if kind == "block":
        labels = (part for part in parts(node) if part.type in ("identifier", "string_lit"))
        return [_unquoted(text(label)) for label in labels]
    if kind == "block_sequence_item" and path and path[-1] in _ENVIRONMENT_LISTS:
        return _listed_variable(node)
    return []


def _toml_names(key: Node) -> list[str]:
    if key.type == "dotted_key":
        return [name for part in parts(key) for name in _toml_names(part)]
    return [_unquoted(text(key))]


def _listed_variable(item: Node) -> list[str]:
    """Compose's `- NAME=value` and Kubernetes's `- name: NAME` both name a variable."""
    first = text(item).partition("\n")[0].lstrip("- ").removeprefix("name:").strip()
    variable = _VARIABLE.match(_unquoted(first))
    return [variable[1]] if variable else []


def _unquoted(key: str) -> str:
    return key.strip("\"'")
