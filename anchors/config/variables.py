"""A file's entries, in a format whose values can use its own variables."""

import re
from collections.abc import Iterator
from dataclasses import replace

from anchors.config.dependencies import numbered
from anchors.config.flatten import Flattener
from anchors.config.tree import Node
from intents.keys import Entry, ValueKind

# Variables that double each other would otherwise fill the memory.
MAX_RESOLVED_LENGTH = 2000
MAX_NESTED_DEFAULTS = 4
# `$A`, `${a.b}`, `${A:-default}` and Make's `$(A)`.
_REFERENCE = re.compile(r"\$(?:(\w+)|\{([\w.-]+)(?:(?::-|:?=)([^${}]*))?\}|\((\w+)\))")


class VariableScope:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        # Each one's place among the entries, and its whole value.
        self._variables: dict[str, tuple[int, str]] = {}
        self._flattener = Flattener()

    def __iter__(self) -> Iterator[Entry]:
        return numbered(sorted(self._entries, key=lambda entry: entry.line))

    def add(self, entry: Entry) -> None:
        self._entries.append(entry)

    def set(self, key: str, line: int, written: str, comment: str = "", *, name: str = "") -> None:
        """With a `name`, later values can use it."""
        value = self.resolve(written)
        source = self._source(written)
        if source is not None and self._entries[source].value == value:
            # Another name for the same value, which is written there.
            line = self._entries[source].line
        if name:
            self._variables[name] = len(self._entries), value
        self._entries += self._flattener.entries(Node(line, {key: Node(line, value, comment)}))

    def pin(self, entry: Entry) -> None:
        """A variable that gives the version carries the package too, since it is what is edited."""
        written = entry.value
        entry = replace(entry, value=self.resolve(written))
        if (source := self._source(written)) is not None:
            variable = self._entries[source]
            entry = replace(entry, line=variable.line)
            if not variable.package:
                self._entries[source] = replace(
                    variable,
                    kind=ValueKind.VERSION,
                    package=entry.package,
                    ecosystem=entry.ecosystem,
                )
        self.add(entry)

    def origin(self, written: str) -> int | None:
        """The line of the first variable that the text uses."""
        source = self._source(written)
        return None if source is None else self._entries[source].line

    def resolve(self, written: str) -> str:
        """A variable from outside the file gives its default, or stays as written."""
        value = written
        for _ in range(MAX_NESTED_DEFAULTS):
            if "$" not in value or len(value) > MAX_RESOLVED_LENGTH:
                break
            value, before = _REFERENCE.sub(self._value, value), value
            if value == before or "${" not in value:
                break
        return value if len(value) <= MAX_RESOLVED_LENGTH else written

    def _value(self, reference: re.Match[str]) -> str:
        name, default = _name(reference), reference[3]
        value = self._variables[name][1] if name in self._variables else None
        if default is not None:
            return value or default
        return reference[0] if value is None or "$" in value else value

    def _source(self, written: str) -> int | None:
        names = map(_name, _REFERENCE.finditer(written))
        known = (self._variables[name][0] for name in names if name in self._variables)
        return next((at for at in known if self._entries[at].value), None)


def _name(reference: re.Match[str]) -> str:
    return reference[1] or reference[2] or reference[4]
