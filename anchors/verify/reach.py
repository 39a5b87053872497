"""Which untouched lines a change can have broken."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from anchors.languages.registry import language_for
from anchors.verify.change import Edit
from anchors.verify.config_keys import is_settings_file, keys_in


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
            language = language_for(edit.path)
            names.add(
                language.import_name(edit.path) if language else PurePosixPath(edit.path).stem
            )
    return {name for name in names if re.fullmatch(r"[\w$#.-]+", name)}
