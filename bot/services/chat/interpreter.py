"""Turns chat events into intents. `Interpreter.read` is the one place that opens a message."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from bot.services.chat.catalog import Catalog, Known
from bot.services.chat.events import MAX_MESSAGE_CHARACTERS, Event, Message, ThumbsUp
from intents.attribution.rules import Clues, attribute, reachable
from intents.attribution.threads import ThreadMemory
from intents.detect.detector import Detector
from intents.detect.turn import Detection, Turn
from intents.model import Captured, Clock, Pointer, chat_intent
from intents.reading.reader import Reading, read_ahead

if TYPE_CHECKING:
    from intents.store.store import Store

# A message dated further ahead than this would outlive its 24 hours.
CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True, slots=True, kw_only=True)
class _PointedTurn(Turn):
    """The detector hands a proposal's turn back when someone agrees, and its pointer with it."""

    pointer: Pointer


class Interpreter:
    """Remembers the conversation, so one thread feeds it, in order. It writes nothing."""

    def __init__(self, store: "Store | None", clock: Clock, catalog: Catalog) -> None:
        self._clock = clock
        self._catalog = catalog
        self._store = store
        self._vocabulary = catalog.vocabulary
        self._detector = Detector(self._vocabulary, catalog.rules)
        self._threads = ThreadMemory()

    def read(self, message: Message) -> list[Captured]:
        known = self._current()
        text = message.text if len(message.text) <= MAX_MESSAGE_CHARACTERS else ""
        mentions = known.finder.find(text)
        self._threads.remember(message.pointer, mentions)
        turn = self._turn(message.pointer, message.author, message.sent_at)
        turn = replace(turn, is_edited=message.edited_at is not None)
        mapped = self._catalog.mapped_to(message.pointer.channel)
        bind = partial(self._catalog.bind, reachable(known.places, mapped, mentions))
        return self._placed(self._detector.read(turn, text, mentions, bind), turn, known)

    def read_ahead(self, events: Iterable[Event]) -> Reading:
        """The slow part of `read`, for `having_read`. Any thread may call this."""
        finder = self._catalog.known.finder
        texts = [event.text for event in events if isinstance(event, Message)]
        fitting = (text for text in texts if len(text) <= MAX_MESSAGE_CHARACTERS)
        return read_ahead([(text, finder.find(text)) for text in fitting])

    def agree(self, reaction: ThumbsUp) -> list[Captured]:
        turn = self._turn(reaction.own_pointer, reaction.author, reaction.at)
        findings = self._detector.agree(turn, reaction.pointer.message)
        return self._placed(findings, turn, self._current())

    def forget(self, pointer: Pointer) -> None:
        self._detector.forget(pointer.channel.key, pointer.message)
        self._threads.remember(pointer, ())

    def _current(self) -> Known:
        known = self._catalog.known
        if known.vocabulary is not self._vocabulary:
            self._detector.vocabulary = self._vocabulary = known.vocabulary
        return known

    def _turn(self, pointer: Pointer, author: str | None, at: datetime) -> _PointedTurn:
        now = self._clock()
        return _PointedTurn(
            conversation=pointer.channel.key,
            id=pointer.message,
            speaker=author,
            at=now if at > now + CLOCK_SKEW else at,
            thread=pointer.thread,
            zone=self._catalog.zone_of(pointer.channel),
            pointer=pointer,
        )

    def _placed(
        self, findings: list[Detection], turn: _PointedTurn, known: Known
    ) -> list[Captured]:
        captured: dict[object, Captured] = {}
        for ordinal, finding in enumerate(findings):
            origin = finding.proposal if isinstance(finding.proposal, _PointedTurn) else turn
            mapped = self._catalog.mapped_to(origin.pointer.channel)
            clues = self._clues(finding, origin)
            for placement in attribute(
                finding.decision, clues, known.places, mapped, known.vocabulary, finding.bound
            ):
                intent = chat_intent(
                    placement.decision,
                    origin.at,
                    repository=placement.repository,
                    branch=placement.branch,
                    branch_rule=placement.rule,
                    channel=origin.pointer.channel,
                    link=origin.pointer.link,
                    named_end=finding.named_end,
                )
                identity = (intent.tag, intent.keys[:1], intent.repository, intent.branch)
                captured.setdefault(identity, Captured(intent, origin.pointer, ordinal))
        return list(captured.values())

    def _clues(self, finding: Detection, turn: _PointedTurn) -> Clues:
        store, channel = self._store, turn.pointer.channel
        return Clues(
            at=turn.at,
            mentions=finding.mentions,
            thread_mentions=self._threads.around(turn.pointer),
            thread_branches=(
                store.messages.thread_branches(channel.key, turn.thread)
                if store and turn.thread
                else ()
            ),
            linked=(
                store.team.linked_branches(turn.speaker, turn.at) if store and turn.speaker else {}
            ),
        )
