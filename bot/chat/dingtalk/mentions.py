"""Decides what each message to the robot is, acknowledges it when done, and answers it once."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from bot.chat.dingtalk.api import DingTalkApi
from bot.chat.dingtalk.capturing import capture
from bot.chat.dingtalk.condition import ConnectionRecord
from bot.chat.dingtalk.credentials import PLATFORM
from bot.chat.dingtalk.groups import Groups
from bot.chat.dingtalk.markdown import pages, render
from bot.chat.dingtalk.notices import notice
from bot.chat.dingtalk.recent import Recent
from bot.chat.dingtalk.stream import Acknowledge
from bot.chat.dingtalk.translate import RobotMention, to_mention
from bot.chat.lane import Lane, describe
from bot.services.chat.caller import Caller
from bot.services.chat.commands import is_command
from bot.services.chat.door import ChatServices
from bot.services.reports.report import Report
from intents.model import Channel

MAX_WAITING = 1_000
ANSWERING_THREADS = 4

logger = logging.getLogger(__name__)


class Mentions:
    def __init__(
        self, services: ChatServices, api: DingTalkApi, groups: Groups, condition: ConnectionRecord
    ) -> None:
        self._services = services
        self._api = api
        self._groups = groups
        self._condition = condition
        self._language = services.settings.dingtalk.language
        # One thread keeps a conversation in order. Commands and replies must not hold it up.
        self._intake = Lane("reading a mention", threading.Event(), capacity=MAX_WAITING)
        self._answers = Lane(
            "answering a mention",
            threading.Event(),
            capacity=MAX_WAITING,
            threads=ANSWERING_THREADS,
        )
        self.handled = Recent()
        self._apologised = Recent()

    def start(self) -> None:
        for thread in (*self._intake.threads, *self._answers.threads):
            thread.start()

    def receive(self, payload: Any, acknowledge: Acknowledge) -> None:
        """Returns at once, so that the socket is always being read."""
        mention = to_mention(payload, self._services.clock())
        if mention is None:
            logger.warning("skipped a message that cannot be read")
            acknowledge()
        elif not self._intake.offer(lambda: self._take(mention, acknowledge)):
            self._condition.note_loss("more mentions came than could be stored")

    def stop(self) -> None:
        """Finish the messages already accepted."""
        self._intake.finish()
        self._answers.finish()

    def _take(self, mention: RobotMention, acknowledge: Acknowledge) -> None:
        key = (mention.conversation, mention.own.id)
        if key in self.handled:
            acknowledge()
            return
        try:
            answer = self._answer(mention)
        except Exception as error:
            logger.error("a mention was not stored: %s", describe(error))
            # It stays unacknowledged, but DingTalk may never send it again.
            if self._apologised.add(key):
                self._answer_later(lambda: self._reply(mention, self._notice("not_stored")))
            return
        self.handled.add(key)
        if isinstance(answer, Caller):
            self._answer_later(lambda: self._command(mention, answer, acknowledge))
            return
        acknowledge()
        if answer is not None:
            self._answer_later(lambda: self._reply(mention, answer))

    def _answer(self, mention: RobotMention) -> Report | Caller | None:
        """What to reply, or on whose behalf to run the command."""
        if mention.member is None:
            logger.warning("refused a sender outside the organisation, in %s", mention.conversation)
            return self._notice("outsider")
        group: Channel | None = None
        if mention.is_group:
            group = self._groups.admit(
                mention.conversation, mention.title, is_external=mention.is_external
            )
            if group is None:
                return notice("unwatched", self._language, group=mention.conversation)
        sender = Caller(
            platform=PLATFORM,
            user=mention.member,
            # The whole group reads the answer, whatever else the sender may see.
            channels=frozenset([group.key] if group else []),
            channel=group,
            language=self._language,
            opts_in=True,
        )
        if is_command(mention.own.text):
            return sender
        return capture(mention, group, sender, self._services) if group else self._notice("direct")

    def _answer_later(self, answer: Callable[[], None]) -> None:
        if not self._answers.offer(answer):
            logger.warning("too many answers are waiting, so one was dropped")

    def _command(self, mention: RobotMention, caller: Caller, acknowledge: Acknowledge) -> None:
        try:
            # Its announcements are for this same group, which reads the report anyway.
            report = self._services.commands.run(caller, mention.own.text).report
        except Exception as error:
            logger.error("a command failed: %s", describe(error))
            report = self._notice("failed")
        acknowledge()
        self._reply(mention, report)

    def _reply(self, mention: RobotMention, report: Report) -> None:
        for page in pages(report, self._language):
            self._api.reply(mention.webhook, render(page, self._language))

    def _notice(self, name: str) -> Report:
        return notice(name, self._language)
