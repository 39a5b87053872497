"""Reads message lines: one JSON object a line. Errors name the line, and never quote it."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictStr, ValidationError

from bot.services.chat.caller import local_channel
from bot.services.chat.events import MAX_MESSAGE_CHARACTERS, Message
from bot.services.chat.message_times import time_among
from intents.errors import AnchorsError
from intents.model import Clock, Pointer

# Room for the longest message with every character escaped.
MAX_LINE_BYTES = 1024 * 1024
DEFAULT_CHANNEL = "infra"

_Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class _MessageLine(BaseModel):
    model_config = ConfigDict(extra="allow", hide_input_in_errors=True, coerce_numbers_to_str=True)

    text: Annotated[StrictStr, Field(max_length=MAX_MESSAGE_CHARACTERS)]
    user: _Name | None = None
    channel: _Name = DEFAULT_CHANNEL
    thread: _Name | None = None
    id: _Name | None = None


@dataclass(frozen=True)
class BadLine:
    number: int
    cause: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.cause}"


def typed_message(text: str, clock: Clock) -> Message:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise AnchorsError(f"a message may have {MAX_MESSAGE_CHARACTERS:,} characters at most")
    pointer = Pointer(channel=local_channel(DEFAULT_CHANNEL), message=uuid.uuid4().hex)
    return Message(pointer=pointer, text=text, sent_at=clock())


def read_message_lines(stream: IO[bytes], clock: Clock) -> Iterator[Message | BadLine]:
    """Empty lines are skipped. A line past the size limit ends the reading."""
    for number, raw in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES + 1), b""), start=1):
        if len(raw) > MAX_LINE_BYTES:
            yield BadLine(number, f"longer than {MAX_LINE_BYTES:,} bytes, so reading stopped here")
            return
        parsed = _parse(raw, clock)
        if parsed is not None:
            yield BadLine(number, parsed) if isinstance(parsed, str) else parsed


def _parse(raw: bytes, clock: Clock) -> Message | str | None:
    """The message, or what is wrong with the line."""
    try:
        decoded = raw.decode("utf-8-sig").strip()
        if not decoded:
            return None
        fields = json.loads(decoded)
        if not isinstance(fields, dict):
            return 'should be a JSON object such as {"text": "..."}'
        named = ((name.strip().lower(), value) for name, value in fields.items())
        line = _MessageLine.model_validate(
            {n: v for n, v in named if n == "text" or v not in (None, "")}
        )
    except UnicodeDecodeError:
        return "not UTF-8; save the file as UTF-8"
    except json.JSONDecodeError as error:
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        return ": ".join([*map(str, first["loc"][:1]), first["msg"]])
    except (RecursionError, ValueError):
        return "nested too deeply, or holds an enormous number"
    return _to_message(line, clock)


def _to_message(line: _MessageLine, clock: Clock) -> Message | str:
    sent_at = time_among(line.model_extra or {}, clock())
    if isinstance(sent_at, str):
        return sent_at
    pointer = Pointer(
        channel=local_channel(line.channel),
        message=line.id or uuid.uuid4().hex,
        thread=None if line.thread == line.id else line.thread,
    )
    return Message(pointer=pointer, text=line.text, sent_at=sent_at, author=line.user)
