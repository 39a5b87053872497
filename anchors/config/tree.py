"""What YAML, JSON and TOML have in common: nested values that know their line."""

from dataclasses import dataclass, field

MAX_DEPTH = 64


@dataclass(slots=True)
class Node:
    line: int
    value: "str | list[Node] | dict[str, Node]" = field(repr=False)
    comment: str = field(default="", repr=False)
    # Its text is written line for line below its key, as in YAML's `|`.
    is_block: bool = False
    # What this value is the version of, and whose rules order it.
    package: str = ""
    ecosystem: str = ""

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


class Fields:
    """Gathers a mapping in which a key may be written twice, as in a template's two branches."""

    def __init__(self, fields: dict[str, Node]) -> None:
        self.fields = fields
        self._repeats: dict[str, int] = {}

    def replace(self, name: str, node: Node) -> None:
        """The last one is in force and has the name. Those before it become `name#1` and so on."""
        if name in self.fields:
            self.fields[self._numbered(name)] = self.fields.pop(name)
        self.fields[name] = node

    def append(self, name: str, node: Node) -> None:
        """The first one keeps the name."""
        self.fields[self._numbered(name) if name in self.fields else name] = node

    def gather(self, name: str, node: Node) -> None:
        """For a directive that may be given many times: its values become a list."""
        first = self.fields.get(name)
        if first is None or isinstance(first.value, dict) or not isinstance(node.value, str):
            self.append(name, node)
        elif isinstance(first.value, list):
            first.value.append(node)
        else:
            self.fields[name] = Node(first.line, [first, node], first.comment)

    def _numbered(self, name: str) -> str:
        self._repeats[name] = self._repeats.get(name, 0) + 1
        return f"{name}#{self._repeats[name]}"
