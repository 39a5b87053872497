"""pyproject.toml and Pipfile."""

from collections.abc import Iterator

from anchors.config import toml
from anchors.config.dependencies import pin, pypi_name
from anchors.config.manifests.requirements import listed
from anchors.config.manifests.tables import table_pins, take, with_the_rest
from anchors.config.tree import Node
from intents.keys import Entry

_LISTS = """
    project.dependencies project.optional-dependencies.* dependency-groups.* build-system.requires
    tool.uv.dev-dependencies tool.uv.constraint-dependencies tool.uv.override-dependencies
    tool.pdm.dev-dependencies.* tool.hatch.envs.*.dependencies
"""
_TABLES = """
    tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies
    packages dev-packages
"""


def entries(path: str, text: str) -> list[Entry]:
    tree = toml.tree(text)
    return with_the_rest(tree, _pins(tree, text.split("\n")))


def _pins(tree: Node, lines: list[str]) -> Iterator[Entry]:
    for key, node in take(tree, "project.requires-python requires.python_version"):
        yield pin(key, node.line, "python", node.text(), "pypi", node.comment)
    for key, node in take(tree, _LISTS):
        for item in node.value if isinstance(node.value, list) else ():
            yield from listed(f"{key}.", item.text(), item.line, lines)
    yield from table_pins(tree, _TABLES, "pypi", pypi_name)
