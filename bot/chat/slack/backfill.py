"""Brings one channel's intents up to date with what happened while the bot was not listening."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from bot.chat.slack import translate
from bot.chat.slack.channels import Room
from bot.chat.slack.history import ChannelHistory, UndecidedError
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import Payload, string
from bot.chat.slack.unread import Said, worth_reading
from bot.services.chat.capture_worker import CaptureError
from bot.services.chat.events import Message, ThumbsUp
from intents.store.messages import LiveMessage
from intents.store.outlived import REVISION_RETENTION

# They are held in memory until sorted, since Slack gives the newest first.
MAX_MESSAGES = 20_000
MAX_FAILURES = 5
# A workspace's plan or retention policy hides older messages that nobody deleted.
MAX_RECHECK_AGE = timedelta(days=30)


class Backfill:
    def __init__(self, team: SlackTeam, room: Room, since: datetime, until: datetime) -> None:
        """From `until` on, the bot has been listening."""
        self._team = team
        self._room = room
        self._since, self._until = since, until
        self._channels = team.services.store.channels
        self._key = team.services.store.keys.in_channel(room.channel.key)
        self._history = ChannelHistory(team, room.channel)
        self._now = team.services.clock()
        self._events: dict[str, Said] = {}
        self._threads: set[str] = set()

    def run(self) -> bool:
        """False if there was too much to read it all. Raises AnchorsError."""
        # Listed first: a message captured later would be missing from what is read.
        live = self._team.live_messages(self._room.channel)
        with self._team.feed.catching_up(self._room.channel.id):
            whole = self._collect(self._history.since(self._since))
            self._threads |= self._old_threads(live) | self._history.threads_alive(self._since)
            oldest = translate.to_timestamp(self._since)
            for parent in sorted(self._threads, reverse=True):
                whole = whole and self._collect(self._history.thread(parent, oldest=oldest))
            seen = {self._key(ts): message for ts, (message, _) in self._events.items()}
            if whole:
                self._erase_deleted_agreements(live, seen)
            failure = self._give_oldest_first()
        for message in live:
            if message.key not in seen and self._now - message.sent_at < MAX_RECHECK_AGE:
                with suppress(UndecidedError):
                    self._recheck(message)
        if failure:
            raise failure
        self._channels.mark_read([self._room.channel.key], self._until)
        return whole

    def _give_oldest_first(self) -> CaptureError | None:
        """One bad message must not hold up those after it, but a failing store ends the try."""
        failures: list[CaptureError] = []
        read_until = self._channels.read_until(self._room.channel.key)
        for message, thumbs in worth_reading([*self._events.values()], read_until, self._until):
            try:
                self._team.feed.give(message)
                for thumb in thumbs:
                    self._team.feed.give(thumb)
            except CaptureError as error:
                failures.append(error)
                if len(failures) == MAX_FAILURES:
                    raise
        return next(iter(failures), None)

    def _collect(self, payloads: Iterable[Payload]) -> bool:
        for payload in payloads:
            if len(self._events) >= MAX_MESSAGES:
                return False
            # Even a bot's message, or a deleted one, may have people's replies under it.
            if payload.get("reply_count") or payload.get("thread_ts"):
                self._threads.add(string(payload, "thread_ts") or string(payload, "ts"))
            if (message := self._spoken(payload)) and message.sent_at >= self._since:
                self._events[message.pointer.message] = (
                    message,
                    self._agreements(payload, message),
                )
        return True

    def _old_threads(self, live: list[LiveMessage]) -> set[str]:
        """These may have begun too long ago to be found in history."""
        return {each.thread_id for each in live if each.thread_id and each.sent_at >= self._since}

    def _erase_deleted_agreements(self, live: list[LiveMessage], seen: dict[str, Message]) -> None:
        """An agreement follows its proposal, so where that was read, it would have been too."""
        for each in live:
            if each.agreement_key and each.key in seen and each.agreement_key not in seen:
                thumb = ThumbsUp(pointer=seen[each.key].pointer, author="", at=each.sent_at)
                if each.agreement_key != self._key(thumb.own_pointer.message):
                    self._erase(each.agreement_key)

    def _erase(self, key: str) -> None:
        self._team.services.store.messages.erase(key, self._now)

    def _recheck(self, live: LiveMessage) -> None:
        payload = self._history.find(live)
        if payload is None:
            self._erase(live.key)
            return
        message = self._spoken(payload)
        # The store has forgotten older edits, and would read one again without its context.
        if message and message.edited_at and self._now - message.edited_at < REVISION_RETENTION:
            self._team.feed.give(message)

    def _spoken(self, payload: Payload) -> Message | None:
        message = translate.to_message(payload, self._room.channel, self._team.home.url)
        outsiders = self._room.has_outsiders
        counts = message and self._team.people.may_decide(
            message.author, payload, among_outsiders=outsiders
        )
        return message if counts else None

    def _agreements(self, payload: Payload, message: Message) -> list[ThumbsUp]:
        people, outsiders = self._team.people, self._room.has_outsiders
        thumbs = translate.thumbs_up_on(payload, message)
        return [each for each in thumbs if people.may_agree(each.author, among_outsiders=outsiders)]
