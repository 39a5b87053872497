"""Which settings a file may give untrusted: those that only describe its own repository.

Any branch can write anchors.toml. So a key that is not listed here needs the user's trust.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple


class SettingsFolder(NamedTuple):
    """Where a settings file is, with links followed."""

    folder: Path
    # The top of its repository, or the folder itself if it is in none.
    top: Path

    def resolve(self, written: str) -> Path:
        # These leave a loop of links and an unknown `~user` alone, where Path's methods raise.
        expanded = os.path.expanduser(written.replace("\0", ""))  # noqa: PTH111
        return Path(os.path.realpath(self.folder / expanded))

    def holds(self, written: object) -> bool:
        if not isinstance(written, str):
            return False
        path = self.resolve(written)
        return path.is_relative_to(self.top) and ".git" not in path.relative_to(self.top).parts

    def is_own_repository(self, written: object) -> bool:
        """Not just any folder inside: a bare repository can be committed, with git settings."""
        return isinstance(written, str) and self.resolve(written) == self.top


# A test of a value, or the rules of a table's keys.
Rule = Callable[[SettingsFolder, object], bool] | Mapping[str, "Rule"]


def _any(*keys: str) -> dict[str, Rule]:
    return dict.fromkeys(keys, lambda _place, _value: True)


FREE: Mapping[str, Rule] = {
    **_any("channels", "links", "log_level", "log_format", "terms", "rules", "index", "roles"),
    "heat": {"calls": SettingsFolder.holds},
    "repositories": {"path": SettingsFolder.is_own_repository, **_any("channels", "long_lived")},
    "slack": _any("reaction"),
    "dingtalk": _any("groups", "language"),
    "sync": _any("interval", "long_lived_days"),
    "digest": _any("enabled", "time", "timezone", "language", "days"),
    "http": _any("enabled"),
}


class Split(NamedTuple):
    free: dict[str, Any]
    # By dotted name, such as `slack.api_url`.
    guarded: dict[str, Any]


def split(
    table: Mapping[str, Any], place: SettingsFolder, rules: Mapping[str, Rule] = FREE
) -> Split:
    free: dict[str, Any] = {}
    guarded: dict[str, Any] = {}
    for key, value in table.items():
        rule = rules.get(key)
        if callable(rule) and rule(place, value):
            free[key] = value
        elif isinstance(rule, Mapping) and (inner := _split_inner(value, place, rule)):
            free[key] = inner[0]
            guarded |= {f"{key}.{name}": each for name, each in inner[1].items()}
        # An empty list allows nothing, and is the default of every guarded list.
        elif value != []:
            guarded[key] = value
    return Split(free, guarded)


def _split_inner(
    value: object, place: SettingsFolder, rules: Mapping[str, Rule]
) -> tuple[object, dict[str, Any]] | None:
    """Splits a table or a list of repositories. None for any other shape."""
    if isinstance(value, dict):
        return split(value, place, rules)
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        return None
    entries = [split(entry, place, rules) for entry in value]
    guarded = {
        f"{number}.{name}": each
        for number, entry in enumerate(entries)
        for name, each in entry.guarded.items()
    }
    return [entry.free for entry in entries if "path" in entry.free], guarded
