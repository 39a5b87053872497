"""What each of many commits does to files and settings, in few calls to git."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from anchors.changes.change import FileChange
from anchors.changes.files import FileStatus
from anchors.config.formats import format_of, is_code_format
from anchors.config.moves import setting_changes
from anchors.config.values import direction
from anchors.index.blobs import blob_sizes, read_at, read_blobs
from anchors.index.settings import MAX_FILE_BYTES, holds_settings
from anchors.index.skips import SECRET, IndexSettings, PathSkips, is_own_file
from anchors.roles.rules import is_test
from intents.git import git_bytes
from intents.keys import Diff, KeyChange, PathChange

MAX_FILES_COMPARED = 100
# Bounds the memory that their files take.
_COMMITS_AT_ONCE = 50
_CONSTANT = re.compile(rb"\b[A-Z][A-Z0-9_]{2,}\b[^=(\n]{0,40}=(?!=)|\bconst\b")


class _File(NamedTuple):
    change: PathChange
    old_blob: str
    new_blob: str


def commit_diffs(
    directory: Path, series: Sequence[Sequence[str]], settings: IndexSettings
) -> dict[str, Diff]:
    """By commit id, each against its first parent. A series is one piece of work, oldest first."""
    skips, diffs, waiting = PathSkips(settings, ""), {}, chain(*series)
    while batch := list(islice(waiting, _COMMITS_AT_ONCE)):
        listed = _files_by_commit(directory, batch)
        compared = {
            commit: [f for f in files if may_set_keys(f.change.path, skips)][:MAX_FILES_COMPARED]
            for commit, files in listed.items()
        }
        blobs = {blob for files in compared.values() for file in files for blob in file[1:]}
        sizes = blob_sizes(directory, blobs)
        contents = read_blobs(directory, [b for b in sizes if sizes[b] <= MAX_FILE_BYTES])
        for commit, files in listed.items():
            versions = (_with_contents(file, contents) for file in compared[commit])
            read = cache(partial(read_at, directory, f"{commit}^"))
            changed = setting_changes((v for v in versions if _may_change_keys(v)), read).changes
            diffs[commit] = Diff([file.change for file in files], changed)
    for commits in series:
        first: dict[tuple[str, str], KeyChange] = {}
        for commit in commits:
            settings_now = [_as_correction(each, first) for each in diffs[commit].settings]
            diffs[commit] = diffs[commit]._replace(settings=settings_now)
    return diffs


def _as_correction(change: KeyChange, first: dict[tuple[str, str], KeyChange]) -> KeyChange:
    """From 10 to 500 and then to 50 is still a rise, and the second step undoes nothing."""
    start = first.setdefault((change.path, change.entry.key), change)
    goes_on = (
        start.before and change.after and direction(start.before, change.after) is start.action
    )
    return replace(change, action=start.action, before=start.before) if goes_on else change


def may_set_keys(path: str, skips: PathSkips) -> bool:
    is_bystander = is_own_file(path) or (is_test(path) and is_code_format(path))
    return format_of(path) is not None and not is_bystander and skips.reason(path) in (None, SECRET)


def _may_change_keys(file: FileChange) -> bool:
    """Parsing is slow, and most edits of code touch no constant."""
    if not is_code_format(file.path) or holds_settings(file.path) or file.old_path:
        return True
    before, after = (set((side or b"").splitlines()) for side in (file.before, file.after))
    return any(map(_CONSTANT.search, before ^ after))


def _with_contents(file: _File, contents: dict[str, bytes]) -> FileChange:
    old, new = file.change
    status = FileStatus.MODIFIED if old == new else FileStatus.RENAMED
    if None in file.change:
        status = FileStatus.ADDED if new else FileStatus.DELETED
    sides = contents.get(file.old_blob), contents.get(file.new_blob)
    return FileChange(
        file.change.path, status, old if status is FileStatus.RENAMED else None, *sides
    )


def _files_by_commit(directory: Path, commits: Sequence[str]) -> dict[str, list[_File]]:
    listing = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--find-renames")
    output = git_bytes(directory, *listing, stdin="".join(f"{c}\n" for c in commits).encode())
    fields = iter(output.decode(errors="replace").split("\0"))
    found: list[tuple[str, list[_File]]] = []
    for field in fields:
        if not field.startswith(":"):
            found += [(field, [])] if field else []
            continue
        _, _, old_blob, new_blob, status = field.split(" ")
        old_path = next(fields)
        new_path = next(fields) if status[0] in "RC" else old_path
        change = PathChange(
            None if status == "A" else old_path, None if status == "D" else new_path
        )
        found[-1][1].append(_File(change, old_blob, new_blob))
    return dict(found)
