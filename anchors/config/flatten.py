"""A tree's entries, under dotted keys."""

from collections.abc import Iterator

from anchors.config.tree import Node
from anchors.config.values import kind_of
from intents.keys import Entry, ValueKind

_NAMING_KEYS = ("name", "id", "alias", "job_name")


def flatten(node: Node, key: str = "") -> Iterator[Entry]:
    value = node.value
    if isinstance(value, str):
        if key:
            yield Entry(key, node.line, kind_of(key, value), value, node.comment)
        return
    if isinstance(value, list):
        if all(isinstance(item.value, str) for item in value):
            if key:
                items = "\n".join(item.text() for item in value)
                yield Entry(key, node.line, ValueKind.LIST, items, node.comment)
            return
        value = {
            next(filter(None, map(item.text, _NAMING_KEYS)), str(position)): item
            for position, item in enumerate(value)
        }
    if key:
        yield Entry(key, node.line, ValueKind.SECTION, "", node.comment)
    for name, child in value.items():
        yield from flatten(child, f"{key}.{name}" if key else name)
