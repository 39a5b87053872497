"""The names that go.mod and a package clause give, read without a parser."""

import re

from anchors.text import text_of

_CLAUSE = re.compile(r"^package[ \t]+(\w+)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^(\w+)[ \t]*(?:\(([^)]*)\)|(.*))", re.MULTILINE)


def package_clause(source: bytes | None) -> str:
    match = _CLAUSE.search(text_of(source))
    return match[1] if match else ""


def go_directives(content: bytes | None) -> list[tuple[str, list[str]]]:
    """Each line of a go.mod as its keyword and its words, with blocks flattened."""
    source = re.sub(r"//.*", "", text_of(content)).replace('"', "")
    return [
        (keyword, row.split())
        for keyword, block, single in _DIRECTIVE.findall(source)
        for row in (block or single).splitlines()
        if row.strip()
    ]
