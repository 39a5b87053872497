"""Every setting of a commit, read from git so that chat decisions can be bound to them."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from anchors.config.formats import format_of, is_code_format, read_config
from anchors.index.blobs import blob_sizes, read_blobs
from anchors.index.churn import file_changes, line_changes, times_changed
from anchors.index.listing import list_commit
from anchors.index.names import repository_names
from anchors.index.skips import IndexSettings, is_own_file
from anchors.languages.registry import is_code
from anchors.roles.rules import RoleRules, is_test
from intents.git import GitError
from intents.keys import Entry, ValueKind
from intents.match.areas import Areas
from intents.match.key_index import KeyIndex

MAX_KEYS = 100_000
MAX_FILE_BYTES = 256 * 1024
# Of all config files, and of all code that may hold constants. The likeliest files come first.
MAX_CONFIG_BYTES = 8 * 1024 * 1024
MAX_CODE_BYTES = 1024 * 1024

_NOT_SETTINGS = re.compile(
    r"(?:^|/)(?:locales?|i18n|lang|translations|crds?|dashboards?)/|\.schema\."
)
_HOLDS_SETTINGS = re.compile(r"(?i)setting|conf|const|default|option|env")
_NO_SETTINGS_ROLES = frozenset({"fixture", "generated", "lockfile", "asset", "migration"})
_SIDE_ROLES = frozenset({"benchmark", "documentation", "example", "test"})


def holds_settings(code_path: str) -> bool:
    return _HOLDS_SETTINGS.search(code_path) is not None


def _settings_in(path: str, content: bytes) -> tuple[Entry, ...]:
    """A version that a variable gives is one setting, though it has two keys."""
    found: dict[object, Entry] = {}
    for entry in read_config(path, content).entries:
        if entry.kind is not ValueKind.SECTION:
            found.setdefault((entry.line, entry.package) if entry.package else entry.key, entry)
    return tuple(found.values())


class SettingsReader:
    """Of one repository. A file that has not changed since the last commit is not read again."""

    def __init__(self, directory: Path, settings: IndexSettings) -> None:
        self._directory = directory
        self._settings = settings
        self._roles = RoleRules()
        self._read: dict[tuple[str, str], tuple[Entry, ...]] = {}
        self._latest: tuple[str, KeyIndex] | None = None
        self._names: frozenset[str] = frozenset()

    def index_at(self, commit: str) -> KeyIndex:
        if self._latest is None or self._latest[0] != commit:
            self._latest, self._names = (commit, self._index(commit)), frozenset()
        return self._latest[1]

    def names_at(self, commit: str) -> frozenset[str]:
        """For the vocabulary, from the files that have been read already."""
        self.index_at(commit)
        self._names = self._names or repository_names(self._directory, commit, self._read)
        return self._names

    def _index(self, commit: str) -> KeyIndex:
        listing = list_commit(self._directory, commit, self._settings)
        blobs = {**listing.blobs, **listing.secret}
        weights = self._weights([path for path in blobs if self._may_hold_settings(path)], commit)
        files = list(self._within_limits({path: blobs[path] for path in weights}))
        unread = {blob for path, blob in files if (path, blob) not in self._read}
        contents = read_blobs(self._directory, unread)
        known, self._read, room = self._read, {}, MAX_KEYS
        for path, blob in files:
            entries = known.get((path, blob))
            if entries is None:
                entries = _settings_in(path, contents.get(blob, b""))
            if (room := room - len(entries)) < 0:
                break
            self._read[path, blob] = entries
        by_path = {path: entries for (path, _), entries in self._read.items()}
        changed = {}
        # A partial clone may lack old versions, and they are only a hint.
        with suppress(GitError):
            changed = line_changes(self._directory, commit, [p for p in by_path if by_path[p]])
        edits = {
            (path, entry.key): times
            for path, names in changed.items()
            for entry in by_path.get(path, ())
            if (times := times_changed(entry, names))
        }
        paths = {*blobs, *listing.skipped}
        own = {path: is_code(path) for path in blobs if self._is_the_products(path)}
        return KeyIndex(by_path, weights, edits, Areas(paths, own, by_path))

    def _is_the_products(self, path: str) -> bool:
        role = self._roles.role_of(path).name
        is_side = role in _SIDE_ROLES or (role in _NO_SETTINGS_ROLES and role != "migration")
        return not (is_side or is_own_file(path))

    def _may_hold_settings(self, path: str) -> bool:
        if format_of(path) is None or is_own_file(path) or _NOT_SETTINGS.search(path):
            return False
        is_bystander = is_code_format(path) and is_test(path)
        return not is_bystander and self._roles.role_of(path).name not in _NO_SETTINGS_ROLES

    def _weights(self, paths: list[str], commit: str) -> dict[str, float]:
        """The likeliest first."""
        changes = file_changes(self._directory, commit)
        most = max((changes[path] for path in paths), default=0)

        def weight(path: str) -> float:
            is_side = self._roles.role_of(path).name in _SIDE_ROLES
            is_plain_code = is_code_format(path) and not holds_settings(path)
            churn = math.log1p(changes[path]) / math.log1p(most) if most else 1.0
            return (0.4 + 0.6 * churn) * (0.5 if is_side or is_plain_code else 1.0)

        return dict(sorted(((path, weight(path)) for path in paths), key=lambda pair: -pair[1]))

    def _within_limits(self, blobs: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        sizes = blob_sizes(self._directory, set(blobs.values()))
        room = {True: MAX_CODE_BYTES, False: MAX_CONFIG_BYTES}
        for path, blob in blobs.items():
            size, kind = sizes.get(blob, MAX_FILE_BYTES + 1), is_code_format(path)
            if size <= min(MAX_FILE_BYTES, room[kind]):
                room[kind] -= size
                yield path, blob
