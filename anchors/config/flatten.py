"""A tree's entries, under dotted keys."""

from collections.abc import Callable, Iterator

from anchors.config.defaults import is_open, with_defaults
from anchors.config.errors import Unreadable
from anchors.config.lists import named_items, options_in
from anchors.config.pins import with_pins
from anchors.config.tree import MAX_DEPTH, Node
from anchors.config.values import kind_of
from intents.keys import Entry, ValueKind

# Of keys and values together. An alias repeats what it stands for, so a small file can hold more.
MAX_CHARACTERS = 10_000_000

# The entries of a file that is written inside another, from its name and its text.
EmbeddedReader = Callable[[str, str], tuple[Entry, ...]]


def flatten(node: Node, key: str = "") -> Iterator[Entry]:
    return Flattener().entries(node, key)


class Flattener:
    """One for each file, whose limit it keeps."""

    def __init__(self, embedded: EmbeddedReader | None = None) -> None:
        self._embedded = embedded
        self._characters = 0

    def entries(self, top: Node, prefix: str = "", owner: str = "") -> Iterator[Entry]:
        waiting = [(prefix, "", top, 0)]
        while waiting:
            key, name, node, depth = waiting.pop()
            if depth > MAX_DEPTH:
                raise Unreadable("nested too deep")
            if node.is_block and (inside := self._inside(key, name, node, owner)):
                yield from inside
                continue
            kind, value, children = self._parts(key, name, node)
            self._spend(len(key) + len(value))
            if key:
                package, ecosystem = node.package, node.ecosystem
                yield Entry(key, node.line, kind, value, node.comment, package, ecosystem, owner)
            if children:
                self._spend(len(key) * len(children))
                start = f"{key}." if key else ""
                waiting += [(start + n, n, children[n], depth + 1) for n in reversed(children)]

    def _parts(self, key: str, name: str, node: Node) -> tuple[ValueKind, str, dict[str, Node]]:
        """What the key itself holds, and the keys under it."""
        value = node.value
        if isinstance(value, dict):
            return ValueKind.SECTION, "", with_pins(name, value)
        if isinstance(value, list):
            self._spend(sum(len(item.value) + 1 for item in value))
            plain, children = named_items(name, value)
            kind = ValueKind.SECTION if children and not plain else ValueKind.LIST
            return kind, "\n".join(map(with_defaults, plain)), children
        self._spend(len(value))
        if node.package:
            value = with_defaults(value)
            return ValueKind.TEXT if is_open(value) else ValueKind.VERSION, value, {}
        value, children = options_in(name, with_defaults(value), node.line)
        return ValueKind.TEXT if is_open(value) else kind_of(key, value), value, children

    def _inside(self, key: str, name: str, node: Node, owner: str) -> list[Entry]:
        self._spend(len(node.value))
        found = self._embedded(name, node.text()) if self._embedded else ()
        self._spend(sum(len(key) + len(entry.key) + len(entry.value) for entry in found))
        inside = [
            Entry(
                f"{key}.{entry.key}",
                node.line + entry.line,
                entry.kind,
                entry.value,
                entry.comment,
                entry.package,
                entry.ecosystem,
                owner,
            )
            for entry in found
        ]
        section = Entry(key, node.line, ValueKind.SECTION, "", node.comment, owner=owner)
        return [section, *inside] if inside else []

    def _spend(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise Unreadable("too large")
