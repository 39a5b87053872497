"""Whether a new request handler reports errors the way that its siblings do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.shared.fragments import is_placed
from anchors.languages.shared.handlers import THROWS, HandlerSyntax
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import Function
from anchors.languages.syntax import child, descendants, field, line, text
from anchors.paths import folder_of
from anchors.roles.rules import is_test
from anchors.verify.edit import Edit
from anchors.verify.project import Project
from anchors.verify.report import CONSISTENCY, Finding, Status

# With fewer siblings in agreement, a difference is only worth a look.
SIBLINGS_FOR_A_RULE = 3
_MAX_SIBLING_FILES = 40
_HANDLER_NAME = re.compile(r"handle[A-Z_].*|.*(?:[a-z]H|_h)andler")
_ABOUT_ERRORS = re.compile(r"(?i)err|fail|\bexc|[45]\d\d")
_ERROR_VALUE = re.compile(
    r"""return\s*\(?\s*(?:[\w.]+\()?\{[^}]*(?:\berror["']?\s*:|\b(?:ok|success)["']?\s*:\s*[fF]alse)"""
)
_THROWS_PLAIN = "raising a built-in error"
_HELPER, _RESPONSE = "calling a helper", "writing the error response in place"


class _Report(NamedTuple):
    style: str
    path: str
    line: int
    # The error class or the function that it goes through.
    through: str


def check_error_styles(edit: Edit, before: Project) -> Iterator[Finding]:
    reader = edit.new
    if (
        reader is None
        or not (syntax := reader.handlers)
        or not is_placed(reader)
        or is_test(edit.path)
    ):
        return
    for node in reader.nodes_on(edit.added):
        is_new = (
            line(node) in edit.added and _is_handler(syntax, node) and not _was_there(edit, node)
        )
        own = list(_reports(reader, syntax, node)) if is_new else []
        siblings = _siblings(edit, before) if own else []
        if len(siblings) < 2:
            continue
        used = {report.style for reports in siblings for report in reports}
        shared = [
            r for r in siblings[0] if all(any(o.style == r.style for o in s) for s in siblings)
        ]
        if shared and used.isdisjoint(report.style for report in own):
            usual = shared[0]
            # A helper may well end up doing what the siblings do.
            is_rule = len(siblings) >= SIBLINGS_FOR_A_RULE and all(r.style != _HELPER for r in own)
            yield Finding(
                CONSISTENCY,
                Status.FAIL if is_rule else Status.UNKNOWN,
                f"this handler reports errors by {own[0].style};"
                f" its {len(siblings)} siblings do so by {usual.style}",
                f"Report the error as {usual.path}:{usual.line} does"
                + (f", with `{usual.through}`." if usual.through else "."),
                edit.path,
                own[0].line,
            )


def _is_handler(syntax: HandlerSyntax, node: Node) -> bool:
    if node.type not in syntax.functions:
        return False
    whole = node.parent if node.parent and node.parent.type in syntax.wrappers else node
    head = (whole.text or b"")[: (child(node, "parameters") or node).start_byte - whole.start_byte]
    is_routed = re.search(syntax.route.encode(), head)
    parameters = field(node, "parameters")
    # An error handler is where the others' errors end up.
    is_last_resort = _ABOUT_ERRORS.search(f"{_name(node)} {parameters}")
    is_shaped = re.search(syntax.parameters, parameters) and not re.search(
        r"\b(?:status|code)\b", parameters
    )
    return (
        bool(is_routed or is_shaped or _HANDLER_NAME.fullmatch(_name(node))) and not is_last_resort
    )


def _name(function: Node) -> str:
    return field(function, "name") or field(function.parent, "name")


def _was_there(edit: Edit, function: Node) -> bool:
    """A handler whose first line was edited is not new."""
    lines = range(line(function), function.end_point[0] + 2)
    return sum(each in edit.added for each in lines) * 2 <= len(lines)


def _siblings(edit: Edit, before: Project) -> list[list[_Report]]:
    """How each older handler reports errors: in the file, or else in its folder."""
    found = _handlers(edit.old)
    if len(found) < SIBLINGS_FOR_A_RULE:
        beside = before.files.folders.get(folder_of(edit.path), [])
        paths = [
            p
            for p in beside
            if p != edit.path and before.same_language(p, edit.path) and not is_test(p)
        ]
        before.files.preload(paths[:_MAX_SIBLING_FILES])
        found += [
            each for path in paths[:_MAX_SIBLING_FILES] for each in _handlers(before.reader(path))
        ]
    return found


def _handlers(reader: Reader | None) -> list[list[_Report]]:
    if reader is None or not (syntax := reader.handlers):
        return []
    handlers = (node for node in descendants(reader.root) if _is_handler(syntax, node))
    return reader.once(
        "handlers",
        lambda: [r for each in handlers if (r := list(_reports(reader, syntax, each)))],
    ).copy()


def _reports(reader: Reader, syntax: HandlerSyntax, handler: Node) -> Iterator[_Report]:
    for node in descendants(handler, syntax.statements):
        if node.type in syntax.statements and (style := _style(reader, syntax, node)):
            yield _Report(style[0], reader.path, line(node), style[1])


def _style(reader: Reader, syntax: HandlerSyntax, statement: Node) -> tuple[str, str] | None:
    call = next((node for node in descendants(statement) if node.type in reader.calls), None)
    name, written = reader.called_name(call) if call else "", text(statement)
    if statement.type in syntax.raises:
        style = _THROWS_PLAIN if re.fullmatch(syntax.built_in_error, name) else THROWS
        # Raising again what was caught says nothing about style.
        return (style, name) if call else None
    if name in syntax.reporters and field(call, "arguments") != "()":
        return syntax.reporters[name], name
    if re.search(rf"{syntax.closure}|^\w*log|^console", written):
        return None
    is_helper = call is not None and isinstance(reader.value(reader.call(call)[0]), Function)
    without_strings = re.sub(r""""[^"\n]*"|'[^'\n]*'""", "", written)
    has_status = re.search(rf"\b[45]\d\d\b|{syntax.error_status}", without_strings)
    if is_helper and (re.search("(?i)err|fail", name) or has_status):
        return _HELPER, name
    if _ERROR_VALUE.match(written) or (
        has_status and re.search(r"(?i)return|status|error|writeHead|json", written)
    ):
        return _RESPONSE, ""
    return None
