"""Entries that ask for a dependency."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from intents.keys import Entry, ValueKind

_MARKS = re.compile(r"[-_.]+")


def pin(
    key: str, line: int, package: str, version: str, ecosystem: str, comment: str = ""
) -> Entry:
    return Entry(key, line, ValueKind.VERSION, version, comment, package, ecosystem)


def pypi_name(name: str) -> str:
    """https://peps.python.org/pep-0503/#normalized-names"""
    return _MARKS.sub("-", name).lower()


def numbered(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A key that is written again, as in the branches of an `if`, becomes `key#1`."""
    seen: Counter[str] = Counter()
    for entry in entries:
        count = seen[entry.key]
        seen[entry.key] += 1
        yield replace(entry, key=f"{entry.key}#{count}") if count else entry
