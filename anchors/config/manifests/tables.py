"""Tables of dependencies inside a JSON or TOML manifest."""

from collections.abc import Callable, Iterable, Iterator

from anchors.config.dependencies import numbered, pin
from anchors.config.flatten import flatten
from anchors.config.tree import Node
from intents.keys import Entry


def take(tree: Node, patterns: str) -> list[tuple[str, Node]]:
    """Cuts out what lies at each dotted pattern, where `*` is any one key."""
    return [found for pattern in patterns.split() for found in _take(tree, pattern.split("."), "")]


def fields(node: Node | None) -> dict[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def table_pins(
    tree: Node, patterns: str, ecosystem: str, naming: Callable[[str], str] = str
) -> Iterator[Entry]:
    """Of tables such as `name = "1.2"` and `name = { version = "1.2" }`."""
    for key, table in take(tree, patterns):
        for name, node in fields(table).items():
            package = naming(node.text("package") or name)
            for choice in node.value if isinstance(node.value, list) else [node]:
                version = choice.get("version") or choice.get("tag") or choice
                full_key = f"{key}.{naming(name)}"
                yield pin(full_key, version.line, package, version.text(), ecosystem, node.comment)
                for option, value in fields(choice).items():
                    if value is not version:
                        yield from flatten(value, f"{full_key}.{option}")


def with_the_rest(tree: Node, pins: Iterable[Entry]) -> list[Entry]:
    """The pins, and the keys that taking them left in the tree."""
    found = list(pins)
    return list(numbered(sorted([*found, *flatten(tree)], key=lambda entry: entry.line)))


def _take(parent: Node, pattern: list[str], prefix: str) -> Iterator[tuple[str, Node]]:
    first, *rest = pattern
    children = fields(parent)
    for name in [name for name in children if first in ("*", name)]:
        if rest:
            yield from _take(children[name], rest, f"{prefix}{name}.")
        else:
            yield prefix + name, children.pop(name)
