"""What the bot says, before a door gives it a platform's markup. Every string is plain text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

# What a choice of a Slack menu can carry.
MAX_CHOICE_COMMAND_LENGTH = 150


@dataclass(frozen=True)
class CodeSpan:
    """A tag, branch, path or command."""

    text: str


@dataclass(frozen=True)
class Link:
    text: str
    url: str


Part = str | CodeSpan | Link


@dataclass(frozen=True)
class Button:
    text: str
    # What a person would type after `/anchors`. It is checked like anything typed.
    command: str
    # The one that most people will want.
    is_main: bool = False


@dataclass(frozen=True)
class Menu:
    text: str
    choices: tuple[Button, ...]


@dataclass(frozen=True)
class Search:
    """A menu too long to send. `Choices` fills it as the person types."""

    text: str
    # The start of a command, such as `bind 12`, which each choice completes.
    command: str
    # What completes it, for a door that has no menus.
    hint: str


Control = Button | Menu | Search


@dataclass(frozen=True)
class Line:
    """Doors join the parts with spaces."""

    parts: tuple[Part, ...]
    controls: tuple[Control, ...] = ()

    @property
    def size(self) -> int:
        return sum(len(_text(part)) + len(getattr(part, "url", "")) + 1 for part in self.parts)


@dataclass(frozen=True)
class Section:
    heading: str | None
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Report:
    title: str
    sections: tuple[Section, ...] = ()
    # Small print, after the sections.
    notes: tuple[str, ...] = field(default=())

    def pages(self, most_lines: int, most_characters: int) -> list["Report"]:
        """Split between lines. A heading counts as a line, and repeats where its section does."""
        bodies = list(self._bodies(most_lines, most_characters))
        if len(bodies) <= 1:
            return [self]
        return [
            Report(
                f"{self.title} ({number}/{len(bodies)})",
                body,
                self.notes if number == len(bodies) else (),
            )
            for number, body in enumerate(bodies, start=1)
        ]

    def _bodies(self, most_lines: int, most_characters: int) -> Iterator[tuple[Section, ...]]:
        room = most_characters - len(self.title) - sum(map(len, self.notes))
        body: list[Section] = []
        lines = characters = 0
        for section in self.sections:
            opened = False
            heading_size = len(section.heading or "")
            for line in section.lines:
                needed = (1, line.size) if opened else (2, line.size + heading_size)
                if body and (lines + needed[0] > most_lines or characters + needed[1] > room):
                    yield tuple(body)
                    body, lines, characters, opened = [], 0, 0, False
                    needed = (2, line.size + heading_size)
                earlier = body.pop().lines if opened else ()
                body.append(Section(section.heading, (*earlier, line)))
                lines, characters, opened = lines + needed[0], characters + needed[1], True
        if body:
            yield tuple(body)


def _text(part: Part) -> str:
    return part if isinstance(part, str) else part.text


def plain_text(report: Report) -> str:
    """For a terminal, where controls are left out."""
    blocks = [report.title]
    for section in report.sections:
        lines = [
            "  "
            + " ".join(part.url if isinstance(part, Link) else _text(part) for part in line.parts)
            for line in section.lines
        ]
        blocks.append("\n".join(filter(None, (section.heading, *lines))))
    return "\n\n".join(filter(None, (*blocks, "\n".join(report.notes))))
