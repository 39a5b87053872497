"""Secrets come from the environment or from files, never from anchors.toml."""

import os
from pathlib import Path

from intents.errors import SettingsError


def read_secret(name: str) -> str | None:
    """The variable's value, or the contents of the file that `NAME_FILE` names."""
    value = os.environ.get(name, "").strip()
    path = os.environ.get(f"{name}_FILE")
    if not path:
        return value or None
    if value:
        raise SettingsError(f"both {name} and {name}_FILE are set; unset one")
    # What is no file's path may be the secret, and errors reach logs and chat.
    if not os.path.lexists(path):
        raise SettingsError(f"{name}_FILE names no file; it takes a path, and {name} the value")
    try:
        return Path(path).read_text(encoding="utf-8-sig").strip() or None
    except OSError as error:
        raise SettingsError(f"{name}_FILE: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{name}_FILE: {path} is not UTF-8 text") from None
