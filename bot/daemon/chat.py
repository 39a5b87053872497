"""Keeps one chat platform connected, in its own thread so that its failure stops no other."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from bot.services.chat.door import ChatDoor, ChatServices, Poster
from bot.settings import Settings
from intents.errors import AnchorsError, SettingsError, StoreError
from intents.model import Clock
from intents.store.store import Store

RETRY_SECONDS = 5
# Long enough not to pester the platform; a secret's file may have been replaced meanwhile.
REJECTED_RETRY_SECONDS = 300

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Platform:
    name: str
    make_door: Callable[[ChatServices], ChatDoor]
    make_poster: Callable[[Settings, Store, Clock], Poster]


class DoorKeeper(threading.Thread):
    def __init__(self, platform: Platform, services: ChatServices, ending: threading.Event) -> None:
        super().__init__(name=f"{platform.name} door", daemon=True)
        self.platform = platform
        self._services = services
        self._ending = ending
        # Set once the first attempt to open it is over, whatever came of it.
        self.tried = threading.Event()
        self.rejection: str | None = None
        self.poster: Poster | None = None

    def run(self) -> None:
        while not self._ending.is_set():
            door = self._try_to_open()
            self.tried.set()
            if door is not None:
                self._ending.wait()
                door.stop()
                return
            self._ending.wait(REJECTED_RETRY_SECONDS if self.rejection else RETRY_SECONDS)

    def note_down(self, problem: str) -> None:
        with suppress(StoreError):
            self._services.listening.down(self.platform.name, problem)

    def _try_to_open(self) -> ChatDoor | None:
        name = self.platform.name
        # However short the time since a daemon last listened, it must count as a gap.
        self.note_down(self.rejection or "connecting")
        services = self._services
        try:
            poster = self.platform.make_poster(services.settings, services.store, services.clock)
            door = self.platform.make_door(services)
            door.start()
        except SettingsError as error:
            problem = self.rejection = str(error)
        except AnchorsError as error:
            problem = str(error)
            logger.error("%s did not start: %s", name, problem)
        except Exception as error:
            problem = f"unexpected {type(error).__name__}"
            logger.exception("%s did not start", name)
        else:
            self.rejection, self.poster = None, poster
            return door
        self.note_down(problem)
        return None
