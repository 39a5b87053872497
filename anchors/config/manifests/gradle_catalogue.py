"""Gradle's version catalogues: libs.versions.toml."""

from collections.abc import Iterator

from anchors.config import toml
from anchors.config.dependencies import pin
from anchors.config.flatten import flatten
from anchors.config.manifests.tables import fields, take
from anchors.config.tree import Node
from anchors.config.variables import VariableScope
from intents.keys import Entry


def entries(path: str, text: str) -> Iterator[Entry]:
    tree = toml.tree(text)
    scope = VariableScope()
    for key, node in take(tree, "versions.*"):
        scope.set(key, node.line, _version(node), node.comment, name=key)
    for key, node in take(tree, "libraries.* plugins.*"):
        package, version = _coordinates(node, is_plugin=key.startswith("plugins."))
        scope.pin(pin(key, node.line, package, version, "maven", node.comment))
    for entry in flatten(tree):
        scope.add(entry)
    return iter(scope)


def _coordinates(node: Node, *, is_plugin: bool) -> tuple[str, str]:
    if not fields(node):
        pieces = node.text().split(":")
        named = 1 if is_plugin else 2
        return ":".join(pieces[:named]), "".join(pieces[named : named + 1])
    package = node.text("module") or node.text("id") or f"{node.text('group')}:{node.text('name')}"
    return package, _version(version) if (version := node.get("version")) else ""


def _version(node: Node) -> str:
    if reference := node.text("ref"):
        return f"${{versions.{reference}}}"
    return node.text() or node.text("strictly") or node.text("require") or node.text("prefer")
