"""Renders a report as Block Kit, within Slack's limits and with all its text inert."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bot.services.reports.report import (
    MAX_CHOICE_COMMAND_LENGTH,
    Button,
    CodeSpan,
    Control,
    Line,
    Link,
    Menu,
    Part,
    Report,
    Search,
    Section,
)

Block = dict[str, Any]

# https://docs.slack.dev/reference/block-kit/blocks
MAX_BLOCKS = 50
MAX_HOME_BLOCKS = 100
MAX_TEXT_LENGTH = 3_000
MAX_HEADER_LENGTH = 150
MAX_LABEL_LENGTH = 75
MAX_NOTES = 10
MAX_BUTTON_COMMAND_LENGTH = 2_000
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
    blocks += _small_print(report.notes)
    return {"text": _clipped(report.title, MAX_HEADER_LENGTH), "blocks": blocks}


def to_reply(report: Report, origin: str) -> dict[str, Any]:
    """One quiet page. A click on it brings `origin` back, which Slack does not do for its text."""
    page = split(report)[0]
    blocks = _small_print([page.title]) if page.sections else []
    blocks += to_message(page)["blocks"][len(blocks) :]
    named = [{**block, "block_id": f"{n}:{origin}"} for n, block in enumerate(blocks)]
    return {"text": _clipped(report.title, MAX_HEADER_LENGTH), "blocks": named}


def to_home(report: Report) -> dict[str, Any]:
    blocks = to_message(Report(report.title))["blocks"]
    if report.sections:
        blocks = [{"type": "header", "text": _label(report.title, MAX_HEADER_LENGTH)}]
    for section in report.sections:
        blocks += [*_section_blocks(section), {"type": "divider"}]
    return {"type": "home", "blocks": [*blocks, *_small_print(report.notes)][:MAX_HOME_BLOCKS]}


def to_options(menus: Iterable[Menu]) -> dict[str, Any]:
    """What a `Search` shows."""
    groups = [
        {"label": _label(_tail(menu.text), MAX_LABEL_LENGTH), "options": options}
        for menu in menus
        if (options := _options(menu.choices))
    ]
    return {"option_groups": groups} if groups else {"options": []}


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
    elements = map(_control, line.controls)
    return [{"action_id": f"command-{n}", **each} for n, each in enumerate(elements) if each]


def _control(control: Control) -> Block | None:
    if isinstance(control, Search):
        return {
            "type": "external_select",
            # The one field of the menu that comes back with what was typed into it.
            "action_id": control.command,
            "placeholder": _label(control.text, MAX_LABEL_LENGTH),
            "min_query_length": 0,
        }
    return _menu(control) if isinstance(control, Menu) else _button(control)


def _button(button: Button) -> Block | None:
    if len(button.command) > MAX_BUTTON_COMMAND_LENGTH:
        return None
    return {
        "type": "button",
        "text": _label(button.text, MAX_LABEL_LENGTH),
        "value": button.command,
        **({"style": "primary"} if button.is_main else {}),
    }


def _menu(menu: Menu) -> Block | None:
    options = _options(menu.choices)
    placeholder = _label(menu.text, MAX_LABEL_LENGTH)
    return (
        {"type": "static_select", "placeholder": placeholder, "options": options}
        if options
        else None
    )


def _options(choices: Iterable[Button]) -> list[Block]:
    # A command that is cut short could mean another branch, so such a choice is left out.
    return [
        {"text": _label(_tail(choice.text), MAX_LABEL_LENGTH), "value": choice.command}
        for choice in choices
        if len(choice.command) <= MAX_CHOICE_COMMAND_LENGTH
    ][:MAX_CHOICES]


def _tail(name: str) -> str:
    """Long paths and keys differ at their ends."""
    return name if len(name) <= MAX_LABEL_LENGTH else f"…{name[1 - MAX_LABEL_LENGTH :]}"


def _small_print(notes: Iterable[str]) -> list[Block]:
    shown = [_markup(_clipped(note, 2 * MAX_PART_LENGTH, markup=True)) for note in notes if note]
    return [{"type": "context", "elements": shown[:MAX_NOTES]}] if shown else []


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
