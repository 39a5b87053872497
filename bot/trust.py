"""Remembers which settings the user has allowed, outside every checkout."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.free_settings import SettingsFolder
from intents.errors import SettingsError
from intents.git import common_directory


class Trust:
    """In one file's guarded settings. It lapses when they change, or what they lead to does."""

    def __init__(self, place: SettingsFolder, guarded: Mapping[str, Any]) -> None:
        self._place, self._guarded = place, guarded
        # Agents make worktrees all the time, so those of one clone share their trust.
        clone = (
            common_directory(place.top) if (place.top / ".git").is_file() else place.top / ".git"
        )
        name = _digest([str(clone), str(place.folder.relative_to(place.top))])
        state = Path(os.environ.get("XDG_STATE_HOME", ""))
        # A relative one would lie in the checkout.
        home = state if state.is_absolute() else Path("~/.local/state").expanduser()
        self._record = home / "anchors" / "trusted" / name

    def is_given(self) -> bool:
        try:
            return self._record.read_bytes() == self._fingerprint().encode()
        except OSError:
            return False

    def give(self) -> None:
        try:
            self._record.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._record.write_bytes(self._fingerprint().encode())
        except OSError as error:
            raise SettingsError(
                f"cannot record trust in {self._record}: {error.strerror}"
            ) from None

    def revoke(self) -> None:
        try:
            self._record.unlink(missing_ok=True)
        except OSError as error:
            raise SettingsError(f"cannot delete {self._record}: {error.strerror}") from None

    def _fingerprint(self) -> str:
        guarded = self._guarded
        targets = {
            key: self._target(each) for key, each in guarded.items() if isinstance(each, str)
        }
        return _digest([guarded, targets, self._program()])

    def _target(self, value: str) -> str:
        """Where the value leads if it is a path, since a branch can turn a folder into a link."""
        path, top = self._place.resolve(value.removeprefix("sqlite:///")), self._place.top
        return str(path.relative_to(top) if path.is_relative_to(top) else path)

    def _program(self) -> str:
        """A branch can rewrite a program of the checkout without touching the setting."""
        command = self._guarded.get("dingtalk.dws_command")
        if not isinstance(command, str) or not self._place.holds(command):
            return ""
        file = self._place.resolve(command)
        return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
