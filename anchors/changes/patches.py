"""Lays a patch over a snapshot, without touching the work tree."""

import os
import re
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from unidiff.patch import PatchSet

from anchors.changes.change import Change
from anchors.index.listing import SkippedError, read_from_disk
from anchors.index.snapshot import Snapshot
from anchors.text import WIDE_MARKS, text_of
from intents.errors import AnchorsError
from intents.git import GitError, git_bytes

_HEADING = re.compile(rb"^(?:diff --git |--- .*\n\+\+\+ .*\n@@)", re.MULTILINE)
_BINARY = re.compile(
    rb"^diff --git .*\n(?:(?!diff --git |@@ ).*\n)*?(?:Binary files |GIT binary patch).*\n"
    rb"(?:(?!diff --git ).*\n)*",
    re.MULTILINE,
)
_MAX_HEADING_BYTES = 1_200
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_NO_PREFIX = re.compile(rb"^diff --git (\S+) \1$", re.MULTILINE)
# Models miscount the lines of a hunk, and editors change the ends of lines.
_LENIENT = ("--ignore-whitespace", "--whitespace=nowarn", "--unidiff-zero")


def is_patch(content: bytes) -> bool:
    return bool(_HEADING.search(_plain(content)))


def change_of_patch(files: Snapshot, patch: bytes) -> Change:
    """A patch that the files already have, such as `git diff`'s, is checked as it stands there."""
    patch = _plain(patch).replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    binary = (section for section in _BINARY.findall(patch) if b"\ndeleted file " not in section)
    headings = (os.fsdecode(each[:_MAX_HEADING_BYTES]).partition("\n")[0] for each in binary)
    unshown = [file.path.strip('"') for heading in headings for file in PatchSet(heading)]
    patch = _BINARY.sub(b"", patch)
    if not is_patch(patch):
        return Change(files, files, {}, unshown)
    complaints = []
    depth = ["-p0"] if _NO_PREFIX.search(patch) else []
    for options in (["--reverse"], [], ["--recount"]):
        try:
            overlay, origins = _applied(files, patch, depth + options)
        except GitError as error:
            complaints.append(str(error).removeprefix("git apply failed: ").removeprefix("error: "))
            continue
        sides = [files, files.with_files(overlay)]
        before, after = reversed(sides) if "--reverse" in options else sides
        return Change(before, after, origins, unshown)
    raise AnchorsError(f"the patch does not apply to this repository: {complaints[-1]}")


def _plain(patch: bytes) -> bytes:
    """PowerShell saves output as UTF-16. Any other bytes must stay those of the files."""
    return _COLOUR.sub(b"", text_of(patch).encode() if patch.startswith(WIDE_MARKS) else patch)


def _applied(
    files: Snapshot, patch: bytes, options: list[str]
) -> tuple[dict[str, bytes | None], dict[str, str]]:
    with TemporaryDirectory(prefix="anchors-") as name:
        scratch = Path(name).resolve()

        def apply(*more: str) -> bytes:
            outside = {"GIT_CEILING_DIRECTORIES": str(scratch.parent)}
            return git_bytes(scratch, "apply", *_LENIENT, *more, stdin=patch, environment=outside)

        counting = [option for option in options if option != "--reverse"]
        new = _paths(apply("--numstat", "-z", *counting))
        old = _paths(apply("--numstat", "-z", "--reverse", *counting))[::-1]
        paths = {*old, *new}
        files.preload(paths)
        for path in paths:
            if (content := files.read(path)) is not None:
                (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                (scratch / path).write_bytes(content.replace(b"\r\n", b"\n"))
        unread = {path for path in paths if path in files.paths and files.read(path) is None}
        apply(*options, *(f"--exclude={path}" for path in unread))
        results = {path: _content(scratch, path) for path in paths - unread}
    return results, {path: path for path in old} | dict(zip(new, old, strict=True))


def _paths(listing: bytes) -> list[str]:
    paths = [row.split("\t", 2)[2] for row in os.fsdecode(listing).split("\0") if row]
    for path in map(PurePosixPath, paths):
        if path.is_absolute() or ".." in path.parts:
            raise AnchorsError(f"the patch names a file outside this repository: {path}")
    return paths


def _content(folder: Path, path: str) -> bytes | None:
    try:
        return read_from_disk(folder, path)
    except (SkippedError, FileNotFoundError):
        return None
