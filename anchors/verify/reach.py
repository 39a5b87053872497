"""Which untouched lines a change can have broken."""

import re
from collections.abc import Collection, Iterable

from anchors.index.snapshot import word_pattern
from anchors.languages.parse import language_of
from anchors.verify.change import Edit
from anchors.verify.config_keys import is_settings_file, keys_in

_STEM = re.compile(r"(?:/(?:index|__init__))?(?:\.d)?\.\w+$")
_RENAMING = re.compile(r"([\w$]+)(?: as |: *)([\w$]+)")
_IMPORTING = re.compile(r"\b(?:import|require)\b")


def changed_names(edits: Iterable[Edit]) -> set[str]:
    """The names that went, or whose use must change."""
    names: set[str] = set()
    for edit in edits:
        if edit.old:
            old = set(edit.old.declarations())
            new = set(edit.new.declarations()) if edit.new else set()
            known = {name for name, _ in old}
            names |= {name for name, _ in old ^ new if name in known}
        elif edit.old_content and (is_settings_file(edit.path) or edit.path.endswith(".json")):
            gone = keys_in(edit.path, edit.old_content) - keys_in(edit.path, edit.new_content)
            names |= {key.rpartition(".")[2] for key in gone}
        if edit.old_content is not None and edit.new_content is None:
            module = (
                edit.path.rpartition("/")[0]
                if language_of(edit.path) == "go"
                else _STEM.sub("", edit.path)
            )
            names.add(module.rpartition("/")[2])
    return {name for name in names if re.fullmatch(r"[\w$#.-]+", name)}


def lines_naming(rows: list[str], names: Collection[str]) -> set[int]:
    """The lines with one of the names, or with what this file calls it."""
    pattern = word_pattern(names)
    aliases = set()
    for row in filter(pattern.search, rows):
        aliases |= {alias for name, alias in _RENAMING.findall(row) if name in names}
        if _IMPORTING.search(row):
            aliases.update(re.findall(r"(?:import|const|let|var) ([\w$]+)(?:,| from| =)", row))
    if aliases:
        pattern = word_pattern({*names, *aliases})
    return {number for number, row in enumerate(rows, 1) if pattern.search(row)}
