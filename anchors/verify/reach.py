"""Which untouched lines a change can have broken."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from anchors.languages.registry import language_for
from anchors.verify.config_keys import is_settings_file, keys_in
from anchors.verify.edit import Edit


def changed_names(edits: Iterable[Edit]) -> set[str]:
    """The names that went, or whose use must change."""
    names: set[str] = set()
    for edit in edits:
        if edit.old:
            old = set(edit.old.declarations())
            new = set(edit.new.declarations()) if edit.new else set()
            known = {name for name, _ in old}
            names |= {name for name, _ in old ^ new if name in known}
        elif edit.before and (is_settings_file(edit.path) or edit.path.endswith(".json")):
            gone = keys_in(edit.path, edit.before) - keys_in(edit.path, edit.after)
            names |= {each for key in gone for each in _spellings(key.rpartition(".")[2])}
        if edit.before is not None and edit.after is None:
            language = language_for(edit.path)
            names.add(
                language.import_name(edit.path) if language else PurePosixPath(edit.path).stem
            )
    return {name for name in names if re.fullmatch(r"[\w$#.-]+", name)}


def _spellings(key: str) -> set[str]:
    """A framework may read `max-size` as `maxSize` or `max_size`."""
    first, *rest = words = re.split(r"[-_]|(?<=[a-z\d])(?=[A-Z])", key)
    camel = first + "".join(word.capitalize() for word in rest)
    return {key, camel, *(mark.join(words).lower() for mark in "-_")}
