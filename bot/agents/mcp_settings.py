"""Our entry among an agent's MCP servers. One that a person wrote or changed is left alone."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any, NoReturn

from bot.agents.settings_file import SettingsFile
from bot.services.hooks.checkout import read_file, replace_file
from intents.errors import AnchorsError

NAME = "anchors"
# Codex gives a server no variable that is not listed.
_VARIABLES = [
    *(f"ANCHORS_{name}{file}" for name in ("STORE", "STORE_TOKEN") for file in ("", "_FILE")),
    *("ANCHORS_REPOSITORY", "ANCHORS_CONFIG", "ANCHORS_DATA_DIRECTORY", "XDG_STATE_HOME"),
    "XDG_CONFIG_HOME",
]
_OUR_TABLE = re.compile(
    rf'(?:^\r?\n)?^\[mcp_servers\.{NAME}\]\r?\ncommand = ".*anchors"\r?\nargs = \["mcp"\]\r?\n'
    r"env_vars = \[.*\]\r?\n(?=\s*(?:\Z|\[(?!mcp_servers\.anchors\.)))",
    re.MULTILINE,
)


class JsonServers:
    def __init__(self, path: Path) -> None:
        self.path, self._file = path, SettingsFile(path, "mcpServers")

    @property
    def entry(self) -> Any:
        return self._file.value.get("mcpServers", {}).get(NAME)

    @property
    def is_empty(self) -> bool:
        return not self._file.value

    def add(self, program: str) -> bool:
        wanted = {"command": program, "args": ["mcp"]}
        if self.entry == wanted or not (self.entry is None or self._is_ours()):
            return False
        self._file.value.setdefault("mcpServers", {})[NAME] = wanted
        return True

    def remove(self) -> bool:
        if not self._is_ours():
            return False
        del self._file.value["mcpServers"][NAME]
        if not self._file.value["mcpServers"]:
            del self._file.value["mcpServers"]
        return True

    def save(self) -> None:
        self._file.save()

    def _is_ours(self) -> bool:
        match self.entry:
            case {"command": str(program), "args": ["mcp"], **rest} if not rest:
                return Path(program).name == NAME
        return False


class TomlServers:
    """Edited as text, which keeps the comments."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = read_file(path).decode()
        except UnicodeDecodeError:
            self._refuse("is not UTF-8")
        if not isinstance(self._parsed("is not valid TOML").get("mcp_servers", {}), dict):
            self._refuse("should have a table as mcp_servers")

    @property
    def entry(self) -> Any:
        return self._parsed("is not valid TOML").get("mcp_servers", {}).get(NAME)

    @property
    def is_empty(self) -> bool:
        return not self._text

    def add(self, program: str) -> bool:
        wanted = {"command": program, "args": ["mcp"], "env_vars": _VARIABLES}
        if self.entry == wanted or not (self.entry is None or self.remove()):
            return False
        rows = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in wanted.items())
        gap = "" if not self._text else "\n" if self._text.endswith("\n") else "\n\n"
        table = gap + "\n".join([f"[mcp_servers.{NAME}]", *rows, ""])
        self._text += table.replace("\n", "\r\n") if "\r\n" in self._text else table
        self._parsed(f"cannot take a table [mcp_servers.{NAME}]")
        return True

    def remove(self) -> bool:
        self._text, count = _OUR_TABLE.subn("", self._text, count=1)
        return bool(count)

    def save(self) -> None:
        replace_file(self.path, self._text.encode())

    def _parsed(self, fault: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            self._refuse(f"{fault}: {error}")

    def _refuse(self, fault: str) -> NoReturn:
        raise AnchorsError(f"{self.path} {fault}; nothing was changed") from None


def open_mcp_settings(path: Path) -> JsonServers | TomlServers:
    return TomlServers(path) if path.suffix == ".toml" else JsonServers(path)
