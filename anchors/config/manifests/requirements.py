"""pip's requirements and constraints files."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.dependencies import numbered, pin, pypi_name
from intents.keys import Entry

# PEP 508, by pattern: `packaging` rewrites the order of a range, and knows no pip options.
_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\]\s*+)?"
    r"(?:\(?((?:[<>=!~]=*+\s*+[\w.*+!-]++[\s,]*+)*+)\)?\s*(?:;.*|--.*|\\)?|@\s*(\S+).*)"
)
_EGG = re.compile(r"(?:-e\s+)?(\S+)#egg=([\w.-]+).*")
_REVISION = re.compile(r"@([^@/#]+)(?:#.*)?$")
_COMMENT = re.compile(r"(?:^|\s)#")


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    return numbered(
        entry for number, line in enumerate(lines, 1) for entry in listed("", line, number, lines)
    )


def listed(prefix: str, written: str, line: int, lines: list[str]) -> Iterator[Entry]:
    """The entry of one requirement, if that is what is written."""
    written = _COMMENT.split(written)[0].strip()
    if egg := _EGG.fullmatch(written):
        written = f"{egg[2]} @ {egg[1]}"
    found = _REQUIREMENT.fullmatch(written)
    if found is None or found[1].endswith((".whl", ".tar.gz", ".zip")):
        return
    name, version = pypi_name(found[1]), "".join((found[2] or "").split())
    if found[3] and (revision := _REVISION.search(found[3])):
        version = revision[1]
    beside = "".join(_COMMENT.split(lines[line - 1], maxsplit=1)[1:])
    # pip-compile notes who wants a package below it, where it would describe the next one.
    is_via = line > 1 and re.match(r"\s+#(?: via|   )", lines[line - 2])
    comment = beside.strip() if is_via else comment_of(lines, line, beside)
    yield pin(prefix + name, line, name, version, "pypi", comment)
