"""Which symbols and config keys a branch added, edited or removed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from anchors.changes.change import Change, FileChange, origins_of
from anchors.changes.files import ChangedFile
from anchors.index.index import Index
from anchors.index.snapshot import Snapshot
from anchors.languages.facts import FileFacts
from anchors.pack.words import Edit, edit_between


class How(StrEnum):
    REMOVED = "removed"
    ADDED = "added"
    EDITED = "edited"


class Touch(NamedTuple):
    how: How
    name: str
    has_new_signature: bool = False


class _Item(NamedTuple):
    declaration: str
    lines: list[str]
    span: range


def touched_in(
    index: Index, base: str, files: Sequence[ChangedFile]
) -> tuple[dict[str, list[Touch]], dict[str, Edit]]:
    """Against the base's version of each file. A file that cannot be parsed has no touches."""
    origins = origins_of(files)
    before = Snapshot.of_paths(index.root, base, origins.values())
    blobs = {path: index.blob(path) or "" for path in origins}
    change = Change(before, Snapshot(index.root, index.commit, blobs, {}), origins)
    edited = [
        path for path in origins if before.blobs.get(origins[path]) not in (None, blobs[path])
    ]
    found, edits = {}, {}
    for file in change.files(edited):
        if file.before is not None:
            edits[file.path] = edit_between(file.old_text, file.new_text)
            old = index.facts_of_version(file.path, before.blobs[file.origin], file.before)
            if old != FileFacts():
                found[file.path] = list(_compare(file, old, index.facts(file.path)))
    return found, edits


def _compare(file: FileChange, old: FileFacts, new: FileFacts) -> Iterator[Touch]:
    before, after = _items(old, file.old_text), _items(new, file.new_text)
    # A name that is now imported has moved, and one in a half-typed file may only be hidden.
    imported = {entry.alias for entry in new.imports}
    gone = [] if new.has_syntax_errors else [name for name in before if name not in after]
    came = [name for name in after if name not in before]
    yield from (Touch(How.REMOVED, name) for name in _outermost(gone) if name not in imported)
    yield from (Touch(How.ADDED, name) for name in _outermost(came))
    differing = [name for name in after if name in before and after[name][:2] != before[name][:2]]
    # A change within a member is no change of the class around it.
    owners = {
        owner
        for side, names in ((before, gone), (after, came + differing))
        for name in names
        if (owner := name.rpartition(".")[0]) in side and side[name].span.start in side[owner].span
    }
    for name in differing:
        has_new_signature = after[name].declaration != before[name].declaration
        if has_new_signature or name not in owners:
            yield Touch(How.EDITED, name, has_new_signature)


def _items(facts: FileFacts, text: str) -> Mapping[str, _Item]:
    lines = [line.strip() for line in text.split("\n")]
    keys_on = Counter(key.line for key in facts.config_keys)
    return {
        # Of several keys on one line, nobody can tell which has the new value.
        key.name: _Item("", lines[key.line - 1 : key.line] * (keys_on[key.line] == 1), range(0))
        for key in facts.config_keys
    } | {
        symbol.name: _Item(
            symbol.declaration,
            list(filter(None, lines[symbol.line - 1 : symbol.end_line])),
            range(symbol.line, symbol.end_line + 1),
        )
        for symbol in facts.definitions
    }


def _outermost(names: list[str]) -> list[str]:
    """A new class stands for its methods, and a new table for its keys."""
    present = set(names)
    return [name for name in names if name.rpartition(".")[0] not in present]
