"""Runs every check on a change, and decides which problems are its doing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from anchors.changes.change import Change
from anchors.changes.files import FileStatus
from anchors.index.contents import language_of
from anchors.index.skips import (
    GENERATED,
    MAX_FILE_BYTES,
    SUBMODULE,
    SYMLINK,
    IndexSettings,
    PathSkips,
    content_skip,
)
from anchors.languages.registry import is_code
from anchors.languages.shared.reader import Reader
from anchors.roles.rules import RoleRules
from anchors.text import decode
from anchors.verify.absent_fields import runtime_findings
from anchors.verify.bans import bans_of, ruled_out
from anchors.verify.edit import Edit
from anchors.verify.error_styles import check_error_styles
from anchors.verify.negative import check_bans
from anchors.verify.problems import Problem, Tally, find_problems
from anchors.verify.project import Project
from anchors.verify.reach import changed_names
from anchors.verify.report import CONSISTENCY, EXISTENCE, NEGATIVE, Finding, Status
from anchors.verify.settings import SettingChecks
from intents.model import Intent
from intents.vocabulary.vocabulary import Vocabulary

MAX_CHANGED_FILES = 2000
MAX_CALLER_FILES = 2000
# Each one costs a search of the repository, and nobody reads more.
MAX_PROBLEMS = 100
# Their code is often broken on purpose, or not the author's to mend.
_UNCHECKED_ROLES = frozenset({"fixture", "generated"})
_LINKS = (SYMLINK, SUBMODULE)
_MANUALS = ("docs/", "doc/")
_WORST_FIRST = (Status.FAIL, Status.UNKNOWN, Status.PASS)


class _OpenChange(NamedTuple):
    before: Project
    after: Project
    edits: dict[str, Edit]
    is_checked: Callable[[str], bool]


class Checks:
    """One run. Give it a change or some edits, then take its findings."""

    def __init__(self, intents: Sequence[Intent], vocabulary: Vocabulary | None = None) -> None:
        banning = any(map(ruled_out, intents))
        self._bans = list(bans_of(intents, vocabulary or Vocabulary.load())) if banning else []
        self._settings = SettingChecks(intents, lambda: vocabulary or Vocabulary.load())
        self._removed: set[str] = set()
        self._tally = Tally()
        self._found: list[Finding] = []
        self._problems = 0
        self._files = 0
        self._left_out: list[str] = []

    def check_change(self, change: Change, settings: IndexSettings, roles: RoleRules) -> list[str]:
        """Returns the paths that it checked: not fixtures, manuals or generated code."""
        before, after, edits, is_checked = self._check_decided_keys(change, settings, roles)
        names = changed_names(edits.values())
        checked = [edit for edit in edits.values() if is_checked(edit.path)]
        self._left_out = sorted(filter(is_code, edits.keys() - {edit.path for edit in checked}))
        for edit in checked:
            self.check_edit(edit, before, names)
        self._found += runtime_findings(change.after, checked)
        for path in filter(is_checked, filter(is_code, change.unshown)):
            evidence = "the patch calls this code binary, so it was not checked"
            self.note(Finding(EXISTENCE, Status.UNKNOWN, evidence, "Check the branch.", path, 1))
        self._check_users(before, after, names, lambda p: p not in change.origins, is_checked)
        return [edit.path for edit in checked]

    def check_decisions(self, change: Change, settings: IndexSettings, roles: RoleRules) -> None:
        """Only what the team decided. Work that is half done breaks the other checks."""
        before, _, edits, is_checked = self._check_decided_keys(change, settings, roles)
        for path in filter(is_checked, edits):
            self._found += check_bans(edits[path], before, self._bans, self._removed)

    def _check_decided_keys(
        self, change: Change, settings: IndexSettings, roles: RoleRules
    ) -> _OpenChange:
        before = Project(change.before)
        after = Project(change.after, previous=before)
        skips = PathSkips(settings, change.after.text(".gitattributes"))

        def is_checked(path: str) -> bool:
            is_unchecked = roles.role_of(path).name in _UNCHECKED_ROLES or path.startswith(_MANUALS)
            if is_unchecked or skips.reason(path) or change.after.skipped.get(path) in _LINKS:
                return False
            return content_skip(language_of(path), change.after.read(path) or b"") != GENERATED

        paths = self._at_most(list(change.origins), MAX_CHANGED_FILES, EXISTENCE, "changed files")
        edits = {
            file.path: Edit.of(file, before.reader(file.origin), after.reader(file.path))
            for file in change.files(paths)
        }
        if self._bans:
            self._removed = {row for edit in edits.values() for row in edit.removed_rows}
        self._found += self._settings.check_change(change, edits.values(), skips)
        return _OpenChange(before, after, edits, is_checked)

    def check_pieces(self, edits: Collection[Edit]) -> None:
        """The settings in loose pieces of files."""
        self._found += self._settings.check_pieces(edits)

    def check_edit(
        self,
        edit: Edit,
        before: Project,
        changed: Collection[str] = (),
        is_excused: Callable[[Problem], bool] = lambda _: False,
    ) -> None:
        self._found += check_bans(edit, before, self._bans, self._removed)
        reader = edit.new
        if reader is None:
            self._note_unread(edit)
            return
        self._files += 1
        # A file that moved can break its own relative imports.
        has_moved = edit.old is not None and edit.old.path != edit.path
        lines = (
            range(1, len(reader.rows) + 1)
            if has_moved
            else edit.added | reader.lines_naming(changed)
        )
        problems = (
            each for each in find_problems(reader, lines, self._tally) if not is_excused(each)
        )
        self._judge(reader, problems, edit.added, lambda: edit.old)
        self._found += check_error_styles(edit, before)
        if row := _unparsed_line(reader, edit.added) or reader.too_deep_at:
            evidence = "this code does not parse, or nests too deeply, so not all was checked"
            self.note(
                Finding(EXISTENCE, Status.UNKNOWN, evidence, "Check its syntax.", edit.path, row)
            )

    def note(self, finding: Finding) -> None:
        self._found.append(finding)

    def findings(self) -> tuple[Finding, ...]:
        found = list(dict.fromkeys(self._found))
        if self._problems > MAX_PROBLEMS:
            evidence = f"only the first {MAX_PROBLEMS} problems were looked into"
            found.append(
                Finding(EXISTENCE, Status.UNKNOWN, evidence, "Mend these, and run it again.")
            )
        # A kind passes unless something failed, or it could not be checked at all.
        failures = Counter(
            each.kind for each in found if each.status is Status.FAIL or not each.file
        )
        found += [
            Finding(kind, Status.PASS, evidence)
            for kind, evidence in self._passes()
            if not failures[kind]
        ]
        return tuple(
            sorted(
                found,
                key=lambda each: (_WORST_FIRST.index(each.status), each.file or "", each.line or 0),
            )
        )

    def _check_users(
        self,
        before: Project,
        after: Project,
        names: Collection[str],
        is_untouched: Callable[[str], bool],
        is_checked: Callable[[str], bool],
    ) -> None:
        """The untouched files that have one of the changed names."""
        files = after.files
        users = [p for p in files.with_any_word(names) if is_code(p) and is_untouched(p)]
        users = self._at_most(users, MAX_CALLER_FILES, CONSISTENCY, "files that may call it")
        files.preload(users)
        for path in filter(is_checked, users):
            if reader := after.passing_reader(path):
                problems = find_problems(reader, reader.lines_naming(names), Tally())
                self._judge(reader, problems, (), cache(partial(before.passing_reader, path)))
            else:
                evidence = "this code names what the change altered, but could not be read"
                self.note(Finding(CONSISTENCY, Status.UNKNOWN, evidence, "Look it over.", path, 1))

    def _note_unread(self, edit: Edit) -> None:
        if not is_code(edit.path) or edit.status is FileStatus.DELETED:
            return
        if edit.after is None:
            why, fix = f"is over {MAX_FILE_BYTES >> 20} MB, or cannot be opened", "Split it."
        elif decode(edit.after) is None:
            why, fix = "is not text in a known encoding", "Save it as UTF-8."
        else:
            why, fix = "is beyond the parser's limits", "Split it."
        evidence = f"this code {why}, so it was not checked"
        self.note(Finding(EXISTENCE, Status.UNKNOWN, evidence, fix, edit.path, 1))

    def _passes(self) -> Iterator[tuple[str, str]]:
        evidence = f"project names found: {self._tally.names}; files of code read: {self._files}"
        # A folder named `vendor` or `docs` may hold the team's own code.
        if left_out := self._left_out:
            evidence += f"; left out as not the product's: {len(left_out)}, such as {left_out[0]}"
        yield EXISTENCE, evidence
        yield CONSISTENCY, f"calls that fit their signatures: {self._tally.calls}"
        yield NEGATIVE, f"intents that rule something out: {len(self._bans) + self._settings.count}"

    def _judge(
        self,
        reader: Reader,
        problems: Iterable[Problem],
        added: Collection[int],
        old: Callable[[], Reader | None],
    ) -> None:
        @cache
        def earlier(name: str) -> set[object]:
            before = old()
            lines = before.lines_naming({name, name.rpartition(".")[2]}) if before else ()
            return {each.key for each in find_problems(before, lines, Tally())} if before else set()

        for problem in problems:
            is_new_code = any(line in added for line in problem.lines)
            was_there = problem.key in earlier(problem.written)
            if was_there and not is_new_code:
                continue
            self._problems += 1
            if self._problems > MAX_PROBLEMS:
                return
            if (doubt := problem.doubt(not is_new_code)) is not None:
                doubt = "the file did the same before this change" if was_there else doubt
                self.note(_finding(reader.path, problem, is_new_code, doubt))

    def _at_most(self, paths: list[str], limit: int, kind: str, what: str) -> list[str]:
        if len(paths) > limit:
            evidence = f"only {limit:,} of {len(paths):,} {what} were read"
            self._found.append(Finding(kind, Status.UNKNOWN, evidence, "Split the change."))
        return paths[:limit]


def _finding(path: str, problem: Problem, is_new_code: bool, doubt: str) -> Finding:
    evidence = (
        problem.evidence if is_new_code else f"left behind by this change: {problem.evidence}"
    )
    return Finding(
        problem.kind if is_new_code else CONSISTENCY,
        Status.UNKNOWN if doubt else Status.FAIL,
        f"{evidence}; but {doubt}" if doubt else evidence,
        problem.fix(),
        path,
        problem.lines[0],
    )


def _unparsed_line(reader: Reader, lines: Collection[int]) -> int | None:
    for node in reader.nodes_on(lines) if reader.root.has_error else ():
        if node.is_error or any(part.is_missing for part in node.children):
            return node.start_point[0] + 1
    return None
