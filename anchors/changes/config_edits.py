"""Which config keys and dependencies changed. Values are compared here, and go no further."""

import re
from collections.abc import Iterator, Sequence

from anchors.changes.comparison import ComparedFile
from anchors.changes.edits import EditKind, SummaryEdit
from anchors.config.changes import key_changes
from anchors.config.formats import format_of, is_manifest, read_config
from anchors.languages.registry import is_code
from intents.keys import KeyChange
from intents.model import Action

_KINDS = {
    Action.ADD: EditKind.ADD_FIELD,
    Action.REMOVE: EditKind.REMOVE_FIELD,
    Action.UPGRADE: EditKind.UPGRADE,
    Action.DOWNGRADE: EditKind.DOWNGRADE,
}
_DEPENDENCY_KINDS = _KINDS | {
    Action.ADD: EditKind.ADD_DEPENDENCY,
    Action.REMOVE: EditKind.REMOVE_DEPENDENCY,
}
_DIRECTIONS = {
    Action.INCREASE: EditKind.INCREASE,
    Action.DECREASE: EditKind.DECREASE,
    Action.ENABLE: EditKind.ENABLE,
    Action.DISABLE: EditKind.DISABLE,
}


def with_config_edits(file: ComparedFile, code_edits: Sequence[SummaryEdit]) -> list[SummaryEdit]:
    """In code, the update of a constant becomes an increase, a decrease or a switch."""
    changes = _changes(file)
    if is_code(file.path) and not is_manifest(file.path):
        return [_directed(edit, changes) for edit in code_edits]
    return [*code_edits, *_edits(file, changes)]


def _changes(file: ComparedFile) -> list[KeyChange]:
    if not (file.before and file.after and format_of(file.path)):
        return []
    old, new = read_config(file.path, file.before), read_config(file.path, file.after)
    changes = key_changes(file.path, old.entries, new.entries)
    # A key past the point where a file breaks off is neither new nor gone.
    return [c for c in changes if (c.before or not old.problem) and (c.after or not new.problem)]


def _directed(edit: SummaryEdit, changes: Sequence[KeyChange]) -> SummaryEdit:
    if edit.kind is not EditKind.UPDATE:
        return edit
    actions = {c.action for c in changes if f".{edit.name}." in f".{c.entry.key}."}
    kind = _DIRECTIONS.get(actions.pop()) if len(actions) == 1 else None
    return edit._replace(kind=kind) if kind else edit


def _edits(file: ComparedFile, changes: Sequence[KeyChange]) -> Iterator[SummaryEdit]:
    whole = {c.entry.key for c in changes if not (c.before and c.after)}
    for change in changes:
        key, path, action = change.entry.key, change.path, change.action
        is_whole = not (change.before and change.after)
        # Outside a manifest, the name of an image or a chart is a value.
        if key.startswith("FROM."):
            yield SummaryEdit(
                EditKind.UPDATE if is_whole else _KINDS.get(action, EditKind.UPDATE), "FROM", path
            )
        elif change.entry.package and is_manifest(path) and action in _DEPENDENCY_KINDS:
            yield SummaryEdit(
                _DEPENDENCY_KINDS[action], _as_written(change.entry.package, file), path
            )
        elif not is_whole:
            is_version = action in (Action.UPGRADE, Action.DOWNGRADE)
            kind = _KINDS[action] if is_version else _DIRECTIONS.get(action, EditKind.UPDATE)
            yield SummaryEdit(kind, key, path)
        elif whole.isdisjoint(key[:at] for at, letter in enumerate(key) if letter == "."):
            yield SummaryEdit(_KINDS[action], key, path, emphasis=0.8)


def _as_written(package: str, file: ComparedFile) -> str:
    """PyPI takes `Flask_Login` for `flask-login`, but a summary names only what the diff shows."""
    spelling = re.escape(package).replace(r"\-", "[-_.]")
    written = re.search(spelling, file.new_text + file.old_text, re.IGNORECASE)
    return written[0] if written else package
