"""The names that do not exist and the calls that do not fit, on some lines of one file."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from tree_sitter import Node

from anchors.languages.facts import MAX_SIGNATURE_LENGTH, shortened
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import UNKNOWN, Missing, Outside
from anchors.languages.syntax import child, text
from anchors.verify.config_keys import missing_key
from anchors.verify.nearest import nearest
from anchors.verify.report import CONSISTENCY, EXISTENCE

# `send(/* ... */)` in an example.
_ELIDED = re.compile(r"(?:\.\.\.|…)\s*(?:\*/\s*)?[,)]")


@dataclass(frozen=True, slots=True)
class Problem:
    kind: str
    name: str
    # The lines that an edit would touch to make it.
    lines: range
    evidence: str
    # These two can take a search of the repository, so they wait until it is reported.
    fix: Callable[[], str]
    # Told whether the line is older than the change.
    doubt: Callable[[bool], str | None]
    # The same for the same problem in another version of the file.
    key: object
    # A word on its line, by which that version can be searched.
    written: str
    is_module: bool = False


@dataclass(slots=True)
class Tally:
    """How many uses were found to be right."""

    names: int = 0
    calls: int = 0


def find_problems(reader: Reader, lines: Collection[int], tally: Tally) -> Iterator[Problem]:
    for node in reader.nodes_on(lines):
        for read in reader.keys_read(node) if node.type in reader.key_reads else ():
            if key := missing_key(reader.project, reader.path, read):
                yield _absence(reader, node, key)
        problem = None
        if node.type in reader.names:
            problem = _missing_name(reader, node, tally)
        elif node.type in reader.calls:
            problem = _misfit(reader, node, tally)
        if problem and not reader.is_deliberate(node):
            yield problem


def _missing_name(reader: Reader, node: Node, tally: Tally) -> Problem | None:
    value = reader.value(node)
    if not isinstance(value, Missing):
        tally.names += value is not UNKNOWN and not isinstance(value, Outside)
        return None
    return _absence(reader, node, value)


def _absence(reader: Reader, node: Node, value: Missing) -> Problem:
    line = node.end_point[0] + 1
    return Problem(
        EXISTENCE,
        value.name,
        range(line, line + 1),
        f"`{value.name}` {value.complaint}",
        lambda: suggestion(value.name, value.known()),
        partial(reader.doubt_about, node, value),
        value.name,
        value.name,
        value.is_module,
    )


def suggestion(name: str, known: Collection[str]) -> str:
    best, *others = [f"`{each}`" for each in nearest(name, known)] or [""]
    if not best:
        return f"Define `{name}`, or import it."
    then = f" (then {', '.join(others)})" if others else ""
    return f"Use {best}, the nearest real name{then}, or define `{name}`."


def _misfit(reader: Reader, node: Node, tally: Tally) -> Problem | None:
    target, arguments = reader.call(node)
    try:
        callee = reader.value(target).callee()
    except RecursionError:
        # Classes that extend one another have no constructor to find.
        return None
    if target is None or callee is None or node.has_error:
        return None
    if reader.is_fragment and _ELIDED.search(text(child(node, "arguments"))):
        return None
    misfits = [signature.misfit(arguments) for signature in callee.signatures]
    if not all(misfits):
        tally.calls += 1
        return None
    may_fit = any(signature.may_fit(arguments) for signature in callee.signatures)

    def doubt(is_older: bool) -> str | None:
        if not may_fit:
            return callee.doubt or reader.doubt_about_call(target)
        # Where calls may leave arguments out, only a newly added one is news.
        return "the function may do without it" if is_older else None

    written = shortened(
        " or ".join(f"`{each.written}`" for each in callee.signatures), 2 * MAX_SIGNATURE_LENGTH
    )
    return Problem(
        CONSISTENCY,
        callee.name,
        _own_lines(target, node),
        f"the call of `{callee.name}` {misfits[0]}",
        lambda: f"Call it as {written}, as defined at {callee.path}:{callee.line}.",
        doubt,
        (callee.name, len(arguments.positional), arguments.keywords),
        (re.findall(r"[\w$]+", text(target)) or [callee.name])[-1],
    )


def _own_lines(target: Node, call: Node) -> range:
    last = child(call, "arguments") or call
    return range(target.end_point[0] + 1, last.end_point[0] + 2)
