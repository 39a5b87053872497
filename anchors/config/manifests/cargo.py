"""Cargo.toml."""

from anchors.config import toml
from anchors.config.manifests.tables import table_pins, with_the_rest
from intents.keys import Entry

_TABLES = " ".join(
    f"{place}{kind}dependencies"
    for place in ("", "workspace.", "target.*.")
    for kind in ("", "dev-", "build-")
)


def entries(path: str, text: str) -> list[Entry]:
    tree = toml.tree(text)
    return with_the_rest(tree, table_pins(tree, _TABLES, "cargo"))
