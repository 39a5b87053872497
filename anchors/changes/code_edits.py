"""The syntax diff: which symbols came, went or changed, and how."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from anchors.changes.bodies import Body, IfCondition, ParsedSide
from anchors.changes.change import FileChange
from anchors.changes.edits import EditKind, SummaryEdit
from anchors.languages.facts import Symbol
from anchors.languages.registry import dialect_of
from intents.errors import AnchorsError

MAX_CONDITION_LENGTH = 70
# The share of its tokens that a symbol keeps under a new name.
_RENAME_LIKENESS = 0.85
_MIN_TOKENS_TO_RENAME = 5
_MAX_RENAME_PAIRS = 10_000
_VALUES = ("constant", "variable", "property")


class _Lone(NamedTuple):
    """A symbol that only one side has."""

    path: str
    symbol: Symbol
    body: Body


def code_edits(files: Sequence[FileChange]) -> list[SummaryEdit]:
    """Over all files at once, so that a move is not a removal and an addition."""
    edits: list[SummaryEdit] = []
    gone: list[_Lone] = []
    came: list[_Lone] = []
    for file in files:
        dialect = dialect_of(file.path)
        if not dialect or file.old_text == file.new_text:
            continue
        try:
            old, new = ParsedSide(dialect, file.old_text), ParsedSide(dialect, file.new_text)
        except AnchorsError:
            continue
        scopes = [s for s in [*(new.lines | old.lines)] if old.lines[s] != new.lines[s]]
        before, after = old.bodies(set(scopes)), new.bodies(set(scopes))
        for scope in scopes:
            if scope in old.symbols and scope not in new.symbols:
                gone.append(_Lone(file.path, old.symbols[scope], before[scope]))
            elif scope in new.symbols and scope not in old.symbols:
                came.append(_Lone(file.path, new.symbols[scope], after[scope]))
            elif file.before and file.after:
                edits += _body_edits(file.path, scope, before[scope], after[scope])
    lone = list(_lone_edits(_outermost(gone), _outermost(came)))
    renames = {(_own(edit.other), _own(edit.name)) for edit in lone if edit.kind is EditKind.RENAME}
    return lone + [edit for edit in edits if (_own(edit.name), _own(edit.other)) not in renames]


def _own(name: str) -> str:
    return name.rpartition(".")[2]


def _outermost(symbols: list[_Lone]) -> list[_Lone]:
    names = {(each.path, each.symbol.name) for each in symbols}
    return [e for e in symbols if (e.path, e.symbol.name.rpartition(".")[0]) not in names]


def _lone_edits(gone: list[_Lone], came: list[_Lone]) -> Iterator[SummaryEdit]:
    unmatched = {(each.path, each.symbol.name): each for each in came}
    homes = {each.symbol.name: each.path for each in came}
    # Every pair is compared, so a wholesale rewrite is told as removals and additions.
    may_rename = len(gone) * len(came) <= _MAX_RENAME_PAIRS
    for old in gone:
        name, emphasis = old.symbol.name, _emphasis(old)
        if moved := unmatched.pop((homes.get(name, ""), name), None):
            yield SummaryEdit(EditKind.MOVE, name, old.path, other=moved.path, emphasis=emphasis)
        elif may_rename and (new := _renamed(old, unmatched.values())):
            del unmatched[new.path, new.symbol.name]
            yield SummaryEdit(EditKind.RENAME, name, new.path, other=new.symbol.name)
        else:
            yield SummaryEdit(
                EditKind.REMOVE, _own(name), old.path, name.rpartition(".")[0], "", emphasis
            )
    for new in unmatched.values():
        owner, _, name = new.symbol.name.rpartition(".")
        yield SummaryEdit(EditKind.ADD, name, new.path, owner, emphasis=_emphasis(new))


def _emphasis(lone: _Lone) -> float:
    symbol = lone.symbol
    size = 1 + math.log1p(symbol.end_line - symbol.line) / 100
    return size * (1 if symbol.exported else 0.65) * (0.75 if symbol.kind in _VALUES else 1)


def _renamed(old: _Lone, candidates: Iterable[_Lone]) -> _Lone | None:
    def tokens(lone: _Lone) -> Counter[str]:
        return Counter(token for token in lone.body.code if token != _own(lone.symbol.name))

    own = tokens(old)
    alike = [
        new for new in candidates if (new.path, new.symbol.kind) == (old.path, old.symbol.kind)
    ]
    if own.total() < _MIN_TOKENS_TO_RENAME or not alike:
        return None

    def likeness(new: _Lone) -> float:
        other = tokens(new)
        return (own & other).total() / (own | other).total()

    best = max(alike, key=likeness)
    return best if likeness(best) >= _RENAME_LIKENESS else None


def _body_edits(path: str, scope: str, old: Body, new: Body) -> list[SummaryEdit]:
    if old.code == new.code:
        if old.types != new.types:
            kind = EditKind.RETYPE
        elif old.imports != new.imports:
            kind = EditKind.IMPORT
        else:
            kind = EditKind.FORMAT if old.comments == new.comments else EditKind.DOCUMENT
        return [SummaryEdit(kind, scope or path, path)]
    found = [*_member_changes(old, new), *_condition_changes(old, new)]
    found += [(EditKind.CATCH, name, "") for name in _only_in(new.caught, old.caught)]
    found = found or list(_name_changes(old, new))
    changed = (Counter(old.code) - Counter(new.code)) + (Counter(new.code) - Counter(old.code))
    emphasis = 1 + math.log1p(changed.total()) / 50
    edits = [SummaryEdit(kind, name, path, scope, other, emphasis) for kind, name, other in found]
    return edits or [SummaryEdit(EditKind.UPDATE, scope or path, path, emphasis=emphasis)]


_Change = tuple[EditKind, str, str]


def _only_in(these: Iterable[str] | None, those: Iterable[str] | None) -> list[str]:
    known = {*(those or ()), "_"}
    return [name for name in dict.fromkeys(these or ()) if name not in known]


def _member_changes(old: Body, new: Body) -> Iterator[_Change]:
    for before, after, adding, removing in (
        (old.parameters, new.parameters, EditKind.ADD_PARAMETER, EditKind.REMOVE_PARAMETER),
        (old.fields, new.fields, EditKind.ADD_FIELD, EditKind.REMOVE_FIELD),
    ):
        added, removed = _only_in(after, before), _only_in(before, after)
        if len(added) == len(removed) == 1:
            yield EditKind.REPLACE, added[0], removed[0]
        else:
            yield from ((adding, name, "") for name in added)
            yield from ((removing, name, "") for name in removed)


def _condition_changes(old: Body, new: Body) -> Iterator[_Change]:
    added, removed = _new_conditions(new, old), _new_conditions(old, new)
    if len(added) == len(removed) == 1:
        yield EditKind.RECHECK, added[0][0], removed[0][0]
        return
    for shown, condition in added:
        if shown == condition.shown and condition.raises:
            yield EditKind.RAISE, shown, condition.raises
        else:
            is_guard = shown == condition.shown and condition.returns
            yield EditKind.RETURN if is_guard else EditKind.CHECK, shown, ""
    if not added:
        yield from ((EditKind.UNCHECK, shown, "") for shown, _ in removed)


def _new_conditions(body: Body, other: Body) -> list[tuple[str, IfCondition]]:
    """A condition that is new as a whole, or else the operands that are."""
    known = {_bare(operand) for each in other.conditions for operand in each.operands}
    wholes = {_bare(each.shown) for each in other.conditions}
    own = {_bare(each.shown) for each in body.conditions}
    found = {}
    for condition in body.conditions:
        fresh = [operand for operand in condition.operands if _bare(operand) not in known]
        rewired = _bare(condition.shown) not in wholes and not fresh and not wholes <= own
        is_whole = len(fresh) == len(condition.operands) or (
            rewired and len(condition.operands) > 1
        )
        fits = len(condition.shown) <= MAX_CONDITION_LENGTH
        for shown in [condition.shown] if is_whole and fits else fresh:
            if len(shown) <= MAX_CONDITION_LENGTH:
                found[shown] = condition
    return list(found.items())


def _bare(condition: str) -> str:
    return condition.replace(" ", "").replace("'", '"').replace(",)", ")")


def _name_changes(old: Body, new: Body) -> Iterator[_Change]:
    added, removed = _only_in(new.calls, old.calls), _only_in(old.calls, new.calls)
    if not added and not removed:
        added, removed = _only_in(new.names, old.names), _only_in(old.names, new.names)
    if len(added) == len(removed) == 1:
        yield EditKind.REPLACE, added[0], removed[0]
    elif added:
        yield from ((EditKind.USE, name, "") for name in added)
    else:
        yield from ((EditKind.DISUSE, name, "") for name in removed)
