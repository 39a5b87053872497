"""Constants in JavaScript and TypeScript, and what a config file exports."""

import re
from collections.abc import Iterator

import tree_sitter_javascript
import tree_sitter_typescript

from anchors.config.code.literals import described, is_settings_file, literal
from anchors.config.dependencies import numbered
from anchors.config.flatten import flatten
from anchors.config.syntax import SLASHES, ConfigSource, Syntax, parts
from intents.keys import Entry

_CONSTANT = re.compile(r"^(?:export )?(?:const|let|var) [A-Z][A-Z\d_]+\b", re.MULTILINE)
_DECLARATIONS = ("lexical_declaration", "variable_declaration")


def entries(path: str, text: str) -> Iterator[Entry]:
    is_settings = is_settings_file(path)
    if not is_settings and not _CONSTANT.search(text):
        return
    grammar = tree_sitter_javascript.language
    if path.lower().endswith("tsx"):
        grammar = tree_sitter_typescript.language_tsx
    elif path.lower().endswith("ts"):
        grammar = tree_sitter_typescript.language_typescript
    source = ConfigSource(text, grammar, SLASHES)
    yield from numbered(
        entry
        for statement in parts(source.root)
        for key, written in _assignments(source, statement)
        if key.isupper() or (is_settings and literal(source, written))
        for entry in flatten(described(source, statement, written), key)
    )
    source.check()


def _assignments(source: ConfigSource, statement: Syntax) -> Iterator[tuple[str, Syntax]]:
    """The default export has no name."""
    if statement.type == "export_statement":
        if written := statement.child_by_field_name("value"):
            yield "", written
        statement = statement.child_by_field_name("declaration") or statement
    for node in parts(statement):
        if statement.type in _DECLARATIONS:
            name, written = source.field(node, "name"), node.child_by_field_name("value")
            if written and name.isidentifier():
                yield name, written
        elif node.type == "assignment_expression":
            target = re.sub(r"^(?:module\.)?exports\b\.?", "", source.field(node, "left"))
            if re.fullmatch(r"[\w.]*", target):
                yield target, parts(node)[-1]
