"""YAML's documents as trees, built from libyaml's events. Its own composer has no depth limit."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from anchors.config.comments import comment_of
from anchors.config.errors import Unreadable
from anchors.config.tree import MAX_DEPTH, Fields, Node

# With the keys that each `<<` copies, of which a small file can ask for very many.
MAX_NODES = 200_000
# libyaml refuses these, or counts them as line ends where git does not.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BESIDE = re.compile(r"(?:[ \t]+[&!|>]\S*)*[ \t,:]*[ \t](#.*)")


def documents(text: str) -> Iterator[Node]:
    """A document that breaks off is given as far as it goes, before Unreadable is raised."""
    builder = _Builder(_UNPRINTABLE.sub(" ", text))
    while True:
        top: list[Node] = []
        try:
            if not builder.read_document(top):
                return
        except Unreadable:
            yield from top
            raise
        except yaml.MarkedYAMLError as error:
            yield from top
            raise Unreadable.at(error.problem_mark.line + 1 if error.problem_mark else 1) from None
        if written := top[0].text():
            raise Unreadable("encrypted" if written.startswith("$ANSIBLE_VAULT") else "has no keys")
        yield from top


class _Builder:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._has_comments = "#" in text
        self._next: Any = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, Node] = {}
        self._nodes = 0

    def read_document(self, top: list[Node]) -> bool:
        while not isinstance(event := self._next(), yaml.DocumentStartEvent):
            if isinstance(event, yaml.StreamEndEvent):
                return False
        event = self._next()
        top.append(self._start(event))
        self._fill(top[0], event, 0)
        return True

    def _start(self, event: Any) -> Node:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise Unreadable("too many keys")
        line, kind = event.start_mark.line + 1, type(event)
        if kind is yaml.ScalarEvent:
            return Node(line, event.value, "", event.style == "|")
        if kind is yaml.AliasEvent:
            anchor = self._anchors.get(event.anchor) or Node(line, f"*{event.anchor}")
            return Node(anchor.line, anchor.value, anchor.comment, anchor.is_block)
        return Node(line, {} if kind is yaml.MappingStartEvent else [])

    def _fill(self, node: Node, event: Any, depth: int) -> None:
        if type(event) is yaml.AliasEvent:
            return
        if depth > MAX_DEPTH:
            raise Unreadable("nested too deep")
        if isinstance(node.value, dict):
            self._fill_mapping(node.value, depth + 1)
        elif isinstance(node.value, list):
            while type(item := self._next()) is not yaml.SequenceEndEvent:
                node.value.append(child := self._start(item))
                self._describe(child, item, item)
                self._fill(child, item, depth + 1)
        # Only now, so that nothing can hold itself.
        if event.anchor:
            self._anchors[event.anchor] = node

    def _fill_mapping(self, fields: dict[str, Node], depth: int) -> None:
        own, parents = Fields(fields), []
        while type(key_event := self._next()) is not yaml.MappingEndEvent:
            key = self._start(key_event)
            if isinstance(key.value, dict):
                # `{{ name }}` is a mapping in a mapping's key: this is a template.
                raise Unreadable.at(key.line)
            self._fill(key, key_event, depth)
            event = self._next()
            node = self._start(event)
            self._describe(node, key_event, event)
            if type(event) is not yaml.AliasEvent and type(event) is not yaml.ScalarEvent:
                node.line = key.line
            if key.value == "<<":
                parents.append(node)
            elif isinstance(key.value, str):
                own.replace(key.value, node)
            self._fill(node, event, depth)
        for parent in parents:
            self._inherit(fields, parent)

    def _inherit(self, fields: dict[str, Node], source: Node) -> None:
        for parent in source.value if isinstance(source.value, list) else [source]:
            inherited = parent.value if isinstance(parent.value, dict) else {}
            self._nodes += len(inherited) + 1
            if self._nodes > MAX_NODES:
                raise Unreadable("too many keys")
            for name, node in inherited.items():
                fields.setdefault(name, node)

    def _describe(self, node: Node, key: Any, value: Any) -> None:
        row = key.start_mark.line
        if not self._has_comments or row >= len(self._lines):
            return
        written = self._lines[row]
        if "#" not in written and "#" not in self._lines[row - 1]:
            return
        is_inline = value.end_mark.line == row and type(value) is yaml.ScalarEvent
        beside = _BESIDE.match(written, (value if is_inline else key).end_mark.column)
        column = key.start_mark.column
        if column < 4 * MAX_DEPTH and not written[:column].strip(" -"):
            comment = comment_of(self._lines, row + 1, beside[1] if beside else "")
            node.comment = comment or node.comment
