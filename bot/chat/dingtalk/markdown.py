"""Reports in DingTalk's Markdown, which has no code spans and no escape that all clients honour."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

from bot.chat.dingtalk.notices import phrase
from bot.services.reports.report import Button, CodeSpan, Control, Line, Link, Part, Report, Search

# The robot API's limit on `msgParam`.
MAX_BYTES = 15_000
MAX_LINES = 40
MAX_PAGE_CHARACTERS = 4_000
MAX_PART_CHARACTERS = 600
# Opens every message, since nothing else tells the bot's own words from people's in `dws`.
SIGNATURE = "⚓"

_FULL_WIDTH_OFFSET = 0xFEE0
# The last character of each match is the one replaced.
_MARKUP = re.compile(
    r"""
      [\\*`\[\]<>~]
    | (?<![^\W_])_ | _(?![^\W_])        # harmless inside a word, as in feat/redis_pool
    | &(?=\#?\w+;)                      # an entity
    | :(?=//) | (?<=www)\.              # what clients turn into a link
    | ^\#(?=\#*(?:\ |$)) | (?<=[ \#])\#$  # a heading's marks
    | ^[-+](?=[- ]|$) | ^\d+[.)](?=\ |$)  # a list or a rule
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Markdown:
    # What the conversation list and the notification show.
    title: str
    text: str

    @property
    def fields(self) -> dict[str, str]:
        return {"title": self.title, "text": self.text}

    @property
    def parameter(self) -> str:
        return json.dumps(self.fields, ensure_ascii=False)


def render(report: Report, language: str) -> Markdown:
    title = f"{SIGNATURE} {_inert(report.title)}"
    blocks = [f"#### {title}" if report.sections else title]
    for section in report.sections:
        if section.heading:
            blocks.append(_bold(section.heading))
        blocks.append("\n".join(f"- {_line(line)}" for line in section.lines))
    has_controls = any(line.controls for section in report.sections for line in section.lines)
    notes = (*report.notes, phrase("how_to_act", language)) if has_controls else report.notes
    blocks += [f"> {_inert(note)}" for note in notes]
    # A single line break is ignored, except between the items of a list.
    return Markdown(title, "\n\n".join(filter(None, blocks)))


def pages(report: Report, language: str) -> list[Report]:
    """Markup, controls and Chinese all add bytes that `Report.pages` does not count."""
    lines = MAX_LINES
    while True:
        found = report.pages(lines, MAX_PAGE_CHARACTERS)
        largest = max(len(render(page, language).parameter.encode()) for page in found)
        if largest <= MAX_BYTES or lines == 1:
            return found
        lines //= 2


def _line(line: Line) -> str:
    parts = " ".join(filter(None, map(_part, line.parts)))
    commands = " · ".join(filter(None, map(_command, line.controls)))
    return f"{parts} → {commands}".lstrip() if commands else parts


def _part(part: Part) -> str:
    if isinstance(part, CodeSpan):
        return _bold(part.text)
    if isinstance(part, Link) and part.url.startswith(("https://", "http://")):
        return f"[{_inert(part.text)}]({quote(part.url, safe=':/?#@&=+%,;', errors='replace')})"
    return _inert(part if isinstance(part, str) else part.text)


def _command(control: Control) -> str:
    """A menu shows its first choice, as an example."""
    if isinstance(control, Button):
        return _inert(control.command)
    if isinstance(control, Search):
        return _inert(f"{control.command} {control.hint}")
    return f"{_inert(control.choices[0].command)} …" if control.choices else ""


def _bold(text: str) -> str:
    return f"**{inert}**" if (inert := _inert(text)) else ""


def _inert(text: str) -> str:
    """One line of text, with full-width characters in place of any that would be markup."""
    clipped = text if len(text) <= MAX_PART_CHARACTERS else f"{text[:MAX_PART_CHARACTERS]}…"
    line = " ".join("".join(each if each.isprintable() else " " for each in clipped).split())
    return _MARKUP.sub(lambda mark: mark[0][:-1] + chr(ord(mark[0][-1]) + _FULL_WIDTH_OFFSET), line)
