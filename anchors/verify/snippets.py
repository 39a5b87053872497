"""Checks loose pieces of code, such as the fenced blocks of a model's reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from textwrap import dedent

from anchors.changes.files import FileStatus
from anchors.languages.parse import parse_facts
from anchors.languages.registry import dialect_of, ending_for, is_code
from anchors.languages.shared.fragments import NOWHERE
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.words import word_pattern
from anchors.pack.binding import Binding
from anchors.pack.code import Code
from anchors.paths import joined
from anchors.verify.checks import Checks
from anchors.verify.edit import Edit
from anchors.verify.problems import Problem
from anchors.verify.project import Project
from anchors.verify.report import Finding
from anchors.verify.warm import warm_project


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str
    # A Markdown fence's tag: ts, py, go.
    language: str = ""
    # From the top of the repository, if known.
    path: str = ""

    @property
    def place(self) -> str:
        """Its path, or a name that says only its language."""
        return joined(self.path) or f"{NOWHERE}.{ending_for(self.language)}"

    @property
    def content(self) -> bytes:
        return dedent(self.text).encode(errors="replace")

    @property
    def is_code(self) -> bool:
        return is_code(self.place)


def verify_snippets(
    code: Code, snippets: Sequence[Snippet], bindings: Sequence[Binding]
) -> tuple[Finding, ...]:
    """Nothing, if none of them is code or a named file. Lines count from each snippet's start."""
    if not any(snippet.is_code or snippet.path for snippet in snippets):
        return ()
    checks = Checks([binding.intent for binding in bindings])
    with warm_project(code.index) as project:
        check_snippets(checks, project, snippets)
    return placed(checks.findings())


def check_snippets(checks: Checks, project: Project, snippets: Sequence[Snippet]) -> None:
    existing = project.files.paths
    new_files = {
        each.place: each.content for each in snippets if each.path and each.place not in existing
    }
    if new_files and len(snippets) > 1:
        project = Project(project.files.with_files(new_files), project.definers)
    edits = [_edit(project, snippet, snippet.place in existing) for snippet in snippets]
    defined = [_defined(edit.new) if len(edits) > 1 else set() for edit in edits]
    checks.check_pieces(edits)
    for edit in edits:
        others = [pair for pair in zip(edits, defined, strict=True) if pair[0] is not edit]
        checks.check_edit(edit, project, is_excused=partial(_is_provided, edit, others))


def _is_provided(edit: Edit, others: Sequence[tuple[Edit, set[str]]], problem: Problem) -> bool:
    """Whether another snippet may define what this one lacks."""
    if not problem.is_module:
        return any(problem.name in names for _, names in others)
    unplaced = (name for other, names in others if other.path.startswith(NOWHERE) for name in names)
    return bool(edit.new and word_pattern(unplaced).search(edit.new.source))


def placed(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Without the stand-in for a path."""

    def plain(words: str) -> str:
        return re.sub(rf"{NOWHERE}\.\w+", "the code given", words)

    return tuple(
        replace(
            each,
            evidence=plain(each.evidence),
            fix=plain(each.fix),
            file=None if (each.file or "").startswith(NOWHERE) else each.file,
        )
        for each in findings
    )


def _edit(project: Project, snippet: Snippet, exists: bool) -> Edit:
    path, content = snippet.place, snippet.content
    reader = project.fragment(path, content) if snippet.is_code else None
    if not exists:
        return Edit(path, FileStatus.ADDED, after=content, new=reader)
    before = project.files.read(path)
    return Edit(path, FileStatus.MODIFIED, None, before, content, project.reader(path), reader)


def _defined(reader: Reader | None) -> set[str]:
    """The names that it declares itself, rather than imports."""
    if reader is None:
        return set()
    facts = parse_facts(dialect_of(reader.path), reader.source.encode())
    return {symbol.name.rpartition(".")[2] for symbol in facts.definitions}
