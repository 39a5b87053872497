"""A labelled commit, and which keys its labels point at."""

from pathlib import Path
from typing import NamedTuple

from anchors.config.formats import read_config

HEADER = "commit\tlanguage\taction\tplaces\tmessage"


class Case(NamedTuple):
    commit: str
    language: str
    action: str
    # By path, in the parent commit. Line 0 stands for a key that the commit adds.
    lines: dict[str, set[int]]
    message: str

    @property
    def parent(self):
        return f"{self.commit}^"

    @property
    def adds_a_key(self):
        return all(lines == {0} for lines in self.lines.values())


def read_cases(file: Path):
    header, *rows = file.read_text(encoding="utf-8-sig").splitlines()
    if header != HEADER:
        raise ValueError(f"{file.name} must begin with {HEADER!r}")
    return [_case(*row.split("\t")) for row in rows if row]


def _case(commit, language, action, places, message):
    lines = {}
    for place in places.split():
        path, _, line = place.rpartition(":")
        lines.setdefault(path, set()).add(int(line))
    return Case(commit, language, action, lines, message)


def entries_at(clone, commit, path):
    return read_config(path, clone.content(commit, path)).entries


def right_binds(clone, case):
    """Every `PATH::KEY` whose value is written on a labelled line."""
    return [
        f"{path}::{entry.key}"
        for path, lines in case.lines.items()
        for entry in entries_at(clone, case.parent, path)
        if entry.line in lines
    ]


def changed_keys(clone, commit, path):
    before, after = (
        {(entry.key, entry.value) for entry in entries_at(clone, side, path)}
        for side in (f"{commit}^", commit)
    )
    return {key for key, _ in before ^ after}
