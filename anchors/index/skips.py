"""Decides which files the index leaves out, and why."""

import re
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from anchors.config.formats import is_env_sample
from anchors.languages.registry import BY_DIALECT, language_for
from anchors.roles.patterns import PathPatterns
from anchors.text import as_utf8, is_binary

MAX_FILE_BYTES = 1024 * 1024
BINARY, EXCLUDED, GENERATED, OVERSIZED = "binary", "excluded", "generated", "oversized"
SECRET = "secret"
SUBMODULE, SYMLINK, UNREADABLE, VENDORED = "submodule", "symlink", "unreadable", "vendored"

_HEADER_BYTES = 1000
_GENERATED_HEADER = re.compile(
    rb"^[ \t]*(?:#|//|/?\*)[^\n]*(?:@generated\b|(?i:generated\b[^\n]*\bdo not (?:edit|modify)))",
    re.MULTILINE,
)
_MINIFIED_LINE_BYTES = 2000
_OWN_FILES = re.compile(
    r"(?:^|/)(?:anchors\.toml|\.mcp\.json|\.(?:claude|codex|cursor)/.*|\.github/(?:hooks/.*|mcp\.json))$"
)
_OWN_SETTINGS = ("settings", "third_party")
_ATTRIBUTES = {
    spelling.format(f"linguist-{reason}"): (reason, is_set)
    for reason in (VENDORED, GENERATED)
    for spelling, is_set in [("{}", True), ("{}=true", True), ("-{}", False), ("{}=false", False)]
}


class IndexSettings(NamedTuple):
    """Patterns as in .gitignore."""

    exclude: tuple[str, ...] = ()
    # Indexed although their path looks vendored or generated.
    include: tuple[str, ...] = ()


class _Rule(NamedTuple):
    reason: str
    folders: frozenset[str]
    names: frozenset[str]
    endings: tuple[str, ...]
    beginnings: tuple[str, ...]


def is_own_file(path: str) -> bool:
    """Our settings and the agents' hooks, which no team decides about in chat."""
    return _OWN_FILES.search(path) is not None


@cache
def _rules() -> list[_Rule]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [
        _Rule(
            reason,
            frozenset(table.get("folders", ())),
            frozenset(table.get("names", ())),
            tuple(table.get("endings", ())),
            tuple(table.get("beginnings", ())),
        )
        for reason, table in tables.items()
    ]


class PathSkips:
    def __init__(self, settings: IndexSettings, gitattributes: str) -> None:
        self._excluded = PathPatterns(settings.exclude) if settings.exclude else None
        self._included = PathPatterns(settings.include)
        # The last line that fits decides.
        self._marks = [
            (PathPatterns([pattern]), *_ATTRIBUTES[word])
            for pattern, *words in filter(None, map(str.split, gitattributes.splitlines()))
            for word in words
            if word in _ATTRIBUTES and not pattern.startswith("#")
        ]

    def reason(self, path: str) -> str | None:
        if self._excluded and self._excluded.fit(path):
            return EXCLUDED
        reasons = dict.fromkeys(_shipped_reasons(path), True)
        for patterns, reason, is_set in self._marks:
            if patterns.fit(path):
                reasons[reason] = is_set
        for reason, is_set in reasons.items():
            if is_set and not (reason in (VENDORED, GENERATED) and self._included.fit(path)):
                return reason
        return None


def is_vendored(path: str) -> bool:
    return VENDORED in _shipped_reasons(path)


def _shipped_reasons(path: str) -> list[str]:
    language = language_for(path)
    *folders, name = (language.path_for_roles(path) if language else path).lower().split("/")
    # Django projects keep their own settings for other people's apps there.
    folders = [name for above, name in pairwise(["", *folders]) if (above, name) != _OWN_SETTINGS]
    return [
        rule.reason
        for rule in _rules()
        if name in rule.names
        or name.endswith(rule.endings)
        or not rule.folders.isdisjoint(folders)
        or (name.startswith(rule.beginnings) and not is_env_sample(name))
    ]


def content_skip(language: str | None, content: bytes) -> str | None:
    if is_binary(content):
        return BINARY
    if language in BY_DIALECT:
        if (source := as_utf8(content)) is None:
            return UNREADABLE
        content = source
    header = content[:_HEADER_BYTES]
    if b"generated" in header.lower() and _GENERATED_HEADER.search(header):
        return GENERATED
    lines = content.count(b"\n") + 1
    if language in BY_DIALECT and len(content) > lines * _MINIFIED_LINE_BYTES:
        return GENERATED
    return None
