"""What happened to a file's keys between two of its versions."""

import re
from collections.abc import Sequence
from dataclasses import replace

from anchors.config.values import direction
from intents.keys import Entry, KeyChange, ValueKind
from intents.model import Action

_MAJOR_SUFFIX = re.compile(r"[/.]v\d+$")


def key_changes(path: str, before: Sequence[Entry], after: Sequence[Entry]) -> list[KeyChange]:
    """In the order of `after`, then what was removed."""
    if before == after:
        return []
    left = dict(enumerate(before))
    partners: dict[int, Entry] = {}
    # A key can repeat, as in a file of several documents. The closest likeness pairs first.
    for identity in (_whole, _owned_key, _key, _package):
        waiting: dict[object, list[int]] = {}
        for at in reversed(left):
            waiting.setdefault(identity(left[at]), []).append(at)
        waiting.pop(None, None)
        for at, entry in enumerate(after):
            if at not in partners and (places := waiting.get(identity(entry))):
                partners[at] = left.pop(places.pop())
    changes = [
        KeyChange(path, action, partners.get(at), entry)
        for at, entry in enumerate(after)
        if (action := _action(partners.get(at), entry))
    ]
    return changes + [KeyChange(path, Action.REMOVE, entry, None) for entry in left.values()]


def _action(before: Entry | None, after: Entry) -> Action | None:
    if before is None:
        return Action.ADD
    if before.kind is after.kind is ValueKind.SECTION:
        return None
    if before.package != after.package and _package(before) == _package(after):
        before = replace(before, package=after.package)
    return direction(before, after)


def _whole(entry: Entry) -> object:
    return entry.key, entry.owner, entry.value, entry.package


def _owned_key(entry: Entry) -> object:
    return entry.key, entry.owner


def _key(entry: Entry) -> object:
    return entry.key


def _package(entry: Entry) -> object:
    """The same when a dependency moves to another group, or Go's path gains a `/v2`."""
    if not entry.package:
        return None
    is_go = entry.ecosystem == "go"
    return entry.ecosystem, _MAJOR_SUFFIX.sub("", entry.package) if is_go else entry.package
