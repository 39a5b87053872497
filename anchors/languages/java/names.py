"""What Java's names and paths say, read without a parser."""

import re
from functools import cache
from pathlib import Path

from anchors.text import text_of

# Stands for the package of files that declare none.
NO_PACKAGE = "_"

_CLAUSE = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)|\bpackage\s+([\w$.\s]+);|\b(import|class)\s", re.S)
_PACKAGE_PART = re.compile(r"(?:[a-z_][\w$]*\.)+(?=[A-Z])")
_PACKAGE_FOLDERS = re.compile(r"(?:(?<=/java/)|(?<![^/])(?=(?:com|org|net|io|cn)/))(?:[^/]+/)+")
# As the end of a package's name, these do not say what its classes do.
_UNTELLING = frozenset({"impl", "example", "examples", "demo", "samples", "test", "tests", "doc"})


def package_clause(source: bytes | None) -> str:
    found = next((match for match in _CLAUSE.finditer(text_of(source)) if match.lastindex), None)
    return "".join(found[1].split()) if found and found[1] else NO_PACKAGE


def package_part(name: str) -> str:
    """`a.b` of `a.b.Outer.Inner`, by the custom that only classes start with a capital."""
    match = _PACKAGE_PART.match(name)
    return match[0][:-1] if match else ""


def without_package_folders(path: str) -> str:
    """The innermost folder stays, since it often names a layer: `service`, `mapper`."""

    def layer(match: re.Match[str]) -> str:
        last = match[0].removesuffix("impl/").rstrip("/").rpartition("/")[2]
        return f"{last}/" if last and last not in _UNTELLING else ""

    # A folder above the sources may be called `java` or `io` too.
    above, sources, below = path.rpartition("src/")
    return above + _PACKAGE_FOLDERS.sub(layer, sources + below, count=1)


@cache
def java_lang() -> frozenset[str]:
    """The classes that need no import."""
    return frozenset(Path(__file__).with_name("java_lang.txt").read_text(encoding="utf-8").split())
