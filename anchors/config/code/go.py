"""Go's constants, and its package variables that hold a plain value."""

import re
from collections.abc import Iterator

import tree_sitter_go

from anchors.config.code.literals import described, is_settings_file, literal
from anchors.config.flatten import flatten
from anchors.config.syntax import SLASHES, ConfigSource, Syntax, parts
from intents.keys import Entry, ValueKind

_DECLARATION = re.compile(r"^(?:const|var) (?!_ )", re.MULTILINE)
_GROUPS = ("const_declaration", "var_declaration", "var_spec_list")


def entries(path: str, text: str) -> Iterator[Entry]:
    if not _DECLARATION.search(text):
        return
    source = ConfigSource(text, tree_sitter_go.language, SLASHES)
    is_settings = is_settings_file(path)
    for spec in _specs(source.root):
        names = map(source.text, spec.children_by_field_name("name"))
        values = parts(spec.child_by_field_name("value"))
        for name, written in zip(filter(str.isidentifier, names), values, strict=False):
            if name == "_" or not literal(source, written):
                continue
            found = list(flatten(described(source, spec, written), name))
            is_plain = found[0].kind not in (ValueKind.SECTION, ValueKind.LIST)
            if is_settings or is_plain:
                yield from found
    source.check()


def _specs(parent: Syntax) -> Iterator[Syntax]:
    for node in parent.named_children:
        if node.type in _GROUPS:
            yield from _specs(node)
        elif node.type in ("const_spec", "var_spec"):
            yield node
