"""Finds changes to what a decision from chat has frozen."""

from collections.abc import Iterable, Iterator, Sequence

from anchors.changes.change import FileChange
from anchors.changes.files import FileStatus
from anchors.config.changes import key_changes
from anchors.config.formats import read_config
from anchors.index.skips import is_own_file
from anchors.verify.report import NEGATIVE, Finding, Status
from anchors.verify.wording import against, how_to_drop, why_unconfirmed
from intents.keys import ValueKind
from intents.model import EVERYTHING, RULES_FILE, Intent, Key

_DONE = {FileStatus.ADDED: "is added", FileStatus.DELETED: "is deleted"}


def check_freezes(
    freezes: Sequence[Intent], files: Iterable[FileChange], *, are_pieces: bool = False
) -> Iterator[Finding]:
    """A piece of a file leaves keys out without removing them."""
    listed = list(files)
    gone = {file.path for file in listed if file.status is FileStatus.DELETED}
    # A copy leaves its source alone.
    listed = [_as_new(f) if f.old_path and f.old_path not in gone else f for f in listed]
    moved = {file.old_path for file in listed}
    for file in filter(_differs, listed):
        # Else nobody could take a freeze of everything out of the rules.
        is_ours = is_own_file(file.path) or file.path == RULES_FILE
        if is_ours or (file.status is FileStatus.DELETED and file.path in moved):
            continue
        for freeze in freezes:
            areas = [key for key in freeze.keys if key.holds(file.path) or key.holds(file.origin)]
            if areas:
                yield _in_file(freeze, areas[0], file)
                continue
            for section in (key for key in freeze.keys if key.path in (file.path, file.origin)):
                yield from _in_section(freeze, section, file, are_pieces)


def _as_new(file: FileChange) -> FileChange:
    return FileChange(file.path, FileStatus.ADDED, after=file.after)


def _differs(file: FileChange) -> bool:
    """An edit may put a file back. A draft of one has lost its CRLF."""
    if file.status is not FileStatus.MODIFIED or not file.is_read:
        return True
    return file.before != file.after and not (file.old_text and file.old_text == file.new_text)


def _in_file(freeze: Intent, area: Key, file: FileChange) -> Finding:
    done = _DONE.get(file.status, "is changed")
    if file.old_path:
        done = f"is moved from `{file.old_path}`"
    place = "the repository" if area == EVERYTHING else f"`{area.path}`"
    what = f"`{file.path}` {done} while {'it' if area.path == file.path else place} is frozen"
    return _finding(freeze, what, file.path, file.path, min(file.added, default=None))


def _in_section(
    freeze: Intent, section: Key, file: FileChange, is_piece: bool
) -> Iterator[Finding]:
    before, after = (
        read_config(file.origin, file.before or b""),
        read_config(file.path, file.after or b""),
    )
    # The check of settings says that it could not be read.
    if not file.is_read or before.problem or after.problem:
        return
    for change in key_changes(file.path, before.entries, after.entries):
        entry = change.entry
        is_inside = entry.key.startswith(section.name.removesuffix("*"))
        if is_inside and entry.kind is not ValueKind.SECTION and (change.after or not is_piece):
            done = (
                "is removed" if not change.after else "is changed" if change.before else "is added"
            )
            what = f"`{Key(file.path, entry.key)}` {done} while it is frozen"
            yield _finding(freeze, what, entry.key, file.path, entry.line if change.after else None)


def _finding(freeze: Intent, what: str, name: str, path: str, line: int | None) -> Finding:
    doubt = why_unconfirmed(freeze)
    return Finding(
        NEGATIVE,
        Status.UNKNOWN if doubt else Status.FAIL,
        against(what, freeze, doubt),
        f"Leave `{name}` as it was until the freeze ends.{how_to_drop(freeze)}",
        path,
        line or 1,
        opposes=freeze,
        is_removal=line is None,
    )
