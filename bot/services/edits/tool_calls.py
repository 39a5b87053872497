"""Reads what a tool call would write. It goes by the arguments, since tools' names vary more."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bot.services.edits.file_edits import Delete, Effect, FileEdit, Hunk, Replace, Unread, Write
from bot.services.edits.patch_text import ENVELOPE, edits_in_patch
from bot.services.edits.shell_writes import effects_of_command, within

# In lower case and without underscores, the likeliest first.
_PATH = ("filepath", "path", "targetfile", "filename", "file", "absolutepath", "relativepath")
_NOTEBOOK = ("notebookpath",)
_WHOLE = ("content", "contents", "filetext", "filecontent", "codecontent", "text")
_OLD = ("oldstring", "oldstr", "oldtext", "search")
_NEW = ("newstring", "newstr", "newtext", "replace", "inserttext")
# With such marks as `// ... existing code ...`.
_PIECE = ("codeedit", "code")
_PATCH = ("patch", "patchtext", "diff", "input")
_COMMAND = ("command", "cmd", "script")
_FOLDER = ("workdir", "cwd", "directory", "dirpath")
_DELETING_TOOLS = ("delete", "delete_file")
_LISTS = ("edits", "replacements", "files")


@dataclass(frozen=True, repr=False)
class ToolCall:
    name: str
    # JSON, or free text for a custom tool.
    arguments: str

    def fields(self) -> dict[str, Any] | None:
        try:
            value = json.loads(self.arguments or "{}", strict=False)
        except (ValueError, RecursionError):
            return None
        return _normalised(value) if isinstance(value, dict) else None


def effects_of(call: ToolCall) -> list[Effect]:
    """Never empty: what cannot be read is an `Unread`."""
    fields = call.fields()
    if fields is None:
        is_json = call.arguments.lstrip().startswith("{")
        patched = [] if is_json else edits_in_patch(call.arguments)
        return [*patched] or [Unread("its arguments are no JSON object", call.arguments)]
    listed = (each for key in _LISTS if isinstance(fields.get(key), list) for each in fields[key])
    shared = {key: fields[key] for key in (*_PATH, *_FOLDER) if key in fields}
    entries = [shared | _normalised(each) for each in listed if isinstance(each, dict)]
    return [
        effect
        for entry in entries or [fields]
        for effect in list(_effects(call.name.lower(), entry))
        or [Unread("it writes no file in a form that the gateway knows")]
    ]


def _effects(tool: str, fields: Mapping[str, Any]) -> Iterator[Effect]:
    path, folder = _text(fields, _PATH + _NOTEBOOK) or "", _text(fields, _FOLDER) or ""
    command = next((fields[key] for key in _COMMAND if fields.get(key)), None)
    patch = _text(fields, _PATCH) or ""
    if isinstance(command, str) and command.lstrip().startswith(ENVELOPE):
        patch = command
    if edits := edits_in_patch(patch, path) or (path and list(_edit_of(tool, path, fields))):
        yield from (within(folder, edit) for edit in edits)
    elif isinstance(command, str) and not path:
        yield from effects_of_command(command, folder)
    elif isinstance(command, list):
        yield from effects_of_command(list(map(str, command)), folder)


def _edit_of(tool: str, path: str, fields: Mapping[str, Any]) -> Iterator[FileEdit]:
    old, new, whole = _text(fields, _OLD), _text(fields, _NEW), _text(fields, _WHOLE)
    verbs = f"{tool} {fields.get('command')} {fields.get('mode')}"
    line, added = fields.get("insertline"), new or whole
    cell = _text(fields, ("newsource",))
    if tool in _DELETING_TOOLS:
        yield Delete(path, "")
    elif path.endswith(".ipynb") and (cell is not None or fields.get("editmode") == "delete"):
        # No check reads a notebook, and one may be too large to draft, so the cell stands for it.
        yield Write(path, cell or "")
    elif isinstance(line, int) and added and old is None:
        yield Hunk(path, added, (), tuple(added.removesuffix("\n").split("\n")), max(line, 0))
    elif old is not None and (new is not None or "replace" in verbs):
        many = fields.get("replaceall") or fields.get("expectedreplacements", 1) != 1
        yield Replace(path, new or "", old, everywhere=bool(many))
    elif whole is not None and not any(word in verbs for word in ("insert", "search", "grep")):
        if any("line" in key for key in fields.keys() - {"linecount"}):
            yield FileEdit(path, whole)
        else:
            yield Write(path, whole, appends="append" in verbs or fields.get("append") is True)
    elif piece := _text(fields, _PIECE) or new or (whole if "insert" in verbs else None):
        yield Write(path, piece) if "write" in tool or "create" in tool else FileEdit(path, piece)


def _normalised(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", ""): each for key, each in fields.items() if each is not None}


def _text(fields: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), None)
