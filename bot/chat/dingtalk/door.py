"""DingTalk's door: the robot's stream, optional passive listening, the poster and the checks."""

from bot.chat.dingtalk.api import DingTalkApi
from bot.chat.dingtalk.checks import run_checks
from bot.chat.dingtalk.condition import ConnectionRecord
from bot.chat.dingtalk.credentials import PLATFORM, load_credentials
from bot.chat.dingtalk.groups import Groups
from bot.chat.dingtalk.mentions import Mentions
from bot.chat.dingtalk.passive import Passive
from bot.chat.dingtalk.poster import RobotPoster
from bot.chat.dingtalk.stream import Stream
from bot.services.chat.door import ChatDoor, ChatServices, DoctorCheck, OpenStore, Poster
from bot.settings import Settings
from intents.model import Clock
from intents.store.store import Store


class _Door:
    def __init__(self, services: ChatServices) -> None:
        api = DingTalkApi(load_credentials(), services.clock)
        condition = ConnectionRecord(services.listening, PLATFORM)
        self._groups = Groups(services.settings.dingtalk, services.store, services.listening)
        self._mentions = Mentions(services, api, self._groups, condition)
        self._stream = Stream(api, condition, self._mentions.receive)
        self._passive = Passive(services, self._groups, self._mentions.handled)

    def start(self) -> None:
        self._groups.load()
        self._stream.start()
        self._mentions.start()
        self._passive.start()

    def stop(self) -> None:
        # The socket first: whatever has arrived by then is still stored and answered.
        self._stream.stop()
        self._passive.stop()
        self._mentions.stop()


def make_door(services: ChatServices) -> ChatDoor:
    return _Door(services)


def make_poster(settings: Settings, store: Store, clock: Clock) -> Poster:
    return RobotPoster(settings, store, clock)


def check(settings: Settings, open_store: OpenStore, clock: Clock) -> list[DoctorCheck]:
    return run_checks(settings.dingtalk, open_store, DingTalkApi(load_credentials(), clock))
