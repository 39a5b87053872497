"""Finds the files that a shell command would write. Nothing is run."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from bot.services.edits.file_edits import Copy, Effect, FileEdit, Unread, Write
from bot.services.edits.patch_text import edits_in_patch

# Less its here-documents. shlex is slow.
MAX_COMMAND_LENGTH = 50_000

_HERE_DOCUMENT = re.compile(r"(?<!<)<<(-?) ?(['\"\\]?)([A-Za-z_][\w.-]{0,80})['\"]?")
_IN_A_SHELL = re.compile(r"\s*(?:\S*/)?(?:ba|z|da)?sh +-l?c ")
_ESCAPED = re.compile(r"\\([$`\\])")
_SEPARATOR = re.compile(r"[;&()\n]+|\|\|\n*")
_PATCHERS = (["apply_patch"], ["applypatch"], ["patch"], ["git", "apply"])
_COPIERS = frozenset({"cat", "tee", "echo", "printf"})
_READERS = frozenset({"cat", "echo", "find", "grep", "head", "ls", "rg", "tail", "wc"})
_UNREAD = "a shell command that writes no file in plain sight"


@dataclass(repr=False)
class _Pipeline:
    commands: list[list[str]] = field(default_factory=lambda: [[]])
    document: str | None = None
    # Each with whether it is appended to.
    targets: list[tuple[str, bool]] = field(default_factory=list)


def effects_of_command(command: str | Sequence[str], folder: str = "") -> Iterator[Effect]:
    """`command` is a script, or a program with its arguments."""
    try:
        if isinstance(command, str) and _IN_A_SHELL.match(command):
            words = shlex.split(command)
            command = words[2] if len(words) == 3 else command
        elif not isinstance(command, str):
            is_script = len(command) == 3 and _IN_A_SHELL.match(f"{command[0]} {command[1]} ")
            command = command[2] if is_script else shlex.join(command)
        pipelines = list(_pipelines(*_without_documents(command)))
    except ValueError:
        yield Unread("a shell command that could not be read", str(command))
        return
    for pipeline in pipelines:
        match pipeline.commands:
            case [["cd", place]]:
                folder = posixpath.join(folder, place)
            case [["mkdir", *_]]:
                pass
            case _:
                yield from (within(folder, effect) for effect in _effects(pipeline))


def within(folder: str, effect: Effect) -> Effect:
    if isinstance(effect, Copy):
        effect = replace(effect, source=posixpath.join(folder, effect.source))
    if isinstance(effect, FileEdit):
        return replace(effect, path=posixpath.join(folder, effect.path))
    return effect


def _without_documents(script: str) -> tuple[str, list[str]]:
    """Each here-document gives way to `<< NUMBER`."""
    rows = iter(script.replace("\r\n", "\n").split("\n"))
    kept: list[str] = []
    documents: list[str] = []
    for row in rows:
        if row.lstrip().startswith("#"):
            continue
        if opening := _HERE_DOCUMENT.search(row):
            strips_tabs, quote, end = opening.groups()
            body = (each.lstrip("\t") if strips_tabs else each for each in rows)
            text = "".join(f"{each}\n" for each in takewhile(end.__ne__, body))
            row = f"{row[: opening.start()]} << {len(documents)} {row[opening.end() :]}"
            documents.append(text if quote else _ESCAPED.sub(r"\1", text))
        kept.append(row)
    return "\n".join(kept).replace("\\\n", ""), documents


def _pipelines(script: str, documents: list[str]) -> Iterator[_Pipeline]:
    """Raises ValueError for an open quote."""
    if len(script) > MAX_COMMAND_LENGTH:
        raise ValueError
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.commenters, lexer.whitespace_split = " \t", "", True
    numbered = {str(number): text for number, text in enumerate(documents)}
    for is_separator, words in groupby(lexer, lambda word: bool(_SEPARATOR.fullmatch(word))):
        if not is_separator:
            yield _pipeline(words, numbered)


def _pipeline(words: Iterator[str], documents: Mapping[str, str]) -> _Pipeline:
    pipeline = _Pipeline()
    for word in words:
        command = pipeline.commands[-1]
        if word == "|":
            pipeline.commands.append([])
        elif word == "<<":
            pipeline.document = documents.get(next(words, ""))
        elif word in (">", ">>", ">|", ">&"):
            stream = command.pop() if command[-1:] in (["1"], ["2"]) else "1"
            target = next(words, "")
            if stream == "1" and word != ">&":
                pipeline.targets.append((target, word == ">>"))
        else:
            command.append(word)
    return pipeline


def _effects(pipeline: _Pipeline) -> Sequence[Effect]:
    commands = [each[1:] if each[:1] == ["sudo"] else each for each in pipeline.commands]
    programs = {each[0] for each in commands if each}
    first, last, text = commands[0], commands[-1], pipeline.document
    text = _printed(first) if text is None else text
    targets = [each for each in pipeline.targets if each[0] != "/dev/null"]
    for tee in (each for each in commands if each[:1] == ["tee"]):
        targets += [(word, "-a" in tee) for word in tee[1:] if not word.startswith("-")]
    effects: Sequence[Effect] = ()
    if any(last[: len(patcher)] == patcher for patcher in _PATCHERS):
        effects = edits_in_patch(text or last[-1])
    elif text is not None and programs <= _COPIERS:
        effects = [Write(path, text, appends) for path, appends in targets]
    elif programs <= {"cp", "mv"} and len(first) == 3 and posixpath.splitext(first[2])[1]:
        effects = [Copy(first[2], "", first[1], moves=first[0] == "mv")]
    words = " ".join([*map(" ".join, commands), *(path for path, _ in targets), text or ""])
    return effects or [Unread(_UNREAD, words if targets or not programs <= _READERS else "")]


def _printed(command: list[str]) -> str | None:
    match command:
        case ["echo", "-e", *words]:
            return _unescaped(" ".join(words)) + "\n"
        case ["echo", "-n", *words]:
            return " ".join(words)
        case ["echo", *words]:
            return " ".join(words) + "\n"
        case ["printf", "%s" | "%s\\n" as form, *words]:
            return "".join(word + _unescaped(form[2:]) for word in words)
        case ["printf", form]:
            return _unescaped(form).replace("%%", "%")
    return None


def _unescaped(text: str) -> str:
    return re.sub(r"\\([nt\\])", lambda found: {"n": "\n", "t": "\t"}.get(found[1], "\\"), text)
