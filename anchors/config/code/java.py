"""Java's `static final` fields, and the constants of an interface."""

import re
from collections.abc import Iterator

import tree_sitter_java

from anchors.config.code.literals import described, literal
from anchors.config.flatten import flatten
from anchors.config.syntax import SLASHES, ConfigSource, Syntax, parts
from intents.keys import Entry

_CONSTANT = re.compile(r" [A-Z][A-Z\d_]++ *=")
_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")


def entries(path: str, text: str) -> Iterator[Entry]:
    if _CONSTANT.search(text):
        source = ConfigSource(text, tree_sitter_java.language, SLASHES)
        yield from _constants(source, source.root, "")
        source.check()


def _constants(source: ConfigSource, parent: Syntax, prefix: str) -> Iterator[Entry]:
    for node in parent.named_children:
        if node.type in _TYPES:
            yield from _constants(source, parts(node)[-1], f"{prefix}{source.field(node, 'name')}.")
        elif node.type == "enum_body_declarations":
            yield from _constants(source, node, prefix)
        elif node.type == "constant_declaration" or _is_static_final(source, node):
            for declarator in node.children_by_field_name("declarator"):
                name = source.field(declarator, "name")
                written = declarator.child_by_field_name("value")
                if name.isupper() and written and literal(source, written):
                    yield from flatten(described(source, node, written), prefix + name)


def _is_static_final(source: ConfigSource, node: Syntax) -> bool:
    return node.type == "field_declaration" and {"static", "final"} <= set(
        source.text(node.children[0]).split()
    )
