"""YAML."""

from collections.abc import Iterator

from anchors.config.flatten import flatten
from anchors.config.yaml_tree import documents
from intents.keys import Entry


def entries(path: str, text: str) -> Iterator[Entry]:
    for position, document in enumerate(documents(text)):
        yield from flatten(document, str(position) if position else "")
