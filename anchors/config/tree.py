"""What YAML, JSON and TOML have in common: nested values that know their line."""

from dataclasses import dataclass, field

MAX_DEPTH = 64


@dataclass(slots=True)
class Node:
    line: int
    value: "str | list[Node] | dict[str, Node]" = field(repr=False)
    comment: str = field(default="", repr=False)

    def get(self, *keys: str) -> "Node | None":
        node: Node | None = self
        for key in keys:
            if node is None or not isinstance(node.value, dict):
                return None
            node = node.value.get(key)
        return node

    def text(self, *keys: str) -> str:
        """The plain value under these keys, or empty."""
        node = self.get(*keys)
        return node.value if node and isinstance(node.value, str) else ""
