"""What a model is shown of a change, and which of its answers may stand."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import islice

from anchors.changes.comparison import ComparedFile
from anchors.changes.grounding import DiffWords
from anchors.changes.masking import masked
from anchors.changes.summary import ChangeSummary
from anchors.languages.parse import parse_tree
from anchors.languages.registry import BY_DIALECT, dialect_of, is_code
from intents.errors import AnchorsError
from intents.history.extract.tables import english_verbs

MAX_DIFF_CHARACTERS = 1500
MAX_ANSWER_LENGTH = 160
_MAX_FILES = 5
_MAX_LINE_LENGTH = 120

_TASK = (
    "Write a one-line commit message for the change. Start with a verb. "
    "Keep the identifiers and conditions that changed, and name no others."
)
# A small model follows an example better than an instruction.
_EXAMPLE = (
    "Edits:\n- Return early when `!order.items.length` in `checkout`\n"
    "Diff:\ncart.ts\n function checkout(order) {\n+if (!order.items.length) return null",
    "Skip checkout when order.items is empty",
)


def has_code(file: ComparedFile) -> bool:
    return file.patch is not None and is_code(file.path)


def chat_messages(files: Sequence[ComparedFile], summary: ChangeSummary) -> list[dict[str, str]]:
    """Code goes without its literals and comments; other files give their names and keys only."""
    ranks = {edit.path: rank for rank, edit in reversed(list(enumerate(summary.edits)))}
    code = list(filter(has_code, files))
    code.sort(key=lambda file: ranks.get(file.path, len(summary.edits)))
    diff = "\n".join(line for file in code[:_MAX_FILES] for line in _masked_diff(file))
    edits = "".join(f"- {sentence}\n" for sentence in summary.details)
    return [
        {"role": "system", "content": _TASK},
        {"role": "user", "content": _EXAMPLE[0]},
        {"role": "assistant", "content": _EXAMPLE[1]},
        {"role": "user", "content": f"Edits:\n{edits}Diff:\n{diff[:MAX_DIFF_CHARACTERS]}"},
    ]


def _masked_diff(file: ComparedFile) -> Iterator[str]:
    dialect = dialect_of(file.path)

    def lines(code: str) -> list[str]:
        source = masked(
            parse_tree(dialect, code.encode()).root_node, BY_DIALECT[dialect].constructs()
        )
        return [line.strip()[:_MAX_LINE_LENGTH] for line in source.splitlines() if line.strip()]

    yield file.path
    try:
        changed = unified_diff(lines(file.old_text), lines(file.new_text), n=1, lineterm="")
    except AnchorsError:
        return
    yield from (line for line in islice(changed, 2, None) if not line.startswith("@@"))


def first_line(answer: str) -> str:
    """Without the reasoning, fence, bullet or quotes that models put around it."""
    lines = answer.rpartition("</think>")[2].splitlines()
    line = next((each for each in lines if each.strip() and not each.startswith("```")), "")
    line = line.strip().removeprefix("- ").rstrip(".")
    if line[:1] == line[-1:] and line[:1] in ('"', "`") and line.count(line[:1]) == 2:
        line = line[1:-1].rstrip(".")
    return line[:1].upper() + line[1:]


def objection(line: str, files: Sequence[ComparedFile], summary: ChangeSummary) -> str | None:
    """Why a model's line cannot be the summary. It never quotes the line."""
    if not line.isprintable() or len(line) > MAX_ANSWER_LENGTH or len(line.split()) < 2:
        return "it is not one short sentence"
    if line.split()[0].lower() not in english_verbs():
        return "it does not start with a verb"
    if DiffWords(files).strangers(line, summary.details):
        return "it names an identifier that is not in the diff"
    return None
