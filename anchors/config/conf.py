"""A .conf file. Those with blocks in braces, as of nginx and HOCON, are read here."""

import re
from collections.abc import Iterator

from anchors.config import ini
from anchors.config.comments import comment_of, unquoted
from anchors.config.directives import add_directive
from anchors.config.errors import Unreadable
from anchors.config.flatten import flatten
from anchors.config.tree import MAX_DEPTH, Fields, Node
from intents.keys import Entry

_BLOCK_START = re.compile(r"(?m)^[^#;\n{]*+\{[ \t]*+(?:#.*)?$")
_STATEMENT_END = re.compile(r"""(?m)^[ \t]*+[^#;\n=][^#;\n]*+;[ \t}]*+(?:#.*)?$""")
_SECTION = re.compile(r"(?m)^\[[\w .:-]+\]")
_TOKEN = re.compile(
    r"""(?:\#|//\ ).* | [{};\n]
    | (?:"(?:[^"\\]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | [$%]\{[^{}\n]*+\} | \\. | [^\s{};])++""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"""("[^"]+"|[\w.\ue000-]++) ?(?:=>?|:(?!\S)) ?(.*)""", re.DOTALL)
_NAME = re.compile(r"[\w$~*./\ue000-]{1,120}")
_MARKERS = ("#", "//")


def entries(path: str, text: str) -> Iterator[Entry]:
    has_semicolons = bool(_STATEMENT_END.search(text))
    if _SECTION.search(text) or not (has_semicolons or _BLOCK_START.search(text)):
        yield from ini.entries(path, text)
        return
    top = Fields({})
    problem = _read_blocks(text, top, ";" if has_semicolons else "\n;")
    yield from flatten(Node(1, top.fields))
    if problem:
        raise problem


def _read_blocks(text: str, top: Fields, ends: str) -> Unreadable | None:
    lines = text.split("\n")
    blocks = [top]
    for words, number, end, beside in _statements(text, ends):
        comment = comment_of(lines, number, beside, _MARKERS) if words else ""
        if end == "{":
            if len(blocks) > MAX_DEPTH:
                return Unreadable("nested too deep")
            blocks.append(Fields({}))
            blocks[-2].append(_block_name(words), Node(number, blocks[-1].fields, comment))
        elif words:
            _add(blocks[-1], words, Node(number, "", comment))
        if end == "}":
            blocks.pop()
        if not blocks:
            return Unreadable.at(number)
    return Unreadable.at(len(lines)) if len(blocks) > 1 else None


def _statements(text: str, ends: str) -> Iterator[tuple[list[str], int, str, str]]:
    """Each one's words, its first line, what ended it and the comment beside it."""
    tokens = [*_TOKEN.findall(text), "\n", ";", ""]
    words: list[str] = []
    line = start = 1
    beside = ""
    for at, token in enumerate(tokens[:-1]):
        if token in ("{", "}") or token in ends:
            if token != "\n" and tokens[at + 1].startswith("#"):
                beside = tokens[at + 1]
            yield words, start if words else line, token, beside
            words, beside = [], ""
        elif token.startswith(("#", "// ")):
            beside = token if words else ""
        elif token != "\n":
            start = start if words else line
            words.append(token)
        line += token.count("\n")


def _block_name(words: list[str]) -> str:
    """`location /api {` is `location./api`."""
    names = [unquoted(word.rstrip(":=")) for word in words[:4]]
    return ".".join(name for name in names if _NAME.fullmatch(name) and name.strip("~*")) or "0"


def _add(block: Fields, words: list[str], node: Node) -> None:
    if assignment := _ASSIGNMENT.fullmatch(" ".join(words)):
        node.value = unquoted(assignment[2].removesuffix(","))
        block.replace(unquoted(assignment[1]), node)
    elif _NAME.fullmatch(words[0]):
        node.value = " ".join(words[1:])
        add_directive(block, words[0], node)
