"""Renders a report as Block Kit, within Slack's limits and with all its text inert."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bot.services.reports.report import Button, CodeSpan, Line, Link, Menu, Part, Report, Section

Block = dict[str, Any]

# https://docs.slack.dev/reference/block-kit/blocks
MAX_BLOCKS = 50
MAX_TEXT_LENGTH = 3_000
MAX_HEADER_LENGTH = 150
MAX_LABEL_LENGTH = 75
MAX_NOTES = 10
MAX_BUTTON_COMMAND_LENGTH = 2_000
MAX_CHOICE_COMMAND_LENGTH = 150
# Undocumented: msg_blocks_too_long is reported from about 13,000 characters.
MAX_CHARACTERS = 12_000
# Fewer than Slack takes, so that one line with its menu always fits a message.
MAX_CHOICES = 20
MAX_PART_LENGTH = 300
MAX_URL_LENGTH = 1_000

_FIRST_TRY_LINES = 100
# Slack has no escape for these marks, but they format only from the start of a word.
_OPENING_MARK = re.compile(r"(?<![^\W_])[*_~]")
_WORD_JOINER = "\u2060"
_PLAIN_URL = re.compile(r"https?://[^\s<>|]+")


def to_message(report: Report) -> dict[str, Any]:
    """One page. The text is what a notification shows."""
    blocks: list[Block] = [{"type": "header", "text": _label(report.title, MAX_HEADER_LENGTH)}]
    # Errors and confirmations are a title alone, which a header would cut or enlarge.
    if not report.sections or len(_escaped(report.title)) > MAX_HEADER_LENGTH:
        blocks = [_section(_clipped(report.title, MAX_TEXT_LENGTH, markup=True))]
    for section in report.sections:
        blocks += _section_blocks(section)
    if notes := [
        _markup(_clipped(note, 2 * MAX_PART_LENGTH, markup=True)) for note in report.notes if note
    ]:
        blocks.append({"type": "context", "elements": notes[:MAX_NOTES]})
    return {"text": _clipped(report.title, MAX_HEADER_LENGTH), "blocks": blocks}


def split(report: Report) -> list[Report]:
    """Controls and markup take room too, so pages shrink until every one fits as rendered."""
    lines, characters = _FIRST_TRY_LINES, MAX_CHARACTERS
    while True:
        pages = report.pages(lines, characters)
        if lines == 1 or all(_fits(to_message(page)["blocks"]) for page in pages):
            return pages
        lines, characters = lines * 3 // 4, characters * 9 // 10


def _fits(blocks: list[Block]) -> bool:
    size = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
    return len(blocks) <= MAX_BLOCKS and size <= MAX_CHARACTERS


def _section_blocks(section: Section) -> Iterator[Block]:
    text = f"*{_clipped(section.heading, MAX_PART_LENGTH, markup=True)}*" if section.heading else ""
    for line in section.lines:
        shown, controls = _line(line), _controls(line)
        if text and len(text) + len(shown) >= MAX_TEXT_LENGTH:
            yield _section(text)
            text = ""
        text = "\n".join(filter(None, (text, shown)))
        if controls:
            yield from [_section(text)] if text else []
            yield {"type": "actions", "elements": controls}
            text = ""
    if text:
        yield _section(text)


def _line(line: Line) -> str:
    shown = ""
    for part in map(_part, line.parts):
        if len(shown) + len(part) + 2 >= MAX_TEXT_LENGTH:
            return f"{shown}…"
        shown += f"{part} "
    return shown.strip()


def _part(part: Part) -> str:
    if isinstance(part, CodeSpan):
        return "`{}`".format(_clipped(part.text.replace("\n", " "), MAX_PART_LENGTH))
    if not isinstance(part, Link):
        return _clipped(part, MAX_TEXT_LENGTH // 2, markup=True)
    label = _clipped(part.text, MAX_PART_LENGTH, markup=True)
    usable = len(part.url) <= MAX_URL_LENGTH and _PLAIN_URL.fullmatch(part.url)
    return f"<{part.url.replace('&', '&amp;')}|{label}>" if usable else label


def _controls(line: Line) -> list[Block]:
    elements = [
        _menu(control) if isinstance(control, Menu) else _button(control)
        for control in line.controls
    ]
    return [{**each, "action_id": f"command-{n}"} for n, each in enumerate(elements) if each]


def _button(button: Button) -> Block | None:
    if len(button.command) > MAX_BUTTON_COMMAND_LENGTH:
        return None
    return {
        "type": "button",
        "text": _label(button.text, MAX_LABEL_LENGTH),
        "value": button.command,
    }


def _menu(menu: Menu) -> Block | None:
    # A command that is cut short could mean another branch, so such a choice is left out.
    options = [
        {"text": _label(choice.text, MAX_LABEL_LENGTH), "value": choice.command}
        for choice in menu.choices
        if len(choice.command) <= MAX_CHOICE_COMMAND_LENGTH
    ][:MAX_CHOICES]
    placeholder = _label(menu.text, MAX_LABEL_LENGTH)
    return (
        {"type": "static_select", "placeholder": placeholder, "options": options}
        if options
        else None
    )


def _section(text: str) -> Block:
    return {"type": "section", "text": _markup(text)}


def _markup(text: str) -> Block:
    # Verbatim: Slack makes no link of a bare address, and no mention of a bare @name.
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def _label(text: str, most: int) -> Block:
    return {"type": "plain_text", "text": _clipped(text, most) or "…"}


def _clipped(text: str, most: int, *, markup: bool = False) -> str:
    """Escaped, and then no longer than `most`."""
    escaped = _escaped(text[: most + 1])
    if markup:
        escaped = _OPENING_MARK.sub(rf"{_WORD_JOINER}\g<0>{_WORD_JOINER}", escaped)
    if len(escaped) <= most:
        return escaped
    return re.sub(r"&\w{0,3}$", "", escaped[: most - 1]) + "…"


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("`", "ˋ")
