"""Shows a speaker, and nobody else, what was understood. A failure here costs only the reply."""

import logging
import threading
from datetime import datetime
from functools import partial

from bot.chat.lane import Lane
from bot.chat.slack import blocks
from bot.chat.slack.api import SlackApi, SlackError
from bot.chat.slack.people import People
from bot.chat.slack.translate import PLATFORM, Payload, string
from bot.services.chat.caller import Caller
from bot.services.chat.door import ChatServices
from bot.services.chat.events import Event
from bot.services.chat.understanding import Heard, heard_in
from bot.services.reports.report import Report
from intents.store.messages import MessageChange

MAX_WAITING = 200
THREADS = 2
PATIENCE_SECONDS = 60
_ORIGIN = "reply"
_NOBODY_TO_TELL = ("user_not_in_channel", "stopping")

logger = logging.getLogger(__name__)


def to_message(report: Report, numbers: tuple[int, ...]) -> Payload:
    return blocks.to_reply(report, " ".join([_ORIGIN, *map(str, numbers)]))


def numbers_in(action: Payload) -> tuple[int, ...]:
    """The decisions of the reply that was clicked; none for any other message."""
    match string(action, "block_id").partition(":")[2].split():
        case [origin, *numbers] if origin == _ORIGIN:
            return tuple(int(each) for each in numbers if each.isdecimal() and len(each) < 10)
    return ()


class Replies:
    def __init__(
        self, api: SlackApi, people: People, services: ChatServices, stopping: threading.Event
    ) -> None:
        self._api, self._people = api, people
        self._understanding, self._clock = services.understanding, services.clock
        self.lane = Lane("replying to a speaker", stopping, capacity=MAX_WAITING, threads=THREADS)

    def offer(self, event: Event, change: MessageChange) -> None:
        """Returns at once. What waits holds none of the message."""
        heard = heard_in(event, change)
        if heard and not self.lane.offer(partial(self._reply, heard)):
            logger.warning("too many replies are waiting, so one was dropped")

    def _reply(self, heard: Heard) -> None:
        try:
            if report := self._report(heard, self._clock()):
                self._post(heard, report)
        except SlackError as error:
            if error.code not in _NOBODY_TO_TELL:
                raise

    def _report(self, heard: Heard, now: datetime) -> Report | None:
        if heard.is_stale(now) or not self._understanding.answers(heard.speaker):
            return None
        # A guest's words count, but the repository's files and keys are not for a guest's eyes.
        if not self._people.is_member(heard.speaker, patience=PATIENCE_SECONDS):
            return None
        channels = frozenset([heard.channel.key])
        caller = Caller(platform=PLATFORM, user=heard.speaker, channels=channels)
        return self._understanding.reply(caller, heard.numbers, agreed=heard.agreed)

    def _post(self, heard: Heard, report: Report) -> None:
        # Under a message with no replies Slack accepts it, and shows it to nobody:
        # https://docs.slack.dev/reference/methods/chat.postEphemeral
        place = {"thread_ts": heard.thread} if heard.thread else {}
        self._api.call(
            "chat.postEphemeral",
            patience=PATIENCE_SECONDS,
            channel=heard.channel.id,
            user=heard.speaker,
            **place,
            **to_message(report, heard.numbers),
        )
