"""package.json and composer.json."""

from collections.abc import Iterator

from anchors.config import json
from anchors.config.dependencies import pin
from anchors.config.manifests.tables import table_pins, take, with_the_rest
from anchors.config.tree import Node
from intents.keys import Entry

_NPM_TABLES = """
    dependencies devDependencies peerDependencies optionalDependencies
    engines volta overrides resolutions pnpm.overrides
"""


def entries(path: str, text: str) -> Iterator[Entry]:
    for tree in json.trees(text):
        if "composer.json" in path.lower():
            yield from with_the_rest(tree, table_pins(tree, "require require-dev", "composer"))
        else:
            yield from with_the_rest(tree, _npm_pins(tree))


def _npm_pins(tree: Node) -> Iterator[Entry]:
    for key, node in take(tree, "packageManager"):
        name, _, version = node.text().partition("@")
        yield pin(key, node.line, name, version, "npm")
    yield from table_pins(tree, _NPM_TABLES, "npm")
