"""Relays server-sent events as they come, but holds some until there is a verdict.

Those are the closing ones, and all from the first tool call on: a client may run a call as soon as
its arguments are whole.
"""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from bot.gateway.messages import Transcript, choices_of, error_body, json_object
from bot.gateway.upstream import bad_upstream
from bot.services.gateway.refusal import RefusalError, VerificationReport
from bot.services.gateway.reply_code import Answer

_DONE = b"[DONE]"
# A comment, which keeps proxies from timing out.
_STILL_THERE = b":\n\n"
_EVENT_END = re.compile(rb"\r?\n\r?\n")
_MAX_EVENT_END_BYTES = 4


async def verified_stream(
    pieces: AsyncIterator[bytes], verify: Callable[[list[Answer]], Awaitable[VerificationReport]]
) -> AsyncIterator[bytes]:
    """The status is sent by then, so a failure is an error event in place of the closing ones."""
    relay = _Relay()
    try:
        async for events in _events(pieces):
            passed = b"".join(map(relay.passed_on, events))
            yield passed or (_STILL_THERE if relay.transcript.calls_tools else b"")
            if relay.has_failed:
                return
            if relay.is_done:
                break
        if not relay.is_done and not any(map(_is_finished, relay.held)):
            raise bad_upstream("ended its stream before the reply was complete")
        report = await verify(relay.transcript.answers())
    except RefusalError as refusal:
        yield _event(error_body(refusal))
        return
    *closing, last = relay.held or [{"object": "chat.completion.chunk", "choices": []}]
    ending = [*closing, last | {"verification_report": report}]
    yield b"".join(map(_event, ending)) + b"data: %s\n\n" % _DONE


class _Relay:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.held: list[dict[str, Any]] = []
        self.is_done = self.has_failed = False

    def passed_on(self, event: bytes) -> bytes:
        data = _data_of(event)
        self.is_done |= data == _DONE
        if self.is_done or self.has_failed:
            return b""
        chunk = json_object(data) or {}
        self.transcript.add(chunk)
        is_withheld = self.transcript.calls_tools and choices_of(chunk) and not chunk.get("error")
        if is_withheld or _may_be_closing(chunk):
            self.held.append(chunk)
            return b""
        self.has_failed = bool(chunk.get("error"))
        released = b""
        if choices_of(chunk) and not self.transcript.calls_tools:
            released, self.held = b"".join(map(_event, self.held)), []
        return released + event + b"\n\n"


def _may_be_closing(chunk: dict[str, Any]) -> bool:
    """A finished choice, or the usage that follows the last one."""
    return (_is_finished(chunk) or chunk.get("choices") == []) and not chunk.get("error")


def _is_finished(chunk: dict[str, Any]) -> bool:
    return any(choice.get("finish_reason") for choice in choices_of(chunk))


async def _events(pieces: AsyncIterator[bytes]) -> AsyncIterator[list[bytes]]:
    """Those that arrive together stay together, and cost one write."""
    pending = bytearray()
    async for piece in pieces:
        start = max(len(pending) - _MAX_EVENT_END_BYTES, 0)
        pending += piece
        if _EVENT_END.search(pending, start):
            *events, rest = _EVENT_END.split(pending)
            pending = bytearray(rest)
            yield list(map(bytes, events))
    # A last event without its blank line counts only if it is whole.
    data = _data_of(bytes(pending))
    if data == _DONE or json_object(data):
        yield [bytes(pending).rstrip()]


def _data_of(event: bytes) -> bytes:
    lines = (line for line in event.splitlines() if line.startswith(b"data:"))
    return b"\n".join(line.removeprefix(b"data:") for line in lines).strip()


def _event(data: dict[str, Any]) -> bytes:
    return b"data: %s\n\n" % json.dumps(data).encode()
