"""What a whole change does to settings, following keys from one file or section to another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Protocol

from anchors.config.changes import key_changes
from anchors.config.formats import ConfigFile, format_of, is_code_format, read_config
from anchors.config.overlays import bases_of
from anchors.config.values import direction
from intents.keys import WHOLE_FILE, Entry, KeyChange, ValueKind
from intents.match.key_names import environment_of
from intents.match.words import words_in
from intents.model import Action


class ChangedConfig(Protocol):
    """Both sides of one file, as `anchors.changes` reads them."""

    @property
    def path(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def before(self) -> bytes | None: ...
    @property
    def after(self) -> bytes | None: ...
    @property
    def is_read(self) -> bool: ...


ReadFile = Callable[[str], bytes | None]


class SettingChanges(NamedTuple):
    changes: list[KeyChange]
    # By path, why a file could not be compared.
    unread: dict[str, str]


def setting_changes(
    files: Iterable[ChangedConfig], read_before: ReadFile | None = None
) -> SettingChanges:
    """With a way to read the other files, a key added to an overlay is compared with its base."""
    changes: list[KeyChange] = []
    unread, new_files = {}, set()
    for file in files:
        if not file.is_read:
            unread[file.path] = "too large, or left out of the index"
            continue
        before, after = _read(file.origin, file.before), _read(file.path, file.after)
        if file.origin != file.path and before.entries and after.entries:
            changes.append(
                KeyChange(file.path, Action.REFACTOR, WHOLE_FILE, WHOLE_FILE, file.origin)
            )
        if before.problem or after.problem:
            unread[file.path] = after.problem or f"{before.problem}, before this change"
            continue
        if file.before is None:
            new_files.add(file.path)
        changes += (
            replace(change, old_path=file.origin)
            for change in key_changes(file.path, before.entries, after.entries)
            if change.entry.kind is not ValueKind.SECTION
        )
    for likeness in (_same_name, _same_package, _same_ending, _same_place):
        changes = list(_with_moves(changes, likeness))
    changes = [_against_base(each, read_before) for each in changes] if read_before else changes
    # A new file brings in its dependencies, but its other keys change nothing that was set.
    kept = (c for c in changes if c.before or c.entry.package or c.path not in new_files)
    return SettingChanges(list(kept), unread)


def _against_base(change: KeyChange, read: ReadFile) -> KeyChange:
    if change.before or not change.after or change.after.package or is_code_format(change.path):
        return change
    for base in bases_of(change.path):
        entries = _read(base, read(base)).entries
        if inherited := next((each for each in entries if each.key == change.after.key), None):
            action = direction(inherited, change.after) or Action.REFACTOR
            return replace(change, action=action, before=inherited, base=base)
    return change


@lru_cache(maxsize=16)
def _read(path: str, content: bytes | None) -> ConfigFile:
    """One commit's version is the next one's starting point."""
    if content is None or format_of(path) is None:
        return ConfigFile((), "")
    return read_config(path, content)


def _with_moves(
    changes: list[KeyChange], likeness: Callable[[str, Entry], object]
) -> Iterator[KeyChange]:
    """A key that went and one that came are the same key, if no other is as like either."""
    alike: dict[object, list[KeyChange]] = defaultdict(list)
    for change in changes:
        is_lone = change.before is None or change.after is None
        if mark := is_lone and likeness(change.path, change.entry):
            alike[mark].append(change)
        else:
            yield change
    for group in alike.values():
        gone, come = min(group, key=_has_after), max(group, key=_has_after)
        if (
            len(group) == 2
            and gone.before
            and come.after
            and _share_a_word(gone.before, come.after)
        ):
            action = direction(gone.before, come.after) or Action.REFACTOR
            yield KeyChange(come.path, action, gone.before, come.after, gone.old_path)
        else:
            yield from group


def _share_a_word(old: Entry, new: Entry) -> bool:
    first, second = (words_in([entry.key.rpartition(".")[2]]) for entry in (old, new))
    return bool(old.package or first & second or first == second)


def _has_after(change: KeyChange) -> bool:
    return change.after is not None


def _same_name(path: str, entry: Entry) -> object:
    """A key that leaves the shared file for one environment's is lost to the others."""
    return entry.key, environment_of(path, entry)


def _same_package(path: str, entry: Entry) -> object:
    return entry.package


def _same_ending(path: str, entry: Entry) -> object:
    """`redis.pool_size` moved under `cache`, or became `redis.poolSize`."""
    ending = entry.key.lower().replace("_", "").replace("-", "").split(".")[-2:]
    return not entry.package and (*ending, environment_of(path, entry))


def _same_place(path: str, entry: Entry) -> object:
    """Renamed where it stands."""
    is_telling = not entry.package and entry.kind is not ValueKind.FLAG and entry.value
    return is_telling and (path, entry.key.rpartition(".")[0], entry.value)
