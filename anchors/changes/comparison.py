"""The part of a change that a summary may read, with git's patch of each file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice
from pathlib import Path

from anchors.changes.change import Change, FileChange
from anchors.changes.files import FileStatus, resolve_commit
from anchors.changes.hunks import MAX_LINE_LENGTH, PREFIX_OPTIONS, FilePatch, read_patch
from anchors.index.contents import language_of
from anchors.index.listing import locate
from anchors.index.skips import IndexSettings, PathSkips, content_skip
from anchors.index.snapshot import Snapshot
from anchors.text import WIDE_MARKS
from intents.errors import AnchorsError
from intents.git import git, git_bytes
from intents.history.commits import PLAIN_PATCH
from intents.history.extract.diffs import kind_of_file

# Further files are only named.
MAX_FILES_READ = 200
MAX_BYTES_READ = 8_000_000
_MAX_FILES_AT_ONCE = 50


@dataclass(frozen=True)
class ComparedFile(FileChange):
    # A file that the index skips, such as a secret, has no patch and no content.
    patch: FilePatch | None = None


def compare(
    directory: Path, base: str | None, commit: str | None, settings: IndexSettings
) -> list[ComparedFile]:
    """From where `commit`, or else the work tree, left `base`.

    A commit without a base is compared with its first parent.
    """
    return compared_files(change_to_compare(directory, base, commit), settings)


def compared_files(change: Change, settings: IndexSettings) -> list[ComparedFile]:
    left = {old for path, old in change.origins.items() if old != path} - {*change.after.paths}
    paths = sorted(change.origins.keys() - left)
    read = {file.path: file for file in _read(change, paths, settings)}
    patches = _patches(change, list(read.values()))
    return [
        _with_patch(read[named.path], patches.get(named.path))
        if named.path in read
        else ComparedFile(named.path, named.status, named.old_path)
        for named in map(change.named, paths)
    ]


def change_to_compare(directory: Path, base: str | None, commit: str | None) -> Change:
    if commit is None:
        if locate(directory).is_bare:
            raise AnchorsError("a bare repository has no work tree; name a commit")
        return Change.of_branch(directory, base, None)
    tip = resolve_commit(directory, commit)
    if tip is None:
        raise AnchorsError(f"{commit!r} is not a commit of this repository")
    after = Snapshot.open(directory, tip)
    if base := base or _parent(directory, tip):
        return Change.up_to(after, base)
    return Change(after.emptied(), after, {path: path for path in after.paths})


def _parent(root: Path, commit: str) -> str | None:
    parent = resolve_commit(root, f"{commit}^")
    if parent is None and "\nparent " in git(root, "cat-file", "commit", commit).split("\n\n")[0]:
        raise AnchorsError("this shallow clone lacks the commit's parent; `git fetch --deepen=1`")
    return parent


def _read(change: Change, paths: Sequence[str], settings: IndexSettings) -> Iterator[FileChange]:
    old, new = (
        PathSkips(settings, s.text(".gitattributes")) for s in (change.before, change.after)
    )
    indexed = [path for path in paths if not (new.reason(path) or old.reason(change.origins[path]))]
    indexed.sort(key=lambda path: (bool(kind_of_file(path)), not language_of(path)))
    indexed, room = indexed[:MAX_FILES_READ], MAX_BYTES_READ
    for start in range(0, len(indexed), _MAX_FILES_AT_ONCE):
        for file in change.files(indexed[start : start + _MAX_FILES_AT_ONCE]):
            size = len(file.before or b"") + len(file.after or b"")
            if size <= room and _is_readable(file):
                room -= size
                yield file


def _is_readable(file: FileChange) -> bool:
    return all(
        file.status is absent if side is None else not content_skip(language_of(file.path), side)
        for side, absent in ((file.before, FileStatus.ADDED), (file.after, FileStatus.DELETED))
    )


def _patches(change: Change, files: Sequence[FileChange]) -> Mapping[str, FilePatch]:
    edited = [file for file in files if file.status in (FileStatus.MODIFIED, FileStatus.RENAMED)]
    if not edited:
        return {}
    commits = filter(None, (change.before.commit, change.after.commit))
    patch = git_bytes(
        change.after.root,
        *("diff", "-U3", "-M", *PLAIN_PATCH, *PREFIX_OPTIONS, *commits, "--"),
        *(path for file in edited for path in (file.path, file.old_path) if path),
        environment={"GIT_LITERAL_PATHSPECS": "1"},
    )
    text = patch.decode(errors="replace").replace("\ufeff", "")
    return {file.path: file for file in read_patch(text)}


def _with_patch(file: FileChange, patch: FilePatch | None) -> ComparedFile:
    is_wide = any(side and side.startswith(WIDE_MARKS) for side in (file.before, file.after))
    is_garbled = patch is not None and any("\ufffd" in row for hunk in patch.hunks for row in hunk)
    # Git shows no patch of an untracked file, and a legible one only of UTF-8.
    if file.status in (FileStatus.ADDED, FileStatus.DELETED) or is_wide or is_garbled:
        rows = unified_diff(file.old_text.splitlines(), file.new_text.splitlines(), lineterm="")
        shown = [row[:MAX_LINE_LENGTH] for row in islice(rows, 2, None) if row[0] != "@"]
        patch = FilePatch(file.path, hunks=[shown])
    return ComparedFile(file.path, file.status, file.old_path, file.before, file.after, patch)
