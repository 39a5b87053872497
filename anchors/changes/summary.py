"""Words a change as one line and a few details, from its syntax diff."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from anchors.changes.code_edits import code_edits
from anchors.changes.comparison import ComparedFile
from anchors.changes.config_edits import with_config_edits
from anchors.changes.edits import EditKind, SummaryEdit
from anchors.changes.files import FileStatus
from anchors.changes.grounding import DiffWords
from anchors.languages.registry import LANGUAGES, language_for
from anchors.markup import code_span
from anchors.roles.rules import is_test
from intents.history.extract.diffs import kind_of_file
from intents.model import Action

MAX_DETAILS = 10
# A second sentence joins the headline only if both fit in this.
MAX_HEADLINE_LENGTH = 72
_MAX_NAMES_LENGTH = 60
_MAX_NAMES = 3
_MAX_PLACES = 2

# Tests and docs mostly follow the change that matters.
_SIDE_WEIGHTS: dict[Action | None, float] = {Action.TEST: 0.15, Action.DOCS: 0.2, Action.CI: 0.5}
_OPTIONAL = re.compile(r"\[(.*?)\]")
_NAMELESS_FILES = frozenset({"main", "mod"}).union(*(each.folder_stems for each in LANGUAGES))
_SYMBOL_NAMED = (
    EditKind.UPDATE,
    EditKind.RETYPE,
    EditKind.DOCUMENT,
    EditKind.FORMAT,
    EditKind.IMPORT,
)
_CONDITIONS = (EditKind.RAISE, EditKind.RETURN, EditKind.CHECK, EditKind.RECHECK, EditKind.UNCHECK)


@dataclass(frozen=True, slots=True)
class ChangeSummary:
    headline: str
    # Every sentence, the most telling first.
    details: tuple[str, ...]
    # How many more sentences there were.
    omitted: int
    # The product's edits, the most telling first.
    edits: tuple[SummaryEdit, ...]

    def markdown(self) -> str:
        rest = [each for each in self.details if each[1:] not in self.headline]
        rest += [f"And {self.omitted} more"] * bool(self.omitted)
        return "\n".join([self.headline, "", *(f"- {each}" for each in rest)]).rstrip()


def summarize(files: Sequence[ComparedFile]) -> ChangeSummary:
    words = DiffWords(files)
    edits = [shown for edit in _edits(files) if (shown := _as_shown(edit, words))]
    covered = {edit.path for edit in edits} | {e.other for e in edits if e.kind is EditKind.MOVE}
    edits += [
        _file_edit(file)
        for file in files
        if file.path not in covered or file.status is FileStatus.RENAMED
    ]
    groups = sorted(_grouped(edits), key=_weight, reverse=True)
    sentences = list(dict.fromkeys(map(_sentence, groups)))
    headline = sentences[0] if sentences else ""
    if len(sentences) > 1 and _weight(groups[1]) > _weight(groups[0]) / 2:
        both = f"{headline}; {sentences[1][0].lower()}{sentences[1][1:]}"
        headline = both if len(both.replace("`", "")) <= MAX_HEADLINE_LENGTH else headline
    return ChangeSummary(
        headline,
        tuple(sentences[:MAX_DETAILS]),
        max(len(sentences) - MAX_DETAILS, 0),
        tuple(edit for group in groups for edit in group if _side(edit.path) is None),
    )


def _side(path: str) -> Action | None:
    return Action.TEST if is_test(path) else kind_of_file(path)


def _edits(files: Sequence[ComparedFile]) -> Iterator[SummaryEdit]:
    by_path = defaultdict(list)
    for edit in code_edits([file for file in files if _side(file.path) is not Action.TEST]):
        by_path[edit.path].append(edit)
    for file in files:
        if _side(file.path) is not Action.TEST:
            yield from with_config_edits(file, by_path[file.path])
        elif file.status is FileStatus.MODIFIED:
            yield from _test_edits(file)


def _test_edits(file: ComparedFile) -> Iterator[SummaryEdit]:
    lines = [line for hunk in file.patch.hunks for line in hunk] if file.patch else []
    language = language_for(file.path)
    signs = [
        line[0] for line in lines if language and re.match(language.test_opening, line[1:].lstrip())
    ]
    kind = EditKind.ADD_TESTS if signs.count("+") > signs.count("-") else EditKind.UPDATE_TESTS
    yield SummaryEdit(kind, file.path, file.path)


def _file_edit(file: ComparedFile) -> SummaryEdit:
    if file.old_path:
        same_name = posixpath.basename(file.old_path) == posixpath.basename(file.path)
        kind = EditKind.MOVE if same_name else EditKind.RENAME
        other = f"{posixpath.dirname(file.path)}/" if same_name else _file_name(file.path)
        return SummaryEdit(kind, _file_name(file.old_path), file.path, other=other, emphasis=0.7)
    kinds = {FileStatus.ADDED: EditKind.ADD_FILE, FileStatus.DELETED: EditKind.REMOVE_FILE}
    kind = kinds.get(file.status, EditKind.UPDATE_FILE)
    if kind is EditKind.ADD_FILE and _side(file.path) is Action.TEST:
        kind = EditKind.ADD_TESTS
    # Lock files and the like follow the others.
    emphasis = 1 + math.log1p(file.patch.size) / 20 if file.patch else 0.1
    return SummaryEdit(kind, _file_name(file.path), file.path, emphasis=emphasis)


def _file_name(path: str) -> str:
    *folders, name = path.split("/")
    return "/".join([*folders[-1:], name]) if name.partition(".")[0] in _NAMELESS_FILES else name


def _as_shown(edit: SummaryEdit, words: DiffWords) -> SummaryEdit | None:
    """A symbol that the diff does not name gives way to its class, and that to its file."""

    def place_of(name: str) -> str:
        owner = name.rpartition(".")[0]
        return words.shown_end(name) or words.shown_end(owner) or _file_name(edit.path)

    if edit.name == edit.path:
        return edit._replace(name=_file_name(edit.path))
    if edit.kind in _SYMBOL_NAMED:
        edit = edit._replace(name=place_of(edit.name))
    elif edit.kind not in _CONDITIONS:
        edit = edit._replace(name=words.shown_end(edit.name))
    if not edit.name or not words.has(f"{edit.name} {edit.other}"):
        return None
    return edit._replace(place=place_of(edit.place))


def _grouped(edits: Sequence[SummaryEdit]) -> list[list[SummaryEdit]]:
    """One edit in many places is one sentence, as are many edits of a kind in one place."""
    by_name = defaultdict(list)
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: -edit.emphasis):
        by_name[edit.kind, edit.name, edit.other, _side(edit.path)].append(edit)
    groups = defaultdict(list)
    for (kind, name, other, side), same in by_name.items():
        places = tuple(sorted({edit.place for edit in same})) if "{place}" in kind.wording else ()
        alone = name if kind in (EditKind.RENAME, EditKind.REPLACE, EditKind.RECHECK) else ""
        groups[kind, other, side, places, alone].extend(same)
    return list(groups.values())


def _weight(group: Sequence[SummaryEdit]) -> float:
    first = group[0]
    side = _SIDE_WEIGHTS.get(_side(first.path), 1.0)
    return first.kind.weight * first.emphasis * side * (1 + math.log(len(group)) / 8)


def _sentence(group: Sequence[SummaryEdit]) -> str:
    first = group[0]
    names = list(dict.fromkeys(edit.name for edit in group))
    places = [place for place in dict.fromkeys(e.place for e in group) if place not in ("", *names)]
    joiner = "or" if first.kind in (EditKind.RAISE, EditKind.RETURN) else "and"
    return _OPTIONAL.sub(r"\1" if places else "", first.kind.wording).format(
        names=_listed(names, _MAX_NAMES, joiner),
        place=_listed(places, _MAX_PLACES, "and"),
        other=code_span(first.other),
        s="s" * (len(names) > 1),
    )


def _listed(names: Sequence[str], most: int, joiner: str) -> str:
    shown = list(names[:most])
    while len(shown) > 1 and sum(map(len, shown)) > _MAX_NAMES_LENGTH:
        shown.pop()
    items = [*map(code_span, shown), *(["others"] if len(shown) < len(names) else [])]
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
