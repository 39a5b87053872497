"""The versions of tools: .tool-versions, .python-version, .nvmrc and their like."""

from collections.abc import Iterator

from anchors.config.comments import comment_of
from anchors.config.dependencies import pin
from intents.keys import Entry


def entries(path: str, text: str) -> Iterator[Entry]:
    name = path.lower().rpartition("/")[2]
    tool = "node" if name == ".nvmrc" else name.removeprefix(".").removesuffix("-version")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        statement, _, beside = line.partition("#")
        words = statement.split()
        comment = comment_of(lines, number, beside)
        if name == ".tool-versions" and len(words) > 1:
            yield pin(words[0], number, words[0], words[1], "", comment)
        elif name != ".tool-versions" and words:
            # Later lines are fallbacks.
            yield pin(tool, number, tool, words[0], "", comment)
            return
