"""Reads many blobs from git in one call."""

from collections.abc import Collection
from pathlib import Path

from intents.git import GitError, git_bytes


def blob_sizes(directory: Path, blobs: Collection[str]) -> dict[str, int]:
    """The size of each blob that git has."""
    rows = (row.split() for row in _cat_file(directory, "--batch-check", blobs).splitlines())
    return {row[0].decode(): int(row[2]) for row in rows if len(row) == 3}


def read_blobs(directory: Path, blobs: Collection[str]) -> dict[str, bytes]:
    """The content of each blob that git has."""
    output = _cat_file(directory, "--batch", blobs)
    contents, position = {}, 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        header, position = output[position:start].split(), start
        if len(header) == 3:
            contents[header[0].decode()] = output[start : start + int(header[2])]
            position += int(header[2]) + 1
    return contents


def read_at(directory: Path, revision: str, path: str) -> bytes | None:
    """None where git lacks it, as a shallow clone may."""
    try:
        return git_bytes(directory, "cat-file", "blob", f"{revision}:{path}")
    except GitError:
        return None


def _cat_file(directory: Path, mode: str, blobs: Collection[str]) -> bytes:
    if not blobs:
        return b""
    wanted = "".join(f"{blob}\n" for blob in blobs).encode()
    return git_bytes(directory, "cat-file", mode, "--buffer", stdin=wanted)
