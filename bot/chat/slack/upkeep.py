"""What the door does between events: record that it listens, and catch up when it did not."""

import logging
import threading
import time
from datetime import datetime

from bot.chat.lane import describe, logged
from bot.chat.slack.backfill import Backfill
from bot.chat.slack.connection import Connection
from bot.chat.slack.pace import Pace
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import PLATFORM
from bot.services.chat.listening import Listening
from intents.model import CHAT_LIFETIME
from intents.store.health import Gap, delivery_component

DELIVERY = delivery_component(PLATFORM)
NOT_DELIVERING = (
    "it sent no events for messages that are in its history, so they are read late. Slack turns "
    "delivery off after an outage: at https://api.slack.com/apps, open the app's Event "
    "Subscriptions and switch Enable Events on. This clears with the next event"
)

# These channels have been read up to this time.
_Progress = tuple[list[str], datetime]

logger = logging.getLogger(__name__)


class Heartbeat:
    """Keeps the store's record of the connection, so the socket's thread never waits for it."""

    def __init__(
        self,
        listening: Listening,
        connection: Connection,
        behind: threading.Event,
        stopping: threading.Event,
        pace: Pace,
    ) -> None:
        self._listening = listening
        self._connection = connection
        self._behind = behind
        self._stopping = stopping
        self._pace = pace
        self._problems: list[str] = []
        self._is_new_connection = False
        self.wake = threading.Event()
        self.thread = threading.Thread(target=self._run, name="slack heartbeat", daemon=True)

    def connected(self) -> None:
        self._is_new_connection = True
        self.wake.set()

    def disconnected(self, problem: str) -> None:
        self._problems[:] = [problem]
        self.wake.set()

    def _run(self) -> None:
        while not self._stopping.is_set():
            self.wake.clear()
            is_new, self._is_new_connection = self._is_new_connection, False
            recorded = False
            with logged("recording Slack's connection"):
                self._beat()
                recorded = True
            # After the gap is on record, so that the catch-up can mark it as recovered.
            if is_new:
                self._behind.set()
            self.wake.wait(self._pace.heartbeat if recorded else self._pace.retry)

    def _beat(self) -> None:
        if self._problems:
            self._listening.down(PLATFORM, self._problems.pop())
        if self._connection.is_open and self._listening.alive(PLATFORM):
            self._behind.set()


class CatchUp:
    """Fetches the last 24 hours again whenever `behind` is set, and after a long silence."""

    def __init__(
        self,
        team: SlackTeam,
        connection: Connection,
        behind: threading.Event,
        stopping: threading.Event,
        pace: Pace,
    ) -> None:
        self._team = team
        self._store, self._clock = team.services.store, team.services.clock
        self._connection = connection
        self._behind = behind
        self._stopping = stopping
        self._pace = pace
        self._events_heard = self._events_recorded = 0
        self._listed_at = time.monotonic()
        # How many missed events history has made up for; None until it has been read.
        self._made_up: int | None = None
        self._progress: _Progress | None = None
        self._recorded: _Progress | None = None
        self._end_silence()
        self.thread = threading.Thread(target=self._run, name="slack catch-up", daemon=True)

    def heard_event(self) -> None:
        self._events_heard += 1
        self._end_silence()

    def _end_silence(self) -> None:
        self._quiet_since: tuple[float, datetime] = (time.monotonic(), self._clock())

    def _run(self) -> None:
        pause = self._pace.retry
        while not self._stopping.is_set():
            if not self._behind.wait(self._pace.heartbeat):
                with logged("checking on Slack"):
                    self._check()
            elif self._read_everything():
                pause = self._pace.retry
            else:
                self._stopping.wait(pause)
                self._behind.set()
                pause = min(2 * pause, self._pace.longest_retry)

    def _check(self) -> None:
        if not self._connection.is_open:
            return
        if (heard := self._events_heard) != self._events_recorded:
            self._store.health.forget(DELIVERY)
            self._events_recorded = heard
        self._record_progress()
        if time.monotonic() - self._quiet_since[0] > self._pace.quiet:
            self._probe_silence()
        elif time.monotonic() - self._listed_at > self._pace.channel_refresh:
            self._list_channels()

    def _record_progress(self) -> None:
        """A turn late, by when any break before that point has asked for a catch-up."""
        feed, earlier = self._team.feed, self._progress
        if feed.newest is None or feed.missed != self._made_up or self._behind.is_set():
            return
        self._progress = (
            [room.channel.key for room in self._team.directory.watched()],
            feed.newest,
        )
        if earlier and earlier != self._recorded:
            self._store.channels.mark_read(*earlier)
            self._recorded = earlier

    def _probe_silence(self) -> None:
        began, now = self._quiet_since[1], self._clock()
        heard, newest = self._events_heard, self._team.feed.newest
        recovered = self._read_everything()
        if not recovered:
            self._behind.set()
        if heard == self._events_heard and newest != self._team.feed.newest:
            logger.warning("replacing the connection to Slack: %s", NOT_DELIVERING)
            self._connection.hang_up()
            self._store.health.failed(DELIVERY, NOT_DELIVERING)
            self._store.health.note_gap(Gap(PLATFORM, began, now, recovered))

    def _list_channels(self) -> None:
        self._listed_at = time.monotonic()
        self._team.directory.refresh()

    def _read_everything(self) -> bool:
        """False if it should be tried again. One channel's failure does not hold up the rest."""
        failures: list[Exception] = []
        try:
            self._list_channels()
        except Exception as error:
            failures.append(error)
        self._behind.clear()
        self._end_silence()
        self._made_up = self._progress = None
        missed, until = self._team.feed.missed, self._clock()
        since, whole = until - CHAT_LIFETIME, True
        for room in self._team.directory.watched():
            try:
                whole &= Backfill(self._team, room, since, until).run()
            except Exception as error:
                failures.append(error)
        if failures and not self._stopping.is_set():
            logger.warning("catching up with Slack failed: %s", describe(failures[0]))
        if failures:
            return False
        self._made_up = missed
        if not whole:
            logger.warning("a channel had too many messages to catch up on them all")
            return True
        with logged("recording the catch-up"):
            self._team.services.listening.caught_up(PLATFORM, since, until)
            logger.info("caught up with Slack")
            return True
        return False
