"""Runs past messages through the live pipeline, to store them or only to count."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Protocol

from bot.services.chat.capture import Capture
from bot.services.chat.catalog import Catalog
from bot.services.chat.events import Message, ThumbsUp
from bot.services.chat.interpreter import Interpreter
from bot.services.chat.listening import matches
from bot.services.chat.message_lines import BadLine
from intents.errors import AnchorsError
from intents.model import Captured, Channel, Clock, Intent
from intents.placed import by_decision, numbered
from intents.reading.reader import having_read
from intents.store.store import Store

# One commit for this many events: quick, yet the daemon never waits long for the write lock.
BATCH = 50
# SQLite keeps no queue of writers: one that waits tries again every tenth of a second.
MAX_LOCK_SECONDS, YIELD_SECONDS = 1.0, 0.12
# Past this many, it is the wrong kind of file.
MAX_BAD_LINES = 20


class ChatExport(Protocol):
    @property
    def channels(self) -> list[Channel]: ...

    def watched(self, patterns: Sequence[str]) -> list[Channel]:
        """The channels that the bot would listen to."""

    def days(self, channels: Sequence[Channel]) -> Sequence[Callable[[], list[Message | ThumbsUp]]]:
        """One reader for each day of each channel, in order."""


@dataclass
class Summary:
    messages: Counter[str] = field(default_factory=Counter)
    decisions: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    unnamed: int = 0
    bad_lines: list[BadLine] = field(default_factory=list)


def choose_channels(
    export: ChatExport, asked: Sequence[str], watched: Sequence[str]
) -> list[Channel]:
    """Those asked for; else those that the bot would watch; else every public one."""
    patterns = [name.removeprefix("#") for name in asked]
    for pattern in patterns:
        if not any(matches([pattern], channel.id, channel.name) for channel in export.channels):
            names = ", ".join(sorted(channel.name for channel in export.channels)[:30])
            raise AnchorsError(f"the export has no channel {pattern}; it has: {names}")
    if patterns:
        return [each for each in export.channels if matches(patterns, each.id, each.name)]
    return export.watched(watched) or [each for each in export.channels if not each.private]


def replay(
    events: Iterable[Message | ThumbsUp | BadLine], store: Store, clock: Clock, catalog: Catalog
) -> Summary:
    capture = Capture(store, clock, catalog, keep_expired=True)
    return _summarised(events, partial(_stored, store, capture))


def preview(events: Iterable[Message | ThumbsUp | BadLine], interpreter: Interpreter) -> Summary:
    """What `replay` would store."""
    return _summarised(events, partial(_read, interpreter))


def _summarised(
    events: Iterable[Message | ThumbsUp | BadLine],
    read: Callable[
        [Iterator[Message | ThumbsUp]], Iterator[tuple[Message | ThumbsUp, list[Intent]]]
    ],
) -> Summary:
    summary = Summary()
    for event, intents in read(_good(events, summary.bad_lines)):
        channel = event.pointer.channel.name
        summary.messages[channel] += isinstance(event, Message)
        for decision in {each.tag: each.lead.decision for each in by_decision(intents)}.values():
            summary.decisions[channel] += 1
            if decision.is_named:
                summary.tags[decision.tag] += 1
            else:
                summary.unnamed += 1
    return summary


def _good(
    events: Iterable[Message | ThumbsUp | BadLine], bad_lines: list[BadLine]
) -> Iterator[Message | ThumbsUp]:
    for event in events:
        if not isinstance(event, BadLine):
            yield event
            continue
        bad_lines.append(event)
        if len(bad_lines) >= MAX_BAD_LINES:
            return


def _read(
    interpreter: Interpreter, events: Iterator[Message | ThumbsUp]
) -> Iterator[tuple[Message | ThumbsUp, list[Intent]]]:
    agreed_to = None
    while batch := list(islice(events, BATCH)):
        read: list[tuple[Message | ThumbsUp, list[Captured]]] = []
        with having_read(interpreter.read_ahead(batch)):
            for event in batch:
                if isinstance(event, Message):
                    read.append((event, interpreter.read(event)))
                elif event.pointer != agreed_to and (captured := interpreter.agree(event)):
                    agreed_to = event.pointer
                    read.append((event, captured))
        yield from ((event, numbered(captured)) for event, captured in read)


def _stored(
    store: Store, capture: Capture, events: Iterator[Message | ThumbsUp]
) -> Iterator[tuple[Message | ThumbsUp, list[Intent]]]:
    held_for = 0.0
    while batch := list(islice(events, BATCH)):
        if held_for > MAX_LOCK_SECONDS:
            time.sleep(YIELD_SECONDS)
            held_for = 0.0
        # The model is slow, and does its work before the write lock is taken.
        with having_read(capture.read_ahead(batch)):
            started = time.monotonic()
            with store.database.writing():
                changes = [capture.handle(event) for event in batch]
        held_for += time.monotonic() - started
        yield from zip(batch, (change.added for change in changes), strict=True)
    capture.flush_heard()
