"""Lists the files of a commit or a work tree, each with the id of its content."""

import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from anchors.index import skips
from anchors.index.blobs import read_blobs
from anchors.index.skips import IndexSettings, PathSkips
from anchors.text import text_of
from intents.errors import AnchorsError
from intents.git import GitError, git, git_bytes

_ATTRIBUTES = ".gitattributes"
_MODE_SKIPS = {"120000": skips.SYMLINK, "160000": skips.SUBMODULE}
# `git ls-files -v` gives this tag to a file that git is watching and that is not in conflict.
_WATCHED = "H"


class Checkout(NamedTuple):
    # The top of the work tree, or a bare repository.
    root: Path
    git_directory: Path
    is_bare: bool
    hash_name: str


class Listing(NamedTuple):
    # Path to blob id, sorted by path.
    blobs: dict[str, str]
    # The paths whose content git may not have.
    on_disk: frozenset[str]
    # Path to reason.
    skipped: dict[str, str]
    # Of a commit: the blobs of files such as `.env`, whose keys may be read but never shown.
    secret: Mapping[str, str] = MappingProxyType({})


class SkippedError(Exception):
    """Its argument is the reason why a file on disk is left out."""


def locate(directory: Path) -> Checkout:
    asked = ["--is-inside-work-tree", "--show-object-format", "--git-common-dir", "--show-cdup"]
    answer = os.fsdecode(git_bytes(directory, "rev-parse", "--path-format=absolute", *asked))
    inside, hash_name, common, up = answer.split("\n")[:4]
    root = (directory.resolve() / up).resolve() if inside == "true" else Path(common)
    return Checkout(root, Path(common), inside != "true", hash_name)


def full_commit_id(directory: Path, commit: str) -> str:
    try:
        return git(directory, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}")
    except GitError:
        raise AnchorsError(f"{commit} is not a commit of this repository") from None


def list_commit(root: Path, commit: str, settings: IndexSettings) -> Listing:
    entries = {}
    for row in _rows(root, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit):
        details, _, path = row.partition("\t")
        mode, _, blob = details.split(" ")
        entries[path] = mode, blob
    attributes = read_blobs(root, [entries[_ATTRIBUTES][1]] if _ATTRIBUTES in entries else [])
    rules = PathSkips(settings, text_of(b"".join(attributes.values())))
    blobs, skipped = {}, {}
    for path, (mode, blob) in sorted(entries.items()):
        if reason := _MODE_SKIPS.get(mode) or _path_skip(rules, path):
            skipped[path] = reason
        else:
            blobs[path] = blob
    secret = {path: entries[path][1] for path in skipped if skipped[path] == skips.SECRET}
    return Listing(blobs, frozenset(), skipped, secret)


def list_work_tree(place: Checkout, settings: IndexSettings) -> Listing:
    # None stands for "look on disk".
    entries: dict[str, tuple[str, str] | None] = {}
    wanted = ["--cached", "--modified", "--others", "--exclude-standard"]
    for row in _rows(place.root, "ls-files", "-z", "--stage", "-v", *wanted):
        if row[0] == "?":
            entries[row[2:]] = None
            continue
        details, _, path = row.partition("\t")
        tag, mode, blob, _ = details.split(" ")
        is_current = tag == _WATCHED and path not in entries
        entries[path] = (mode, blob) if is_current else None
    rules = PathSkips(settings, _attributes_on_disk(place.root))
    blobs, on_disk, skipped = {}, set(), {}
    for path, entry in sorted(entries.items()):
        reason = (entry and _MODE_SKIPS.get(entry[0])) or _path_skip(rules, path)
        if reason and (entry or os.path.lexists(place.root / path)):
            skipped[path] = reason
        elif entry:
            blobs[path] = entry[1]
        else:
            try:
                blobs[path] = blob_id(place.hash_name, read_from_disk(place.root, path))
                on_disk.add(path)
            except SkippedError as error:
                skipped[path] = error.args[0]
            except FileNotFoundError:
                continue
    return Listing(blobs, frozenset(on_disk), skipped)


def blob_id(hash_name: str, content: bytes) -> str:
    framed = b"blob %d\0%s" % (len(content), content)
    return hashlib.new(hash_name, framed, usedforsecurity=False).hexdigest()


def read_from_disk(root: Path, path: str) -> bytes:
    """Raises SkippedError, or FileNotFoundError. Follows no link, to a file or to a folder."""
    target = root / path
    try:
        status = target.lstat()
        if target.parent.resolve() != target.parent:
            raise FileNotFoundError(path)
        if stat.S_ISLNK(status.st_mode):
            raise SkippedError(skips.SYMLINK)
        if stat.S_ISDIR(status.st_mode) and (target / ".git").exists():
            raise SkippedError(skips.SUBMODULE)
        if not stat.S_ISREG(status.st_mode):
            raise FileNotFoundError(path)
        if status.st_size > skips.MAX_FILE_BYTES:
            raise SkippedError(skips.OVERSIZED)
        return target.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except OSError:
        raise SkippedError(skips.UNREADABLE) from None


def _attributes_on_disk(root: Path) -> str:
    try:
        return text_of(read_from_disk(root, _ATTRIBUTES))
    except (SkippedError, FileNotFoundError):
        return ""


def _path_skip(rules: PathSkips, path: str) -> str | None:
    # A name that is not UTF-8, or that breaks lines, could not be shown to an agent as it is.
    is_legible = path.isprintable() or all(
        char.isprintable() or char in "\xa0\u3000" for char in path
    )
    return rules.reason(path) if is_legible else skips.UNREADABLE


def _rows(root: Path, *arguments: str) -> list[str]:
    return git_bytes(root, *arguments).decode(errors="surrogateescape").split("\0")[:-1]
