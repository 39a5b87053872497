"""Which format a config file is in, and its entries. No parser loads until one is needed."""

import importlib
import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cache, lru_cache
from typing import NamedTuple

from anchors.config.errors import Unreadable
from anchors.text import decode
from intents.keys import Entry

MAX_BYTES = 2_000_000
# Past this many, a file is data rather than configuration.
MAX_KEYS = 20_000


class Format(NamedTuple):
    # In this package. It has `entries(path, text)`, which may raise Unreadable.
    module: str
    # Of the file's name in lower case; with a slash, of the end of its path.
    patterns: str
    # It lists a project's dependencies.
    is_manifest: bool = False


# The first row that matches wins.
FORMATS = (
    Format("yaml", "*.yaml *.yml"),
    Format("json", "*.json *.jsonc"),
    Format("toml", "*.toml"),
)
_LOCK_FILES = "*.lock *.lock.* *-lock.* *.lockfile npm-shrinkwrap.json"


class ConfigFile(NamedTuple):
    # In the file's order, each key once.
    entries: tuple[Entry, ...]
    # Why it could not be read whole, or empty.
    problem: str


def format_of(path: str) -> str | None:
    row = _row_of(path)
    return row.module if row else None


def is_manifest(path: str) -> bool:
    row = _row_of(path)
    return row is not None and row.is_manifest


def read_config(path: str, content: bytes) -> ConfigFile:
    """Whatever can be read from the file, however broken it is."""
    found: dict[str, Entry] = {}
    try:
        for count, entry in enumerate(_entries(path, content)):
            if count == MAX_KEYS:
                raise Unreadable("too many keys")
            # As in most formats, the last one written is the one in force.
            found[entry.key] = entry
    except Unreadable as error:
        return ConfigFile(tuple(found.values()), str(error))
    except RecursionError:
        return ConfigFile(tuple(found.values()), "nested too deep")
    return ConfigFile(tuple(found.values()), "")


def _entries(path: str, content: bytes) -> Iterable[Entry]:
    module = format_of(path)
    if module is None:
        raise Unreadable("not a config file")
    if len(content) > MAX_BYTES:
        raise Unreadable("too large")
    text = decode(content)
    if text is None or "\0" in text:
        raise Unreadable("not text")
    reader = importlib.import_module(f"anchors.config.{module}")
    entries: Iterable[Entry] = reader.entries(path, text.replace("\r\n", "\n"))
    return entries


@lru_cache(maxsize=16384)
def _row_of(path: str) -> Format | None:
    path = "/" + path.lower()
    if _matches(_LOCK_FILES, path):
        return None
    return next((row for row in FORMATS if _matches(row.patterns, path)), None)


def _matches(patterns: str, path: str) -> bool:
    by_name, by_path = _compiled(patterns)
    return bool(by_name.match(path, path.rfind("/") + 1) or by_path.match(path))


@cache
def _compiled(patterns: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    names = [translate(each) for each in patterns.split() if "/" not in each]
    paths = [translate(f"*/{each}") for each in patterns.split() if "/" in each]
    return re.compile("|".join(names) or "(?!)"), re.compile("|".join(paths) or "(?!)")
