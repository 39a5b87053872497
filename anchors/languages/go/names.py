"""The names that go.mod and a package clause give, read without a parser."""

import re

from anchors.manifests import decoded

_CLAUSE = re.compile(rb"^package[ \t]+(\w+)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^(\w+)[ \t]*(?:\(([^)]*)\)|(.*))", re.MULTILINE)


def package_clause(source: bytes | None) -> str:
    match = _CLAUSE.search((source or b"").removeprefix(b"\xef\xbb\xbf"))
    return match[1].decode() if match else ""


def go_directives(content: bytes | None) -> list[tuple[str, list[str]]]:
    """Each line of a go.mod as its keyword and its words, with blocks flattened."""
    source = re.sub(r"//.*", "", decoded(content)).replace('"', "")
    return [
        (keyword, row.split())
        for keyword, block, single in _DIRECTIVE.findall(source)
        for row in (block or single).splitlines()
        if row.strip()
    ]
