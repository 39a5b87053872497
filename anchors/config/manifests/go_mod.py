"""go.mod, without what only its dependencies need."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.dependencies import pin
from intents.keys import Entry, ValueKind

_INDIRECT = re.compile(r"\s*indirect\b")


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    block: list[str] = []
    for number, line in enumerate(lines, 1):
        statement, _, beside = line.partition("//")
        words = statement.replace('"', "").replace("(", " ( ").split()
        if words[-1:] in (["("], [")"]):
            block = words[:1] if words[-1] == "(" else []
            continue
        comment = comment_of(lines, number, beside, ("//",))
        match block + words:
            case ["module", module]:
                yield Entry("module", number, ValueKind.TEXT, module, comment)
            case ["go" | "toolchain" as key, version]:
                yield pin(key, number, "go", version.removeprefix("go"), "", comment)
            case ["require", module, version] if not _INDIRECT.match(beside):
                yield pin(f"require.{module}", number, module, version, "go", comment)
            case ["replace", module, *_, "=>", target, version]:
                yield pin(f"replace.{module}", number, target, version, "go", comment)
            case ["replace", module, *_, "=>", _]:
                yield pin(f"replace.{module}", number, module, "", "go", comment)
