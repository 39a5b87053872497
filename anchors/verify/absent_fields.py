"""What `verify` says of fields that are absent at run time."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from anchors.changes.change import FileChange
from anchors.roles.rules import is_test
from anchors.runtime.absences import Sighting, find_absences
from anchors.runtime.reads import Read, unguarded_reads
from anchors.runtime.recordings import Tree, read_recordings
from anchors.runtime.sources import Sources, is_typescript
from anchors.verify.report import EXISTENCE, Finding, Status

MAX_FINDINGS = 50


def runtime_findings(tree: Tree, edits: Collection[FileChange]) -> list[Finding]:
    typescript = [edit for edit in edits if is_typescript(edit.path) and edit.after]
    if not typescript:
        return []
    recorded, problems = read_recordings(tree)
    found = [Finding(EXISTENCE, Status.UNKNOWN, problem) for problem in problems]
    if recorded:
        sources = Sources(tree)
        # The compiler already makes code allow for an optional field.
        absences = [each for each in find_absences(sources, recorded) if not each.optional]
        found += islice(_findings(sources, absences, typescript), MAX_FINDINGS)
    return found


def _findings(
    sources: Sources, absences: Sequence[Sighting], edits: Sequence[FileChange]
) -> Iterator[Finding]:
    names = {_last(absence) for absence in absences}
    reported = set()
    for edit in edits if absences else ():
        for read in unguarded_reads(sources, edit.path, edit.added, names):
            if absence := next((each for each in absences if _is_read(each, read)), None):
                reported.add((absence.owner, absence.field))
                yield _read_finding(edit.path, read, absence, _is_set(read.name, edits))
    for absence in absences:
        if (absence.owner, absence.field) not in reported and any(
            edit.path == absence.path
            or sources.resolve(edit.path, absence.owner.name) == absence.owner
            for edit in edits
        ):
            fix = "Set it where the object is made, or declare it optional."
            yield Finding(
                EXISTENCE, Status.UNKNOWN, _fact(absence), fix, absence.path, absence.line
            )


def _last(absence: Sighting) -> str:
    return absence.field.rpartition(".")[2]


def _is_read(absence: Sighting, read: Read) -> bool:
    is_same_field = (absence.path, absence.line) == read.declared_at and _last(absence) == read.name
    return is_same_field and read.owner in (None, absence.owner)


def _is_set(name: str, edits: Sequence[FileChange]) -> bool:
    """Whether the change may have supplied the field since the tests last ran."""
    word = re.escape(name)
    writing = re.compile(rf"""(?<![\w$.]){word}["']?\s*(?:[:,}}]|$)|\.{word}\s*[?|]*=(?!=)""")
    return any(
        number in edit.added and writing.search(row)
        for edit in edits
        if not is_test(edit.path)
        for number, row in enumerate(edit.new_text.split("\n"), start=1)
    )


def _fact(absence: Sighting) -> str:
    return (
        f"{absence.name} is declared, but absent at run time"
        f" in {absence.tally} ({absence.tests[0]})"
    )


def _read_finding(path: str, read: Read, absence: Sighting, is_set: bool) -> Finding:
    evidence = f"{read.written} is read without a check, and {_fact(absence)}"
    fix = f"Check {read.written} first, or set it where the object is made."
    if is_set:
        evidence += "; but this change may set it"
        fix = f"Run {absence.tests[0]} again, to record it anew."
    status = Status.FAIL if read.throws and not is_set else Status.UNKNOWN
    return Finding(EXISTENCE, status, evidence, fix, path, read.line)
