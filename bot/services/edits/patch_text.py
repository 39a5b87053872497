"""Reads the patches that agents write. `git apply` would put a reply's text on the disk."""

import re
from collections.abc import Iterator

from bot.services.edits.file_edits import Copy, Delete, FileEdit, Hunk, Replace, Write

# The envelope of OpenAI's apply_patch, which Codex, Copilot and opencode use.
ENVELOPE = "*** Begin Patch"
_ENVELOPE_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n")
_UNIFIED_FILE = re.compile(r"^--- (.+)\n\+\+\+ (.+)\n(?=@@)", re.MULTILINE)
_HUNK_HEADING = re.compile(r"^@@(.*)\n?", re.MULTILINE)
_LINE_NUMBERS = re.compile(r" -(\d{1,9})(?:,\d+)? \+")
# Cline's and Roo Code's blocks.
_SEARCH = re.compile(r"^[<-]{3,9} SEARCH>?\n(?::\w+_line:.*\n)*(?:-------\n)?", re.MULTILINE)
_DIVIDER = re.compile(r"^={3,9}\n", re.MULTILINE)
_REPLACE = re.compile(r"^[>+]{3,9} REPLACE", re.MULTILINE)


def edits_in_patch(patch: str, path: str = "") -> list[FileEdit]:
    """Empty if it is no patch. `path` is for the forms that name no file."""
    patch = patch.replace("\r\n", "\n")
    if ENVELOPE in patch:
        return list(_enveloped(patch))
    if path and _SEARCH.search(patch):
        return list(_blocks(patch, path))
    if _UNIFIED_FILE.search(patch):
        return list(_unified(patch))
    return list(_hunks(patch, path)) if path and patch.startswith(("@@", "+")) else []


def _enveloped(patch: str) -> Iterator[FileEdit]:
    _, *parts = _ENVELOPE_FILE.split(patch)
    for verb, named, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = named.strip()
        if verb == "Delete":
            yield Delete(path, "")
        elif verb == "Add":
            yield Write(path, _added(body))
        else:
            if moved := _MOVE.match(body):
                yield Copy(moved[1].strip(), "", path, moves=True)
                path, body = moved[1].strip(), body[moved.end() :]
            yield from _hunks(body, path)


def _unified(patch: str) -> Iterator[FileEdit]:
    _, *parts = _UNIFIED_FILE.split(patch)
    for before, after, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        old = before.partition("\t")[0].strip().removeprefix("a/")
        new = after.partition("\t")[0].strip().removeprefix("b/")
        if new == "/dev/null":
            yield Delete(old, "")
        elif old == "/dev/null":
            yield Write(new, _added(body))
        else:
            if old != new and "\nrename from " in patch:
                yield Copy(new, "", old, moves=True)
            yield from _hunks(body, new)


def _hunks(body: str, path: str) -> Iterator[Hunk]:
    parts = ["", *_HUNK_HEADING.split(body)]
    grown = 0
    for heading, lines in zip(parts[::2], parts[1::2], strict=True):
        rows = [row or " " for row in lines.rstrip("\n").split("\n")] if lines.strip() else []
        old = tuple(row[1:] for row in rows if row[0] in " -")
        new = tuple(row[1:] for row in rows if row[0] in " +")
        if old == new:
            continue
        if numbers := _LINE_NUMBERS.match(heading):
            near = max(int(numbers[1]) - bool(old) + grown, 0)
            yield Hunk(path, _added(lines), old, new, near)
        else:
            yield Hunk(path, _added(lines), old, new, below=heading.strip())
        grown += len(new) - len(old)


def _blocks(patch: str, path: str) -> Iterator[FileEdit]:
    for block in _SEARCH.split(patch)[1:]:
        *old, new = _DIVIDER.split(_REPLACE.split(block)[0], maxsplit=1)
        yield Replace(path, new, old[0]) if old else FileEdit(path, new)


def _added(body: str) -> str:
    return "".join(f"{row[1:]}\n" for row in body.split("\n") if row.startswith("+"))
