"""Finds the author's own sentences in a commit body, a description or a comment."""

import re
from collections.abc import Iterator

from intents.history.extract.tables import DATA
from intents.vocabulary.tokens import fold
from intents.vocabulary.word_lists import read_sections

MAX_TEXT = 65_536
MAX_SENTENCES = 60

_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(details|pre|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
_FENCE = re.compile(r"\s*(?:```|~~~)")
_HEADING = re.compile(r"\s{0,3}(?:#{1,6}\s+(.*)|\*\*([^*]+)\*\*\s*:?\s*$)")
_LIST_ITEM = re.compile(r"^\s*(?:[-*+•]\s|\d{1,2}(?:[.)]\s|、))")
_NOT_PROSE = re.compile(
    r"""
    \s* (?: (?:[-*+]|\d+\.) \s* \[[ xX]?\]     # a checklist
    | [>|$<] | !\[ | \[!                       # a quotation, table, command, tag or picture
    | /[a-z-]+\b | [-=_*]{3,}\s*$              # a command to a bot, or a rule
    | [A-Za-z]+(?:-[A-Za-z]+)+:\s              # a trailer
    )
    """,
    re.VERBOSE,
)
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=。)")
_TEMPLATES = read_sections(DATA / "templates.txt")


def own_sentences(text: str, *, templated: bool = True) -> list[str]:
    """Without comments, code, quotations, checklists, a template's sections and bots' notes."""
    visible = _HIDDEN.sub("", fold(text[:MAX_TEXT]).lstrip("\ufeff"))
    paragraphs: list[str] = []
    continues = False
    for line in _own_lines(visible, templated):
        if continues and line and not _LIST_ITEM.match(line) and _wraps(paragraphs[-1], line):
            paragraphs[-1] += " " + line.strip()
        elif line:
            paragraphs.append(line.strip())
        continues = bool(line)
    sentences = (s for p in paragraphs for s in _SENTENCE.split(_LIST_ITEM.sub("", p)))
    return [sentence for sentence in sentences if sentence][:MAX_SENTENCES]


def _own_lines(text: str, templated: bool) -> Iterator[str]:
    """Each line, or an empty one in place of what is not the author's prose."""
    fenced = skipped = False
    for line in text.splitlines():
        plain = line.strip(" \t#*_:-").lower()
        if _FENCE.match(line):
            fenced = not fenced
        elif fenced:
            continue
        elif plain.startswith(tuple(_TEMPLATES["footer"])):
            return
        elif _HEADING.match(line) or plain in _TEMPLATES["skipped section"]:
            skipped = any(title in plain for title in _TEMPLATES["skipped section"])
        elif not (_is_markup(line) or (templated and (skipped or _is_stock(plain)))):
            yield line.rstrip()
            continue
        yield ""


def _is_markup(line: str) -> bool:
    indented_code = line.startswith(("    ", "\t")) and not _LIST_ITEM.match(line)
    return indented_code or _NOT_PROSE.match(line) is not None


def _is_stock(plain: str) -> bool:
    return plain.startswith(tuple(_TEMPLATES["prompt"])) or plain in _TEMPLATES["empty"]


def _wraps(paragraph: str, line: str) -> bool:
    """Whether the line goes on with a sentence that was broken to fit."""
    return line.lstrip()[:1].islower() and paragraph[-1:].isascii() and ": " not in line[:24]
