"""Finds the locals and fields that Python's statements assign, and their types, in flat source."""

import re
from collections.abc import Iterator
from functools import lru_cache
from keyword import iskeyword

from anchors.languages.python.flat import flattened
from anchors.languages.shared.outline import Outline, dotted_name

_ASSIGNMENT = re.compile(
    rb"""[\n;:] [ \t]*+
    (?!(?:assert|return|if|elif|else|for|while|try|except|finally|with|case|lambda|def)\b)
    (?: (?P<targets> (?: (?!lambda\b) [NAME.,*\[\]\t ]++ (?<!\*) =(?!=) [ \t]*+ )++ )
      | (?P<annotated> [NAME.\[\]]++ ) [ ]*+ : [ ]*+ (?P<annotation> [^\n;=]++ ) (?:=[ ]*+)? )
    # A value that is just a name, or just a call of one.
    (?: (?:await[ ]++)? (?P<value> (?:super\[\])? [NAME.]++ ) [ ]*+ (?P<brackets> \[++\] )?
        [ \t]*+ (?![^\n;]) )?
    """.replace(b"NAME", rb"\w\x80-\xff"),
    re.VERBOSE,
)
_LISTED = re.compile(rb"[^,*\s][^,]*")
_BRACKETS = re.compile(rb"\[+\]\s*")
_OPTIONAL_TYPE = re.compile(r"""["']?(?:Optional\[)?([\w.]+)(?:\[.*)?\]?(?: ?\| ?None)?["']?""")
_ROUND = ord("(")
_MAX_UNPACKING_DEPTH = 8


def annotated_type(annotation: str) -> str:
    match = _OPTIONAL_TYPE.fullmatch(annotation)
    return match[1] if match and match[1] != "None" else ""


def add_assignments(outline: Outline, source: bytes, flat: bytes) -> None:
    # So that the first statement starts as all others do.
    source, flat = b"\n" + source, b"\n" + flat
    for statement in _ASSIGNMENT.finditer(flat):
        targets, annotated, annotation, value, brackets = statement.groups()
        start = statement.start("annotated" if annotated else "targets")
        scope, kind = outline.scope_at(start - 1), ""
        if annotated:
            at = statement.start("annotation")
            kind = annotated_type(_text(source[at : at + len(annotation.rstrip())]))
        elif brackets and source[statement.start("brackets")] == _ROUND:
            kind = _called(value)
        if name := _only_name(annotated or targets):
            outline.add_local(scope, name, kind)
            continue
        *earlier, last = (annotated,) if annotated else targets.split(b"=")[:-1]
        for target in earlier:
            _assign(outline, scope, target, source[start : start + len(target)], "", "")
            start += len(target) + 1
        copied = _text(value) if value and not brackets else ""
        _assign(outline, scope, last, source[start : start + len(last)], kind, copied)


@lru_cache(maxsize=4096)
def _only_name(targets: bytes) -> str:
    name = _text(targets).rstrip("= ")
    return name if name.isidentifier() else ""


@lru_cache(maxsize=4096)
def _called(written: bytes) -> str:
    name = dotted_name(_text(written).replace("super[]", "super"))
    return "" if iskeyword(name) else name


def _assign(
    outline: Outline, scope: str, flat: bytes, written: bytes, kind: str, copied: str
) -> None:
    target = _text(flat).strip()
    if target.isidentifier():
        outline.add_local(scope, target, kind)
    elif target.startswith("self."):
        field = target.removeprefix("self.")
        if field.isidentifier() and (owner := outline.class_of(scope)):
            outline.add_type(f"{owner}.{field}", kind or outline.local_type(scope, copied))
    else:
        for name in _unpacked(flat, written):
            outline.add_local(scope, name, "")


def _unpacked(flat: bytes, written: bytes, depth: int = 0) -> Iterator[str]:
    """`a`, `b` and `c` of `a, (b, *c), d[0]`."""
    for part in _LISTED.finditer(flat):
        if (name := _text(part[0]).rstrip()).isidentifier():
            yield name
        elif depth < _MAX_UNPACKING_DEPTH and _BRACKETS.fullmatch(part[0]):
            inside = written[part.start() + 1 : part.start() + len(name) - 1]
            yield from _unpacked(flattened(inside), inside, depth + 1)


def _text(written: bytes) -> str:
    return written.decode("utf-8", "replace")
