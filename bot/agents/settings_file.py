"""An agent's JSON settings, written back with the indent, line ends and BOM that they had."""

import json
import re
from pathlib import Path
from typing import Any, NoReturn

from bot.agents.formats import Json
from bot.services.hooks.checkout import read_file, replace_file
from intents.errors import AnchorsError

_BOM = "\ufeff"
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)


class SettingsFile:
    """Refuses a file that could not be written back without loss."""

    def __init__(self, path: Path, section: str = "hooks") -> None:
        self.path = path
        try:
            self._text = read_file(path).decode()
            body = self._text.removeprefix(_BOM)
            value = json.loads(body, object_pairs_hook=_without_repeats) if body.strip() else {}
            json.dumps(value, allow_nan=False)
        except UnicodeDecodeError:
            self._refuse("is not UTF-8")
        except RecursionError:
            self._refuse("is nested too deeply")
        except ValueError as error:
            self._refuse(f"is not valid JSON: {error}")
        if not isinstance(value, dict) or not isinstance(value.get(section, {}), dict):
            self._refuse(f'should be an object, with an object as its "{section}"')
        self.value: Json = value

    def entries(self, event: str) -> list[Any]:
        entries = self.value.get("hooks", {}).get(event, [])
        if not isinstance(entries, list):
            self._refuse(f"should have a list as hooks.{event}")
        return entries

    def save(self) -> None:
        old = self._text
        indent = found[0] if (found := _INDENT.search(old)) else "  "
        text = json.dumps(self.value, indent=indent, ensure_ascii=False)
        text += "\n" * (old.endswith("\n") or not old)
        if "\r\n" in old:
            text = text.replace("\n", "\r\n")
        text = _BOM * old.startswith(_BOM) + text
        replace_file(self.path, text.encode(errors="backslashreplace"))

    def _refuse(self, fault: str) -> NoReturn:
        raise AnchorsError(f"{self.path} {fault}; nothing was changed") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found
