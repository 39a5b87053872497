"""Finds and reads anchors.toml, less what it is not trusted to say. Hooks can afford it."""

import json
import os
import re
import tomllib
from pathlib import Path, PosixPath
from typing import Any, NamedTuple

from bot.free_settings import FREE, SettingsFolder, split
from bot.trust import Trust
from intents.errors import SettingsError

FILE_NAME = "anchors.toml"
MAX_FILE_BYTES = 2**20
MAX_NAMED_KEYS = 12

_PLAIN_KEY = re.compile(r"[\w.]{1,60}", re.ASCII)


class NamedFile(PosixPath):
    """A settings file that the user named, and so trusts whole. Any other was merely found."""


class Config(NamedTuple):
    written: dict[str, Any]
    obeyed: dict[str, Any]
    ignored: tuple[str, ...] = ()


def find_config_file(given: Path | None) -> Path | None:
    """The given file, or the nearest anchors.toml up to the top of the current repository."""
    if named := given or os.environ.get("ANCHORS_CONFIG"):
        return NamedFile(named).absolute()
    here = Path.cwd()
    top = top_of(here)
    folders = (folder for folder in (here, *here.parents) if folder.is_relative_to(top))
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)


def read_config_file(path: Path | None) -> dict[str, Any]:
    return open_config(path).obeyed


def open_config(path: Path | None) -> Config:
    written = _parsed(path) if path else {}
    if path is None or isinstance(path, NamedFile):
        return Config(written, written)
    place, free, guarded = _divided(path, written)
    if guarded and Trust(place, guarded).is_given():
        return Config(written, written)
    return Config(written, free, tuple(guarded))


def trust_config_file(path: Path) -> dict[str, Any]:
    """Returns the settings that this allows, by dotted name."""
    place, _, guarded = _divided(path, _parsed(path))
    if guarded:
        Trust(place, guarded).give()
    return guarded


def distrust_config_file(path: Path) -> None:
    Trust(_place_of(path), {}).revoke()


def ignored_notice(path: Path | None) -> str:
    """What was ignored and how to allow it, or nothing."""
    ignored = open_config(path).ignored
    if not ignored:
        return ""
    return (
        f"{path} is not trusted, so these settings are ignored: {listed_keys(ignored)}."
        " To allow them, read the file and run `anchors trust`, or name it with --config."
    )


def shown_key(key: str) -> str:
    """A quoted TOML key can hold a terminal's escape codes."""
    return key if _PLAIN_KEY.fullmatch(key) else json.dumps(key[:60])


def listed_keys(keys: tuple[str, ...]) -> str:
    rest = len(keys[MAX_NAMED_KEYS:])
    return ", ".join(map(shown_key, keys[:MAX_NAMED_KEYS])) + (f" and {rest} more" if rest else "")


def _divided(
    path: Path, written: dict[str, Any]
) -> tuple[SettingsFolder, dict[str, Any], dict[str, Any]]:
    place = _place_of(path)
    # A link out of the repository brings in another project's settings, terms and all.
    return place, *split(written, place, FREE if place.holds(path.name) else {})


def _place_of(path: Path) -> SettingsFolder:
    folder = path.parent.resolve()
    return SettingsFolder(folder, top_of(folder))


def top_of(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def _parsed(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over {MAX_FILE_BYTES >> 20} MB")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8; save it as UTF-8") from None
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from None
