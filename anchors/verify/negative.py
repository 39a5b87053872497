"""Finds new imports, dependencies and calls that bring in what an intent rules out."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from anchors.config.formats import is_manifest, read_config
from anchors.languages.registry import is_code
from anchors.languages.shared.reader import ProjectView, Reader
from anchors.languages.shared.values import Outside
from anchors.languages.syntax import line
from anchors.verify.bans import Ban, last_name
from anchors.verify.edit import Edit
from anchors.verify.report import NEGATIVE, Finding, Status
from anchors.verify.wording import against, how_to_drop
from intents.model import Action, Intent, Source


class _Use(NamedTuple):
    # imports, calls or depends on.
    verb: str
    name: str
    # The library that it comes from, if it does.
    package: str
    line: int


def check_bans(
    edit: Edit, before: ProjectView, bans: Sequence[Ban], removed: Collection[str]
) -> Iterator[Finding]:
    """`removed` has the rows that the change takes out of any file."""
    if not bans:
        return
    new = list(_uses(edit.new, edit.added)) if edit.new else []
    declared = list(_dependencies(edit)) if is_manifest(edit.path) else []
    rows = edit.new_text.split("\n")
    for ban in bans:
        uses = [use for use in new if _is_covered(ban, use)]
        gained = _gained(edit, ban, uses) if uses and edit.old else uses
        has_moved = bool(gained) and all(rows[use.line - 1].strip() in removed for use in gained)
        gained += [use for use in declared if _is_covered(ban, use)]
        for use in {use.line: use for use in gained[::-1]}.values():
            doubt = ban.doubt(f"{edit.path} {rows[use.line - 1]}")
            if has_moved:
                doubt = "it may only have moved from another file"
            elif _was_a_tidy_up(ban.intent, edit, before, use):
                doubt = "that commit may only have taken out one use"
            elif edit.new and edit.new.expects_absence(use.line):
                doubt = "the test expects it to be gone"
            yield Finding(
                NEGATIVE,
                Status.UNKNOWN if doubt else Status.FAIL,
                against(f"new code {use.verb} `{use.name}`", ban.intent, doubt),
                _fix(ban.intent, use),
                edit.path,
                use.line,
                opposes=ban.intent,
            )


def _was_a_tidy_up(intent: Intent, edit: Edit, before: ProjectView, use: _Use) -> bool:
    """A commit that removes a library from one file, while others keep it, rules nothing out."""
    is_removal = intent.source is Source.COMMIT and intent.decision.action is Action.REMOVE
    if not (is_removal and use.package and edit.new) or any(map(is_manifest, intent.files)):
        return False
    if "import" in intent.decision.subjects:
        return True
    after, word = edit.new.project, last_name(use.package)
    keeping = set(after.files.with_word(word)).intersection(before.files.with_word(word))
    return any(map(is_code, keeping - {edit.path, *intent.files}))


def _fix(intent: Intent, use: _Use) -> str:
    decision = intent.decision
    instead = " ".join(decision.subjects) if decision.leaves and not decision.forbids else ""
    advice = f"Use {instead} in place of `{use.name}`." if instead else f"Do without `{use.name}`."
    return advice + how_to_drop(intent)


def _is_covered(ban: Ban, use: _Use) -> bool:
    if use.package and ban.covers_package(use.package):
        return True
    return ban.covers_name(last_name(use.name)) and (
        len(ban.words) > 1 or use.verb != "calls" or "." not in use.name
    )


def _gained(edit: Edit, ban: Ban, uses: list[_Use]) -> list[_Use]:
    """An edit to a line that already had the use brings nothing in."""

    def counted(reader: Reader | None) -> Counter[tuple[str, str]]:
        if reader is None:
            return Counter()
        lines = reader.lines_naming({last_name(use.name) for use in uses})
        return Counter(use[:2] for use in _uses(reader, lines) if _is_covered(ban, use))

    more = counted(edit.new) - counted(edit.old)
    return [use for use in uses if use[:2] in more]


def _uses(reader: Reader, lines: Collection[int]) -> Iterator[_Use]:
    for node in reader.nodes_on(lines):
        for module in reader.imported(node) if line(node) in lines else ():
            is_library = isinstance(reader.module_named(module), Outside)
            yield _Use("imports", module, module * is_library, line(node))
        callee = reader.call(node)[0] if node.type in reader.calls else None
        if callee and (row := callee.end_point[0] + 1) in lines:
            name = reader.called_name(node)
            if re.fullmatch(r"[\w$.#?]+", name):
                value = reader.value(callee)
                yield _Use("calls", name, value.module if isinstance(value, Outside) else "", row)


def _dependencies(edit: Edit) -> Iterator[_Use]:
    before, after = (
        read_config(edit.path, content).entries if content else ()
        for content in (edit.before, edit.after)
    )
    old = {entry.package for entry in before}
    for entry in after:
        if entry.package and entry.package not in old:
            yield _Use("depends on", entry.package, entry.package, entry.line)
