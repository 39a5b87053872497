"""A shell script's assignments outside its functions."""

import re
from collections.abc import Iterator

import tree_sitter_bash

from anchors.config.syntax import ConfigSource, Syntax, line_of, parts
from anchors.config.variables import VariableScope
from intents.keys import Entry, ValueKind

# Nothing that they assign outlives them.
_OWN_SCOPES = ("function_definition", "subshell", "for_statement", "while_statement")
_DEFAULTING = re.compile(r"\$\{(\w+):?=")
_DEFAULT_IF_UNSET = re.compile(r"\$\{(\w+)-")


def entries(path: str, text: str) -> Iterator[Entry]:
    if "=" not in text:
        return
    source = ConfigSource(text, tree_sitter_bash.language)
    scope = VariableScope()
    for statement in _statements(source.root):
        line, comment = line_of(statement), source.comment(statement)
        if statement.type == "command":
            for word in parts(statement)[1:] if source.field(statement, "name") == ":" else ():
                # `: "${NAME:=default}"`
                if found := _DEFAULTING.match(value := _unquoted(source, word)):
                    scope.set(found[1], line, value, comment, name=found[1])
            continue
        name, written = source.field(statement, "name"), statement.child_by_field_name("value")
        if written and written.type == "array":
            items = "\n".join(_unquoted(source, item) for item in parts(written))
            scope.add(Entry(name, line, ValueKind.LIST, items, comment))
        elif name.isupper() or not re.search(r"`|\$\(", source.text(written)):
            scope.set(name, line, _unquoted(source, written), comment, name=name)
    yield from scope
    source.check()


def _statements(parent: Syntax) -> Iterator[Syntax]:
    for node in parent.named_children:
        if node.type in ("variable_assignment", "command"):
            yield node
        elif node.type not in _OWN_SCOPES:
            yield from _statements(node)


def _unquoted(source: ConfigSource, word: Syntax | None) -> str:
    text = source.text(word)
    if word and word.type in ("string", "raw_string"):
        text = text[1:-1]
    if text.startswith("$((") and text.endswith("))"):
        return text[3:-2].strip()
    if text.startswith("${"):
        text = _DEFAULT_IF_UNSET.sub(r"${\1:-", text).replace('"', "").replace("'", "")
    return text
