"""Whether a new request handler reports errors the way that its siblings do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.ecmascript.reading.scopes import FUNCTIONS
from anchors.languages.shared.fragments import is_placed, same_family
from anchors.languages.shared.reader import Reader, child, descendants
from anchors.languages.shared.values import Function
from anchors.languages.syntax import field, line, text
from anchors.paths import folder_of
from anchors.roles.rules import is_test
from anchors.verify.change import Edit
from anchors.verify.project import Project
from anchors.verify.report import CONSISTENCY, Finding, Status

# With fewer siblings in agreement, a difference is only worth a look.
SIBLINGS_FOR_A_RULE = 3
_MAX_SIBLING_FILES = 40
_FUNCTIONS = FUNCTIONS | {"function_definition", "method_declaration", "func_literal"}
_HANDLER_PARAMETERS = re.compile(
    r"\(\s*(?:self,\s*)?_?(?:req|request)\b|http\.ResponseWriter|\b(?:gin|echo)\.Context|fiber\.Ctx"
)
_HANDLER_NAME = re.compile(r"handle[A-Z_].*|.*(?:[a-z]H|_h)andler")
_ABOUT_ERRORS = re.compile(r"(?i)err|fail|\bexc|[45]\d\d")
_ROUTE = re.compile(r"@\w+\.(?:route|get|post|put|patch|delete)\(")
_ERROR_STATUS = re.compile(
    r"\b[45]\d\d\b|HTTP_[45]\d\d|\bStatus(?:BadRe|Unauth|Forbid|NotFound|Conflict|Internal|Unproc|TooMany|ServiceUn|MethodNot)"
)
_ERROR_VALUE = re.compile(
    r"""return\s*\(?\s*(?:[\w.]+\()?\{[^}]*(?:\berror["']?\s*:|\b(?:ok|success)["']?\s*:\s*[fF]alse)"""
)
_BUILT_IN_ERROR = re.compile(r"(?:Type|Value|Runtime|Range|Key)?Error|Exception")
_THROWS, _THROWS_PLAIN = "raising an error of their own", "raising a built-in error"
_HELPER, _RESPONSE = "calling a helper", "writing the error response in place"


class _Report(NamedTuple):
    style: str
    path: str
    line: int
    # The error class or the function that it goes through.
    through: str


def check_error_styles(edit: Edit, before: Project) -> Iterator[Finding]:
    reader = edit.new
    if reader is None or not is_placed(reader) or is_test(edit.path):
        return
    for node in reader.nodes_on(edit.added):
        is_new = line(node) in edit.added and _is_handler(node) and not _was_there(edit, node)
        own = list(_reports(reader, node)) if is_new else []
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


def _is_handler(node: Node) -> bool:
    if node.type not in _FUNCTIONS:
        return False
    holder = node.parent
    is_routed = (
        holder
        and holder.type == "decorated_definition"
        and _ROUTE.search(text(holder)[: node.start_byte - holder.start_byte])
    )
    parameters = field(node, "parameters")
    # An error handler is where the others' errors end up.
    is_last_resort = _ABOUT_ERRORS.search(f"{_name(node)} {parameters}")
    is_shaped = _HANDLER_PARAMETERS.search(parameters) and not re.search(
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
            p for p in beside if p != edit.path and same_family(p, edit.path) and not is_test(p)
        ]
        before.files.preload(paths[:_MAX_SIBLING_FILES])
        found += [
            each for path in paths[:_MAX_SIBLING_FILES] for each in _handlers(before.reader(path))
        ]
    return found


def _handlers(reader: Reader | None) -> list[list[_Report]]:
    if reader is None:
        return []
    handlers = filter(_is_handler, descendants(reader.root))
    return reader.once(
        "handlers",
        lambda: [r for each in handlers if (r := list(_reports(reader, each)))],
    ).copy()


def _reports(reader: Reader, handler: Node) -> Iterator[_Report]:
    reporting = {"throw_statement", "raise_statement", "return_statement", "expression_statement"}
    for node in descendants(handler, reporting):
        if node.type in reporting and (style := _style(reader, node)):
            yield _Report(style[0], reader.path, line(node), style[1])


def _style(reader: Reader, statement: Node) -> tuple[str, str] | None:
    call = next((node for node in descendants(statement) if node.type in reader.calls), None)
    callee = child(call, "function") or child(call, "constructor")
    name, written = text(callee), text(statement)
    if statement.type in ("throw_statement", "raise_statement"):
        # Raising again what was caught says nothing about style.
        return (
            (_THROWS_PLAIN if _BUILT_IN_ERROR.fullmatch(name) else _THROWS, name) if call else None
        )
    if name in ("abort", "panic") or (name == "next" and field(call, "arguments") != "()"):
        return {"abort": _THROWS, "panic": "panicking", "next": "passing them to `next`"}[
            name
        ], name
    if "=>" in written or re.search(r"\bfunc(?:tion)?\b|^\w*log|^console", written):
        return None
    is_helper = isinstance(reader.value(callee), Function)
    without_strings = re.sub(r""""[^"\n]*"|'[^'\n]*'""", "", written)
    if is_helper and (re.search("(?i)err|fail", name) or _ERROR_STATUS.search(without_strings)):
        return _HELPER, name
    if _ERROR_VALUE.match(written) or (
        _ERROR_STATUS.search(without_strings)
        and re.search(r"(?i)return|status|error|writeHead|json", written)
    ):
        return _RESPONSE, ""
    return None
