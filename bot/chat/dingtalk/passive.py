"""Hears whole groups through `dws`. What it stores is private, and it never replies."""

import json
import logging
import threading
from contextlib import suppress
from functools import partial
from typing import Any

from bot.chat.dingtalk.condition import ConnectionRecord
from bot.chat.dingtalk.credentials import PLATFORM
from bot.chat.dingtalk.dws import RECALLED, RECEIVED, Consumer
from bot.chat.dingtalk.groups import Groups
from bot.chat.dingtalk.recent import Recent
from bot.chat.dingtalk.translate import is_garbled, is_our_own, to_id, to_time, without_mentions
from bot.services.chat.commands import is_command
from bot.services.chat.door import ChatServices
from bot.services.chat.events import Deletion, Message
from bot.services.chat.listening import HEARTBEAT
from intents.errors import StoreError
from intents.model import Channel, Pointer

SOURCE = f"{PLATFORM}-dws"
# A mention arrives twice, and the robot's copy says more: who sent it, and whether they may.
ROBOT_HEAD_START_SECONDS = 2

logger = logging.getLogger(__name__)


class Passive:
    def __init__(self, services: ChatServices, groups: Groups, heard_by_robot: Recent) -> None:
        self._services = services
        self._groups = groups
        self._heard_by_robot = heard_by_robot
        self._condition = ConnectionRecord(services.listening, SOURCE)
        self._stopping = threading.Event()
        self._reporting = threading.Lock()
        settings = services.settings.dingtalk
        self._consumers = [
            Consumer(settings.dws_command, group, partial(self._hear, group), self._report)
            for group in dict.fromkeys(settings.dws_groups)
        ]

    def start(self) -> None:
        if not self._consumers:
            # Or status would go on saying that it has stopped listening.
            with suppress(StoreError):
                self._services.store.health.forget(SOURCE)
            return
        self._condition.down("connecting")
        for consumer in self._consumers:
            consumer.start()
        threading.Thread(target=self._beat, name="dingtalk dws heartbeat", daemon=True).start()

    def stop(self) -> None:
        with self._reporting:
            self._stopping.set()
        for consumer in self._consumers:
            consumer.ask_to_stop()
        for consumer in self._consumers:
            consumer.wait_until_stopped()

    def _beat(self) -> None:
        while not self._stopping.wait(HEARTBEAT.total_seconds()):
            self._report()

    def _report(self) -> None:
        """One condition for all groups, since status must not name a private one."""
        with self._reporting:
            if self._stopping.is_set():
                return
            if problem := next(filter(None, (each.problem for each in self._consumers)), None):
                self._condition.down(problem)
            elif all(each.is_ready for each in self._consumers):
                self._condition.alive()

    def _hear(self, group_id: str, line: bytes) -> None:
        try:
            fields = json.loads(line)
        except (RecursionError, ValueError):
            logger.warning("skipped a line from dws that is not JSON")
            return
        try:
            event = self._event(fields, self._groups.passive(group_id))
            if event is not None:
                self._services.worker.handle(event)
        except Exception as error:
            # dws never sends it again, so it counts as a gap.
            self._condition.note_loss(f"a message was not stored ({type(error).__name__})")

    def _event(self, fields: Any, group: Channel) -> Message | Deletion | None:
        if not isinstance(fields, dict) or fields.get("conversation_id") != group.id:
            return None
        # The robot's `msgId` is this same id, so the store keeps one copy.
        message_id, content = to_id(fields.get("message_id")), fields.get("content")
        if message_id and fields.get("type") == RECALLED:
            return Deletion(pointer=Pointer(channel=group, message=message_id))
        if not message_id or fields.get("type") != RECEIVED or not isinstance(content, str):
            return None
        if is_garbled(content):
            self._condition.note_loss("dws passed on a message that is encrypted or garbled")
            return None
        text = without_mentions(content)
        # A forwarded record is other people's talk, from elsewhere.
        if is_our_own(text) or fields.get("forward_messages"):
            return None
        now = self._services.clock()
        sent_at = to_time(fields.get("event_time")) or now
        if "@" in content:
            waited = max((now - sent_at).total_seconds(), 0)
            self._stopping.wait(ROBOT_HEAD_START_SECONDS - waited)
            if (group.id, message_id) in self._heard_by_robot or is_command(text):
                return None
        quoted = fields.get("quoted_message")
        thread = to_id(quoted.get("message_id")) if isinstance(quoted, dict) else None
        return Message(
            pointer=Pointer(channel=group, message=message_id, thread=thread),
            text=text,
            sent_at=sent_at,
            author=to_id(fields.get("sender_open_dingtalk_id")),
        )
