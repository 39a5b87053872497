"""What `anchors init` asks on a terminal, and the settings file that the answers make."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import TypeAdapter, ValidationError
from tzlocal import get_localzone_name

from bot.services.repositories import (
    default_name,
    local_data_directory,
    normalise_remote,
    origin_of,
)
from bot.setting_types import AppId, ChannelNames, OrganizationUrl, ZoneName
from intents.git import without_credentials
from intents.history.remote import parse_remote

_T = TypeVar("_T")
_Entry = dict[str, Any]

_TOKEN = re.compile(r"\b(?:xox[a-z]-|xapp-|gh[opsu]_|github_pat_|glpat-|anchors_[0-9a-f]{64})")
_COMMA = re.compile(r"[,，、;；]")
_COMMA_OR_SPACE = re.compile(r"[,，、;；\s]")
_AMOUNTS = (
    'For "raise the pool to 50" only the direction is kept. With amounts, the 50 is stored too,\n'
    "unless the key is a secret: agents see it and checks use it, but it is part of a message."
)


@dataclass(frozen=True)
class Answers:
    platform: str | None
    channels: tuple[str, ...]
    # Empty: the repository that the file is in.
    repositories: list[_Entry]
    timezone: str
    amounts: bool

    def as_toml(self) -> str:
        tables: list[tuple[str, _Entry]] = [
            ("", {"channels": self.channels} if self.platform == "slack" else {}),
            ("", {"amounts": self.amounts}),
            ("\n[dingtalk]\n", {"groups": self.channels} if self.platform == "dingtalk" else {}),
            *(("\n[[repositories]]\n", entry) for entry in self.repositories),
            ("\n[digest]\n", {"timezone": self.timezone}),
        ]
        heading = "# Intent Anchors; see docs/settings.md. Secrets go in the environment.\n"
        return heading + "".join(title + _rows(table) for title, table in tables if table)

    def forge_steps(self) -> Iterator[str]:
        if any("app_id" in entry for entry in self.repositories):
            yield "Set GITHUB_APP_PRIVATE_KEY_FILE to the path of the GitHub App's private key."
            return
        forges = {_forge_of(entry) for entry in self.repositories}
        if "github" in forges:
            yield "Set GITHUB_TOKEN, which must read Contents, Metadata and Pull requests."
        if "gitlab" in forges:
            yield "Set GITLAB_TOKEN, with the scopes read_api and read_repository."


def ask(folder: Path) -> Answers:
    """`folder` is where the file will be."""
    platform = _choose("Chat platform", "slack", "dingtalk", "none")
    channels: tuple[str, ...] = ()
    if platform == "slack":
        channels = _ask("Channels to watch, or patterns such as infra-*", _channels, "infra, ops")
    elif platform == "dingtalk":
        channels = _ask("Groups to watch, with commas between them", _groups, "*")
    repositories = _ask_repositories(folder)
    timezone = _ask("Time zone of the evening digest", partial(_checked, ZoneName), _local_zone())
    click.echo(_AMOUNTS)
    amounts = click.confirm("Keep amounts?", default=False)
    chosen = None if platform == "none" else platform
    return Answers(chosen, channels, repositories, timezone, amounts)


def _ask_repositories(folder: Path) -> list[_Entry]:
    own = ("this",) if local_data_directory(folder) else ()
    question = f"Repositories: {'this one, ' * len(own)}a list, or a whole organization or group"
    match _choose(question, *own, "list", "organization"):
        case "list":
            entries = _ask("Their addresses or folders", partial(_listed, folder))
            return _with_forges(entries)
        case "organization":
            return [_ask_organization()]
    return []


def _ask_organization() -> _Entry:
    address = _ask(
        "Its address, such as https://github.com/acme", partial(_checked, OrganizationUrl)
    )
    entry: _Entry = {"organization": address}
    if not _forge_of(entry):
        entry["forge"] = _choose("What runs there", "github", "gitlab")
    if (include := _ask("Which of its repositories, such as payments-*", _words, "*")) != ("*",):
        entry["include"] = include
    if _forge_of(entry) == "github":
        question = "The id of your GitHub App, or none to use a token"
        if (app := _ask(question, partial(_checked, AppId), "none")).lower() != "none":
            entry["app_id"] = app
    return entry


def _with_forges(entries: list[_Entry]) -> list[_Entry]:
    """Asks once for each host whose name does not tell."""
    by_site: dict[str, str] = {}
    for entry in entries:
        if (remote := parse_remote(entry.get("url", ""))) and not remote.public_forge:
            if remote.site not in by_site:
                question = f"What runs at {remote.site}"
                by_site[remote.site] = _choose(question, "none", "github", "gitlab")
            entry["forge"] = by_site[remote.site]
    return entries


def _forge_of(entry: _Entry) -> str | None:
    remote = parse_remote(entry.get("url") or entry.get("organization", ""))
    return entry.get("forge") or (remote.public_forge if remote else None)


def _choose(question: str, *choices: str) -> str:
    def chosen(text: str) -> str:
        typed = text.lower().replace("organis", "organiz")
        if len(matching := [each for each in choices if each.startswith(typed)]) != 1:
            raise ValueError(f"should be one of: {', '.join(choices)}")
        return matching[0]

    return _ask(f"{question} ({', '.join(choices)})", chosen, choices[0])


def _ask(question: str, read: Callable[[str], _T], default: str | None = None) -> _T:
    """Until `read` raises no ValueError. A refusal never repeats the answer."""
    while True:
        text = click.prompt(question, default=default).strip() or default or ""
        try:
            if _TOKEN.search(text):
                raise ValueError("looks like a token, and those go in the environment")
            if not " ".join(text.split()).isprintable():
                raise ValueError("holds a character that cannot be printed")
            return read(text)
        except ValueError as error:
            click.echo(f"That {error}.")


def _checked(kind: Any, text: str) -> str:
    try:
        return str(TypeAdapter(kind).validate_python(text))
    except ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _words(text: str, separator: re.Pattern[str] = _COMMA_OR_SPACE) -> tuple[str, ...]:
    if not (words := tuple(filter(None, map(str.strip, separator.split(text))))):
        raise ValueError("should name at least one")
    return tuple(dict.fromkeys(words))


def _channels(text: str) -> tuple[str, ...]:
    return TypeAdapter[tuple[str, ...]](ChannelNames).validate_python(_words(text))


def _groups(text: str) -> tuple[str, ...]:
    return _words(text, _COMMA)


def _listed(folder: Path, text: str) -> list[_Entry]:
    # A folder's name may hold spaces, and an address may not.
    parts = [
        word
        for part in _words(text, _COMMA)
        for word in ([part] if _folder(part) else part.split())
    ]
    entries = list({str(each): each for each in map(partial(_entry, folder), parts)}.values())
    names = [_name_of(folder, each) for each in entries]
    if len(set(names)) < len(names):
        raise ValueError("has two of one name; list one now, and add the other with a `name`")
    return entries


def _name_of(folder: Path, entry: _Entry) -> str:
    if "url" in entry:
        return default_name(folder, normalise_remote(entry["url"]))
    path = folder / entry["path"]
    return default_name(path, origin_of(path))


def _entry(folder: Path, written: str) -> _Entry:
    if path := _folder(written):
        if local_data_directory(path) is None:
            raise ValueError("names a folder that is no git repository")
        return {"path": "." if path == folder.resolve() else str(path)}
    is_web = written.lower().startswith("http")
    if (is_web and without_credentials(written) != written) or re.search(r"//[^/]*:.*@", written):
        raise ValueError("holds a user or password; a token goes in the environment")
    url = f"https://{written}" if re.match(r"[\w-]+(\.[\w-]+)+/", written) else written
    if parse_remote(url) is None:
        raise ValueError("should be folders, or addresses such as https://github.com/acme/shop")
    return {"url": url}


def _folder(written: str) -> Path | None:
    # Path's methods raise for an unknown `~user`, and for a name that is too long.
    path = os.path.expanduser(written)  # noqa: PTH111
    return Path(path).resolve() if os.path.isdir(path) else None  # noqa: PTH112


def _local_zone() -> str:
    try:
        return _checked(ZoneName, get_localzone_name() or "UTC")
    except (LookupError, ValueError):
        return "UTC"


def _rows(table: _Entry) -> str:
    # JSON's strings, lists and switches are TOML's too, given printable text.
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items()
    )
