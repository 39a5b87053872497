"""Finds the code in a model's reply, and the file that each block is meant for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from anchors.index.contents import language_of
from anchors.verify.snippets import Snippet
from bot.services.edits.tool_calls import ToolCall

_MARKDOWN = MarkdownIt().disable(["inline", "html_block"])
# Some templates open the thought in the prompt, so that the reply holds only its end.
_THOUGHT_END = re.compile(r"^</think>|</think>$", re.MULTILINE)
_PATH = r"(?P<path>(?:[\w@.\[\]()+$-]{1,100}/){0,30}[\w@.\[\]+$-]{1,100}\.\w{1,6})"
_LABEL = r"(?:(?:file|filename|filepath|path) ?: ?)?"
# ```ts:src/a.ts, ```python title="a.py" or ```src/a.ts
_IN_INFO = re.compile(rf"(?:^|[\s:=\"']){_PATH}(?:$|[\s\"'])")
# A first line such as `// src/a.ts` or `# File: a.py`
_IN_COMMENT = re.compile(rf"(?://|#|/\*) ?{_LABEL}{_PATH}(?: ?\*/)?", re.IGNORECASE)
# A line of its own before the block. A path inside a sentence may be any file that it speaks of.
_IN_HEADING = re.compile(rf"{_LABEL}{_PATH}:?", re.IGNORECASE)
_EMPHASIS = str.maketrans("", "", "*`")
_MAX_LABEL_LENGTH = 400


@dataclass(frozen=True, repr=False)
class Answer:
    """One choice of a completion."""

    text: str
    calls: tuple[ToolCall, ...] = ()

    @property
    def length(self) -> int:
        return len(self.text) + sum(len(call.arguments) for call in self.calls)


def snippets_in(text: str) -> Iterator[Snippet]:
    """The fenced blocks, but for those in a reasoning model's thoughts."""
    said = _THOUGHT_END.split(text, maxsplit=1)[-1]
    if said.lstrip().startswith("<think>"):
        return
    before = ""
    for token in _MARKDOWN.parse(said):
        if token.type == "inline":
            before = token.content.rpartition("\n")[2]
        elif token.type == "fence":
            # A reply that ran out of tokens may stop in the middle of a name.
            code = token.content[: token.content.rfind("\n") + 1]
            info = token.info.strip()[:_MAX_LABEL_LENGTH]
            for part in _files_in(code) if code.strip() else ():
                path = _path(info, part, before)
                yield Snippet(part, _language(info, path), path)
            before = ""


def _files_in(code: str) -> list[str]:
    """One block may hold several files, each under a comment that names it."""
    rows = code.splitlines(keepends=True)
    starts = [number for number, row in enumerate(rows) if _is_label(row)]
    if starts[:1] != [0]:
        return [code]
    return ["".join(rows[start:end]) for start, end in pairwise([*starts, len(rows)])]


def _is_label(row: str) -> bool:
    return row.startswith(("/", "#")) and bool(_path("", row, ""))


def _language(info: str, path: str) -> str:
    word = re.split(r"[\s:{,]", info, maxsplit=1)[0]
    return "" if path and word.removeprefix("./") == path else word.lower()


def _path(info: str, code: str, before: str) -> str:
    matches = (
        _IN_COMMENT.fullmatch(code.partition("\n")[0].strip()[:_MAX_LABEL_LENGTH]),
        _IN_INFO.search(info),
        _IN_HEADING.fullmatch(before[:_MAX_LABEL_LENGTH].translate(_EMPHASIS).strip()),
    )
    paths = (match["path"].removeprefix("./") for match in matches if match)
    return next(filter(_may_be_a_file, paths), "")


def _may_be_a_file(path: str) -> bool:
    is_product = re.fullmatch(r"[A-Z]\w+\.js", path)  # Node.js
    return bool(language_of(path)) and not is_product and ".." not in path.split("/")
