"""Lets any format read a template of itself, by hiding the tags and keeping the lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from anchors.config.defaults import MARK, is_open, with_defaults
from anchors.config.values import kind_of
from intents.keys import Entry, ValueKind

MAX_TAG_LENGTH = 2000
_MAVEN_PROPERTY = r"@[\w.-]{1,100}@"
_INSIDE = rf"{{0,{MAX_TAG_LENGTH}}}?"
# A tag holds no other's start, so a run of starts that never end is passed quickly.
_TAG = re.compile(
    rf"\{{\{{-? ?/\*(?:(?!/\*).){_INSIDE}\*/ ?-?\}}\}}"
    rf"|\{{\{{(?![{{%])(?:(?!\{{\{{).){_INSIDE}\}}\}}"
    rf"|\{{%(?:(?!\{{%).){_INSIDE}%\}}"
    rf"|(?<!\$)\{{#(?:(?!\{{#).){_INSIDE}#\}}"
    # Terraform's, and the properties that Maven fills in.
    rf"|%\{{~? *(?:if|else|endif|for|endfor)\b[^{{}}\n]*\}}"
    rf"|\$\{{\w[\w.-]*+(?:[(\[][^{{}}\n]*+)?\}}|(?<![\w@]){_MAVEN_PROPERTY}",
    re.DOTALL,
)
_PRINTS_NOTHING = re.compile(
    r"%\{|\{[%#]|\{\{-? ?/\*|\{\{-?\s*(?:(?:if|else|end|range|with|define)\b|\$\w* *:?=)"
)
_TAG_START = re.compile(rf"\{{[{{%#]|[%$]\{{|{_MAVEN_PROPERTY}")
_PLACEHOLDER = re.compile(rf"{MARK}(\d+){MARK}")
_ONLY_TAGS = re.compile(rf"[ \t]*+(?:{_PLACEHOLDER.pattern}[ \t]*+)++")
# At the start of a line, or after a value that has ended.
_BETWEEN_VALUES = re.compile(rf'(?:^[ \t]*+|[]}},]|\S"){_PLACEHOLDER.pattern}')
_BLOCK_TAG = re.compile(rf":[ \t]*+{_PLACEHOLDER.pattern}[ \t]*$")
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_FUNCTIONS = frozenset({"include", "template", "tpl", "printf", "default", "required"})


def has_tags(text: str) -> bool:
    return bool(_TAG_START.search(text))


def entries(read: Callable[[str, str], Iterable[Entry]], path: str, text: str) -> Iterator[Entry]:
    template = _Template(text)
    for entry in read(path, template.text):
        if MARK in entry.key + entry.value + entry.comment + entry.owner + entry.package:
            yield template.restored(entry)
        else:
            yield entry


class _Template:
    def __init__(self, text: str) -> None:
        self._tags: list[str] = []
        self._hidden_breaks = 0
        hidden = re.sub(rf"(?s:{_TAG.pattern})|\n", self._hide, text.replace(MARK, " "))
        self.text = "\n".join(map(self._line, hidden.split("\n")))

    def restored(self, entry: Entry) -> Entry:
        key, value, kind = self._key(entry.key), with_defaults(self._value(entry.value)), entry.kind
        if MARK in entry.value and kind is not ValueKind.LIST:
            known = ValueKind.VERSION if entry.package else kind_of(key, value)
            kind = ValueKind.TEXT if is_open(value) else known
        return replace(
            entry,
            key=key,
            kind=kind,
            value=value,
            comment=self._key(entry.comment),
            package="" if MARK in entry.package else entry.package,
            owner="" if MARK in entry.owner else entry.owner,
        )

    def _value(self, text: str) -> str:
        """With its tags as they were written."""
        return _PLACEHOLDER.sub(lambda match: self._tag(match[1]), text)

    def _key(self, text: str) -> str:
        """With each tag as the last word of its variable: `{fullname}-worker`."""
        return _PLACEHOLDER.sub(lambda match: _name_of(self._tag(match[1])), text)

    def _tag(self, number: str) -> str:
        """An escape such as `\\ue000` can spell a placeholder that stands for nothing."""
        is_ours = len(number) < 9 and int(number) < len(self._tags)
        return self._tags[int(number)] if is_ours else ""

    def _hide(self, match: re.Match[str]) -> str:
        if match[0] == "\n":
            breaks, self._hidden_breaks = self._hidden_breaks, 0
            return "\n" * (breaks + 1)
        self._hidden_breaks += match[0].count("\n")
        self._tags.append(match[0])
        return f"{MARK}{len(self._tags) - 1}{MARK}"

    def _line(self, line: str) -> str:
        if MARK not in line:
            return line
        if _ONLY_TAGS.fullmatch(line):
            return ""
        # `labels: {{ include "labels" . | nindent 4 }}` gives lines, and more keys may follow.
        if (block := _BLOCK_TAG.search(line)) and "nindent" in self._tag(block[1]):
            return line[: block.start() + 1]
        if any(_PRINTS_NOTHING.match(self._tag(tag)) for tag in _BETWEEN_VALUES.findall(line)):
            return _PLACEHOLDER.sub(self._if_printed, line)
        return line

    def _if_printed(self, match: re.Match[str]) -> str:
        return "" if _PRINTS_NOTHING.match(self._tag(match[1])) else match[0]


def _name_of(tag: str) -> str:
    names: list[str] = [name for name in _NAME.findall(tag) if name not in _FUNCTIONS]
    if not names or _PRINTS_NOTHING.match(tag):
        return ""
    return "{" + names[0].rstrip(".").rpartition(".")[2] + "}"
