"""Which config keys and dependencies changed. Values are compared here, and go no further."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from anchors.changes.comparison import ComparedFile
from anchors.changes.edits import Edit, Kind
from anchors.languages.parse import CONFIG_LANGUAGES, language_of, parse_facts
from intents.history.extract.diffs import dependency_changes, setting_changes
from intents.model import Action

_DEPENDENCY_KINDS = {
    Action.ADD: Kind.ADD_DEPENDENCY,
    Action.REMOVE: Kind.REMOVE_DEPENDENCY,
    Action.UPGRADE: Kind.UPGRADE,
    Action.DOWNGRADE: Kind.DOWNGRADE,
}
_LINE_START = re.compile(r"""([\s-]*)["']?([\w.@$/-]*)""")
_DEPENDENCY_TABLE = re.compile(r"(?i)dependenc|require")


def config_edits(file: ComparedFile) -> list[Edit]:
    language = language_of(file.path) or ""
    edits = list(_dependency_edits(file)) if language != "yaml" else []
    if language not in CONFIG_LANGUAGES or not (file.before and file.after):
        return edits
    old, new = _lines_by_key(language, file.old_text), _lines_by_key(language, file.new_text)
    keys = list(_key_edits(file.path, old, new))
    return edits + [edit for edit in keys if not (edits and _DEPENDENCY_TABLE.search(edit.name))]


def with_directions(file: ComparedFile, edits: Sequence[Edit]) -> list[Edit]:
    """An update of a key or a constant becomes an increase, a decrease or a switch."""
    directions: defaultdict[str, list[tuple[str, Action]]] = defaultdict(list)
    for action, keys in setting_changes(file.patch) if file.patch else ():
        directions[keys[-1].rpartition(".")[2]].append((".".join(keys), action))

    def directed(edit: Edit) -> Edit:
        candidates = directions.get(edit.name.rpartition(".")[2], [])
        fitting = {action for key, action in candidates if f".{edit.name}".endswith(f".{key}")}
        actions = fitting or {action for _, action in candidates}
        if edit.kind is not Kind.UPDATE or len(actions) != 1:
            return edit
        return edit._replace(kind=Kind[actions.pop().name])

    return [directed(edit) for edit in edits]


def _dependency_edits(file: ComparedFile) -> Iterator[Edit]:
    """Not of YAML or Dockerfiles, where the name of an image is a value."""
    if file.patch is None or "Dockerfile" in file.path or not (file.before and file.after):
        return
    for action, name in dependency_changes([file.patch]):
        spelling = re.escape(name).replace(r"\-", "[-_]")
        written = re.search(spelling, file.new_text + file.old_text, re.I)
        if written:
            yield Edit(_DEPENDENCY_KINDS[action], written[0], file.path)


def _key_edits(path: str, old: dict[str, list[str]], new: dict[str, list[str]]) -> Iterator[Edit]:
    for own, other, kind in ((new, old, Kind.ADD_FIELD), (old, new, Kind.REMOVE_FIELD)):
        for key in own:
            parent = key.rpartition(".")[0]
            if key not in other and (parent in other or parent not in own):
                yield Edit(kind, key, path, emphasis=0.8)
    changed = [key for key in new if key in old and old[key] != new[key]]
    yield from (Edit(Kind.UPDATE, key, path) for key in changed if old[key] and new[key])


def _lines_by_key(language: str, content: str) -> dict[str, list[str]]:
    """The index knows a key's first line only, so further lines go by their indentation."""
    keys = parse_facts(language, content.encode()).config_keys
    starting = {key.line: key.name for key in reversed(keys)}
    found: dict[str, list[str]] = {key.name: [] for key in keys}
    enclosing: list[tuple[int, str]] = []
    for number, line in enumerate(content.split("\n"), start=1):
        bare = line.strip().strip("{}[],").strip()
        start = _LINE_START.match(line)
        if not start or not bare or bare.startswith(("#", "//")):
            continue
        while enclosing and enclosing[-1][0] >= len(start[1]):
            enclosing.pop()
        parent = enclosing[-1][1] if enclosing else ""
        repeated = f"{parent}.{start[2]}".lstrip(".")
        key = starting.get(number) or (repeated if repeated in found else parent)
        if key:
            found[key].append("".join(bare.split()).replace("'", "").replace('"', ""))
            enclosing.append((len(start[1]), key))
    return found
