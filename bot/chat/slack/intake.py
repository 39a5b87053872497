"""Live events: one at a time, in order, each acknowledged once it is stored.

Slack turns delivery off when under 5% of an hour's events are acknowledged in time:
https://docs.slack.dev/apis/events-api/#failure-limits
So an event that cannot be stored is acknowledged too, if history will bring it back.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from bot.chat.lane import Lane, describe
from bot.chat.slack import translate
from bot.chat.slack.channels import Room
from bot.chat.slack.connection import Envelope
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import Payload, part, string
from bot.services.chat.capture_worker import Ahead
from bot.services.chat.events import Deletion, Event, Message
from intents.errors import AnchorsError

MAX_WAITING_EVENTS = 1_000
# Slows a burst down to capture's pace. It is short because commands arrive on the same socket.
WAIT_FOR_ROOM_SECONDS = 0.25

# History lists a thread for 24 hours. This leaves half of that for the outage to end.
MAX_LISTED_THREAD_AGE = timedelta(hours=12)

_DIRECT = ("im", "mpim", "app_home")
_CHANNEL_EVENTS = ("channel_", "group_")
_MADE_PRIVATE = "channel_convert_to_private"
_IDLE_NOTICES = ("channel_join", "channel_leave", "group_join", "group_leave")

logger = logging.getLogger(__name__)


class Intake:
    def __init__(
        self, team: SlackTeam, stopping: threading.Event, catch_up: Callable[[], None]
    ) -> None:
        self._team = team
        self._catch_up = catch_up
        self._overloaded = self._missed_some = self._failing = False
        self.lane = Lane("reading an event", stopping, capacity=MAX_WAITING_EVENTS)

    def accept(self, envelope: Envelope) -> None:
        if self._failing and self._is_in_history(envelope):
            # Behind a store that is timing out, its turn would come too late for Slack.
            envelope.acknowledge(None)
            envelope = replace(envelope, acknowledge=lambda _: True)
        wait = 0 if self._overloaded else WAIT_FOR_ROOM_SECONDS
        ahead = self._read_ahead(part(envelope.payload, "event"))
        accepted = self.lane.offer(partial(self._handle, envelope, ahead), wait=wait)
        if not accepted:
            if ahead:
                ahead.cancel()
            if not self._overloaded:
                logger.warning("too many events are waiting; the rest will be read from history")
            self._leave_to_history(envelope)
            self._catch_up_once_clear()
        self._overloaded = not accepted

    def _read_ahead(self, event: Payload) -> Ahead:
        """Only a head start. Whether the message counts, or is malformed, is settled in turn."""
        room = self._team.directory.seen(_channel_of(event))
        if room and room.watched and not room.has_outsiders and event.get("type") == "message":
            with suppress(Exception):
                if change := translate.to_change(event, room.channel, self._team.home.url):
                    return self._team.services.worker.read_ahead(change)
        return None

    def _handle(self, envelope: Envelope, ahead: Ahead) -> None:
        try:
            self._store(envelope.payload, ahead)
        except AnchorsError as error:
            logger.warning("could not store an event, so history will be read: %s", error)
            self._failing = True
            self._leave_to_history(envelope)
        except Exception as error:
            logger.warning("skipped a malformed event: %s", describe(error))
            envelope.acknowledge(None)
        else:
            self._failing = self._failing and not self.lane.is_clear
            envelope.acknowledge(None)
        self._catch_up_once_clear()

    def _leave_to_history(self, envelope: Envelope) -> None:
        self._missed_some = True
        self._team.feed.missed += 1
        if self._is_in_history(envelope):
            envelope.acknowledge(None)

    def _is_in_history(self, envelope: Envelope) -> bool:
        """Catching up may miss a reply in an old thread, and a thumbs-up on an edited message."""
        event = part(envelope.payload, "event")
        if translate.is_thumbs_up(string(event, "reaction")):
            return False
        began = translate.to_time(string(part(event, "message") or event, "thread_ts"))
        return not began or self._team.services.clock() - began < MAX_LISTED_THREAD_AGE

    def _catch_up_once_clear(self) -> None:
        """Reading history any sooner would only add to an overload."""
        if self._missed_some and self.lane.is_clear:
            self._missed_some = False
            self._catch_up()

    def _store(self, body: Payload, ahead: Ahead) -> None:
        event = part(body, "event")
        if event.get("type") == "channel_id_changed":
            old_id, new_id = string(event, "old_channel_id"), string(event, "new_channel_id")
            if old_id and new_id:
                self._team.directory.follow(old_id, new_id)
            return
        channel_id = _channel_of(event)
        if not channel_id or channel_id.startswith("D") or event.get("channel_type") in _DIRECT:
            return
        directory = self._team.directory
        private = event.get("channel_type") == "group" or event.get("subtype") == _MADE_PRIVATE
        if self._changes_channel(event):
            try:
                directory.reread(channel_id)
            finally:
                directory.find(channel_id, private=private)
        elif event.get("type") in ("message", "reaction_added"):
            room = directory.find(channel_id, private=private)
            among_outsiders = room.has_outsiders or bool(body.get("is_ext_shared_channel"))
            if neutral := self._meaning(event, room, among_outsiders):
                self._team.feed.give_live(neutral, ahead)

    def _changes_channel(self, event: Payload) -> bool:
        kind = string(event, "subtype") or string(event, "type")
        if kind == "member_joined_channel" or kind in _IDLE_NOTICES:
            return event.get("user") == self._team.home.bot_user
        return kind.startswith(_CHANNEL_EVENTS)

    def _meaning(self, event: Payload, room: Room, among_outsiders: bool) -> Event | None:
        people = self._team.people
        if event.get("type") == "reaction_added":
            thumb = translate.to_thumbs_up(event, room.channel) if room.watched else None
            counts = thumb and people.may_agree(thumb.author, among_outsiders=among_outsiders)
            return thumb if counts else None
        change = translate.to_change(event, room.channel, self._team.home.url)
        if isinstance(change, Deletion):
            # A channel that is no longer watched may still hold intents.
            return change if room.watched or self._team.live_messages(room.channel) else None
        if isinstance(change, Message) and room.watched:
            said = part(event, "message") or event
            if people.may_decide(change.author, said, among_outsiders=among_outsiders):
                return change
        return None


def _channel_of(event: Payload) -> str:
    named = string(event, "channel") or string(part(event, "channel"), "id")
    return named or string(part(event, "item"), "channel")
