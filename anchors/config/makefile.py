"""A Makefile's variables."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.variables import VariableScope
from intents.keys import Entry

_ASSIGNMENT = re.compile(
    r" *(?:(?:export|override) +)*([A-Za-z_][\w.-]*)\s*(?:[?+]|:{0,3})=\s*([^#]*)(#.*)?"
)


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    scope = VariableScope()
    pieces: list[str] = []
    in_definition = False
    for number, line in enumerate(lines, 1):
        pieces.append(line.removesuffix("\\"))
        if line.endswith("\\"):
            continue
        start, statement, pieces = number - len(pieces) + 1, " ".join(pieces), []
        if statement.startswith(("define ", "endef")):
            in_definition = statement.startswith("define ")
        elif not in_definition and (found := _ASSIGNMENT.fullmatch(statement)):
            name, value, beside = found.groups("")
            value = " ".join(value.split()).strip("\"'")
            scope.set(name, start, value, comment_of(lines, start, beside), name=name)
    return iter(scope)
