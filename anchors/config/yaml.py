"""YAML: plain settings, Kubernetes objects, Compose files, Helm values, Ansible and Spring."""

import re
from collections.abc import Iterator
from dataclasses import replace

from anchors.config.errors import Unreadable
from anchors.config.flatten import Flattener
from anchors.config.formats import read_embedded
from anchors.config.spring import PROFILE_KEYS, profile_of_file
from anchors.config.tree import Fields, Node
from anchors.config.yaml_tree import documents
from intents.keys import Entry

_COMPOSE_FILE = re.compile(r"(?i)compose|stack")


def entries(path: str, text: str) -> Iterator[Entry]:
    found: list[Node] = []
    try:
        for document in documents(text):
            if document.value:
                found.append(document)
    except Unreadable:
        yield from _entries(path, found)
        raise
    yield from _entries(path, found)


def _entries(path: str, found: list[Node]) -> Iterator[Entry]:
    flattener = Flattener(lambda name, text: read_embedded(path, name, text))
    named = Fields({})
    unnamed = 0
    for document in found:
        name = _name(document) if len(found) > 1 else ""
        # The first that has no name needs none: Spring's shared settings keep their keys.
        named.append(name or str(unnamed or ""), document)
        unnamed += not name
    is_compose = _COMPOSE_FILE.search(path.rpartition("/")[2])
    for prefix, document in named.fields.items():
        owner = _object_name(document) or _profile(document) or profile_of_file(path)
        for entry in flattener.entries(document, prefix, owner):
            if is_compose and entry.key.startswith("services."):
                yield replace(entry, owner=entry.key.split(".")[1])
            else:
                yield entry


def _name(document: Node) -> str:
    if name := _object_name(document):
        return f"{document.text('kind')}/{name}"
    return _profile(document) or (document.text("kind") if document.get("apiVersion") else "")


def _object_name(document: Node) -> str:
    return document.text("metadata", "name") if document.text("kind") else ""


def _profile(document: Node) -> str:
    return next(filter(None, (_dotted(document, key) for key in PROFILE_KEYS)), "")


def _dotted(node: Node, key: str) -> str:
    """Spring takes `a.b: 1` and `a: {b: 1}` alike."""
    words = key.split(".")
    for end in range(1, len(words)):
        child = node.get(".".join(words[:end]))
        if child and (found := _dotted(child, ".".join(words[end:]))):
            return found
    return node.text(key)
