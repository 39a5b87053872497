"""Dockerfiles: base images, arguments, the environment, installed packages and the command."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile

from anchors.config.comments import comment_above
from anchors.config.dependencies import pin
from anchors.config.installs import ShellWord, installs
from anchors.config.variables import VariableScope
from intents.keys import Entry

_WORD = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\$\{[^{}]*+\}|\\.|[^\s;&|])++|[;&|]+""")
_QUOTED = re.compile(r""""((?:\\.|[^"\\])*+)"|'([^']*+)'""")
_HEREDOC = re.compile(r"""(?<![<\w])<<-?["']?([A-Za-z_]\w*)""")
# A colon inside `${TAG:-1}` or before a registry's port starts no tag.
_IMAGE = re.compile(r"((?:\$\{[^{}]*\}|:\d+/|[^:@])++):?(.*)")
# With their keys. A command's options become keys of their own.
_PLAIN = {name: name for name in ("ENTRYPOINT", "EXPOSE", "USER", "WORKDIR")} | {"CMD": "COMMAND"}


def entries(path: str, text: str) -> Iterator[Entry]:
    lines = text.split("\n")
    scope = VariableScope()
    stages = {"scratch"}
    for (name, line), *words in _instructions(lines):
        name, comment = name.upper(), comment_above(lines, line)
        operands = [word.text for word in words if not _is_option(word)]
        if name == "FROM" and operands:
            if operands[0].lower() not in stages:
                _base_image(scope, ShellWord(operands[0], line), comment)
            stages.update(stage.lower() for stage in operands[2:])
        elif name in ("ARG", "ENV"):
            for variable, (value, row) in _assignments(name, words):
                above = comment_above(lines, row) or comment
                scope.set(f"{name}.{variable}", row, value, above, name=variable)
        elif name == "RUN":
            for ecosystem, package, version, row in installs(words):
                key = f"RUN.{ecosystem}.{package}"
                scope.pin(pin(key, row, package, version, ecosystem, comment_above(lines, row)))
        elif name == "HEALTHCHECK":
            for option, (value, row) in _assignments(name, list(takewhile(_is_option, words))):
                scope.set(f"{name}.{option.lstrip('-')}", row, value, comment)
        elif name in _PLAIN:
            command = " ".join(word.text.strip("[],").replace(",", " ") for word in words)
            scope.set(_PLAIN[name], line, command.strip(), comment)
    return iter(scope)


def _is_option(word: ShellWord) -> bool:
    return word.text.startswith("--")


def _instructions(lines: list[str]) -> Iterator[list[ShellWord]]:
    pieces: list[ShellWord] = []
    terminator = ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        if terminator == line:
            terminator = ""
        elif not terminator and (heredoc := _HEREDOC.search(line)):
            terminator = heredoc[1]
            pieces.append(ShellWord(f"{line} ;", number))
        elif line.endswith("\\"):
            pieces.append(ShellWord(line[:-1].rstrip(), number))
        else:
            pieces.append(ShellWord(f"{line} ;" if terminator else line, number))
        if not terminator and not line.endswith("\\"):
            yield from _words(pieces)
            pieces = []
    yield from _words(pieces)


def _words(pieces: list[ShellWord]) -> Iterator[list[ShellWord]]:
    """The one instruction, if there is any. A quoted word can span lines."""
    starts = [0]
    for piece in pieces:
        starts.append(starts[-1] + len(piece.text) + 1)
    words = [
        ShellWord(
            _QUOTED.sub(r"\1\2", found[0]), pieces[bisect_right(starts, found.start()) - 1].line
        )
        for found in _WORD.finditer(" ".join(piece.text for piece in pieces))
    ]
    if words:
        yield words


def _assignments(instruction: str, words: list[ShellWord]) -> Iterator[tuple[str, ShellWord]]:
    if instruction == "ENV" and words and "=" not in words[0].text:
        yield words[0].text, ShellWord(" ".join(word.text for word in words[1:]), words[0].line)
        return
    for word, line in words:
        name, equals, value = word.partition("=")
        # A bare `ARG NAME` only brings the earlier one into a stage.
        if equals and name:
            yield name, ShellWord(value, line)


def _base_image(scope: VariableScope, image: ShellWord, comment: str) -> None:
    written, resolved = _IMAGE.fullmatch(image.text), _IMAGE.fullmatch(scope.resolve(image.text))
    if written is None or resolved is None:
        return
    package = re.sub(r"^.*\$\{?\w++\}?/?(?=\w)", "", resolved[1])
    line = image.line if written[2] else scope.origin(image.text) or image.line
    key = f"FROM.{package.rpartition('/')[2]}"
    scope.pin(pin(key, line, package, written[2] or resolved[2], "docker", comment))
