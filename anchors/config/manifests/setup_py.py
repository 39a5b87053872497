"""The requirements in setup.py."""

import re
from collections.abc import Iterator

import tree_sitter_python

from anchors.config.code.literals import literal
from anchors.config.code.python import constants
from anchors.config.dependencies import numbered, pin
from anchors.config.manifests.requirements import listed
from anchors.config.syntax import ConfigSource, Syntax, line_of, parts
from intents.keys import Entry

_LISTS = re.compile(r"(?:install|setup)_requires|(?:tests|extras)_require", re.IGNORECASE)


def entries(path: str, text: str) -> Iterator[Entry]:
    source = ConfigSource(text, tree_sitter_python.language)
    lines = text.split("\n")
    named = list(_named_values(source, source.root))
    variables = {name: written for name, written in named if not _is_name(written)}
    found: dict[tuple[int, str], Entry] = {}
    for name, written in named:
        if _LISTS.fullmatch(name):
            for key, string in _strings(source, written, name.lower(), dict(variables)):
                value = literal(source, string)
                for entry in listed(
                    f"{key}.", value.text() if value else "", line_of(string), lines
                ):
                    found.setdefault((string.start_byte, entry.package), entry)
        elif name == "python_requires" and (value := literal(source, written)):
            found[written.start_byte, ""] = pin(name, value.line, "python", value.text(), "pypi")
    everything = [*constants(source, source.root, "", False), *found.values()]
    yield from numbered(sorted(everything, key=lambda entry: entry.line))
    source.check()


def _named_values(source: ConfigSource, parent: Syntax) -> Iterator[tuple[str, Syntax]]:
    for node in parent.named_children:
        if node.type in ("assignment", "keyword_argument", "pair"):
            name, *_, written = parts(node)
            yield source.text(name).strip("\"'"), written
        yield from _named_values(source, node)


def _strings(
    source: ConfigSource, written: Syntax, key: str, variables: dict[str, Syntax]
) -> Iterator[tuple[str, Syntax]]:
    """Each variable is followed once, so that one made of itself ends."""
    if written.type == "string":
        yield key, written
    elif _is_name(written) and source.text(written) in variables:
        yield from _strings(source, variables.pop(source.text(written)), key, variables)
    elif written.type == "pair":
        name, *_, value = parts(written)
        extra = source.text(name).strip("\"'")
        yield from _strings(source, value, f"{key}.{extra}", variables)
    elif written.type in ("list", "tuple", "dictionary", "binary_operator"):
        for part in parts(written):
            yield from _strings(source, part, key, variables)


def _is_name(written: Syntax) -> bool:
    return written.type == "identifier"
