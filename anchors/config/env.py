"""Files of environment variables: `.env`, `.env.example` and their kin."""

import re
from collections.abc import Iterator

from anchors.config.comments import comment_of, without_comment
from anchors.config.flatten import flatten
from anchors.config.tree import Fields, Node
from intents.keys import Entry

_ASSIGNMENT = re.compile(
    r"""^[ \t]*+(?:export[ \t]+)?([A-Za-z_\ue000][\w.\ue000-]{0,99})[ \t]*+=(?!=*$(?<===))"""
    # A quoted value may span lines, and those lines are not keys.
    r"""(?:[ \t]*+(?:"((?:[^"\\]|\\[\s\S])*+)"|'([^']*+)')(?=[ \t]*+(?:\#|$)))?(.*)""",
    re.MULTILINE,
)
_KEY_MATERIAL = re.compile(r"-----BEGIN [^-]*-----[^-]*")


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    found = Fields({})
    line, position, material_end = 1, 0, 0
    for match in _ASSIGNMENT.finditer(text):
        # The last line of an unquoted certificate ends in `=`, as a key would.
        if match.start() < material_end:
            continue
        if material := _KEY_MATERIAL.match(text, match.start(4)):
            material_end = material.end()
        line += text.count("\n", position, match.start())
        position = match.start()
        plain, beside = without_comment(match[4])
        value = match[2] or match[3] or plain
        found.replace(match[1], Node(line, value, comment_of(lines, line, beside)))
    return flatten(Node(1, found.fields))
