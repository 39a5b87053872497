"""Turns a file's content into a row of the cache, and a row back into facts."""

from itertools import repeat
from typing import Any, NamedTuple

from anchors.index.cache import packed
from anchors.index.contents import facts_in, language_of
from anchors.index.skips import content_skip
from anchors.languages.facts import ConfigKey, FileFacts, Import, Symbol, Use
from anchors.languages.parse import parse_facts
from anchors.languages.registry import is_code

_RECORDS = (Symbol, Import, tuple, Use, Use, Use, tuple, ConfigKey, Use)


class Row(NamedTuple):
    key: str
    size: int
    # Why the content is left out; empty if it is not.
    skip: str
    # Names to search without decoding the facts: lower case, each between two line breaks.
    words: str = ""
    data: bytes = b""


def key_of(path: str, blob: str) -> str:
    """A config file's keys depend on its path too: an inventory, say, is INI read another way."""
    language = language_of(path) or ""
    if language and not is_code(path):
        return f"{blob} {language} {path.encode(errors='replace').decode()}"
    return f"{blob} {language}"


def language_in(key: str) -> str | None:
    return key.split(" ", 2)[1] or None


def row_of(key: str, content: bytes) -> Row:
    _, language, *path = key.split(" ", 2)
    skip = content_skip(language, content)
    if skip or not language:
        return Row(key, len(content), skip or "")
    facts = facts_in(path[0], content) if path else parse_facts(language, content)
    fields: list[Any] = list(facts)
    fields[: len(_RECORDS)] = [list(map(tuple, records)) for records in fields[: len(_RECORDS)]]
    return Row(key, len(content), "", words_of(facts), packed(fields))


def words_of(facts: FileFacts) -> str:
    names = [
        *(symbol.name for symbol in facts.definitions),
        *(public for public, local in facts.exports if public != local),
        *dict.fromkeys(item.module for item in facts.imports),
        # Each part once: the keys of a data file repeat their parents thousands of times.
        " ".join(dict.fromkeys(part for key in facts.config_keys for part in key.name.split("."))),
    ]
    return "\n".join(["", *filter(None, names), ""]).lower()


def facts_of(fields: list[Any]) -> FileFacts:
    # `tuple.__new__` builds a named tuple without running any Python.
    lists: list[Any] = [
        tuple(map(tuple.__new__, repeat(record), items))
        for record, items in zip(_RECORDS, fields, strict=False)
    ]
    return FileFacts(*lists, *fields[len(_RECORDS) :])
