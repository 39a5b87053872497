"""Sends the digest through the robot API. A session webhook would not last until the evening."""

from bot.chat.dingtalk.api import DingTalkApi
from bot.chat.dingtalk.credentials import PLATFORM, load_credentials
from bot.chat.dingtalk.groups import Groups
from bot.chat.dingtalk.markdown import pages, render
from bot.services.chat.listening import Listening
from bot.services.reports.report import Report
from bot.settings import Settings
from intents.model import Channel, Clock
from intents.store.store import Store


class RobotPoster:
    platform = PLATFORM

    def __init__(self, settings: Settings, store: Store, clock: Clock) -> None:
        credentials = load_credentials()
        self._groups = Groups(
            settings.dingtalk, store, Listening(store, clock, settings.share_private)
        )
        self._api = DingTalkApi(credentials, clock)
        # An internal application's robot has its client id for a code.
        self._robot_code = settings.dingtalk.robot_code or credentials.client_id
        self.language: str = settings.dingtalk.language

    def discover_channels(self) -> None:
        self._groups.load()

    def limited_readers(self, channel: Channel) -> str:
        """A robot cannot list members. It covers no other group either, since all are private."""
        return ""

    def pages(self, report: Report) -> list[Report]:
        return pages(report, self.language)

    def post(self, channel: Channel, page: Report) -> None:
        self._api.send_to_group(self._robot_code, channel.id, render(page, self.language))
