"""Bundler's Gemfile."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.dependencies import numbered, pin
from intents.keys import Entry

_GEM = re.compile(
    r"""\s*(?:gem[ (]+["']([\w.-]+)["']|ruby\b)((?:[\s,(]*["'][^"']*["'])*)[^#]*(.*)"""
)
_STRING = re.compile(r"""["']([^"']*)["']""")


def entries(path: str, text: str) -> Iterator[Entry]:
    return numbered(_gems(text.split("\n")))


def _gems(lines: list[str]) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if found := _GEM.match(line):
            name, version = found[1] or "ruby", ", ".join(_STRING.findall(found[2]))
            yield pin(name, number, name, version, "gem", comment_of(lines, number, found[3]))
