"""What a chat platform's door is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from bot.services.reports.report import Report
from intents.errors import AnchorsError
from intents.model import Channel, Clock

if TYPE_CHECKING:
    from bot.services.chat.capture_worker import CaptureWorker
    from bot.services.chat.commands import Commands
    from bot.services.chat.listening import Listening
    from bot.services.chat.understanding import Understanding
    from bot.settings import Settings
    from intents.store.store import Store


# Gives None where there is no database yet, and creates none. Raises StoreError.
OpenStore = Callable[[], "Store | None"]


class NotDeliveredError(AnchorsError):
    """The platform certainly did not post it, so it is safe to send again."""


class Poster(Protocol):
    """Posts the digest and announcements. It works without a listening connection."""

    platform: str
    language: str

    def discover_channels(self) -> None:
        """Save the watched channels to the store, for a digest sent while no daemon runs."""

    def limited_readers(self, channel: Channel) -> str:
        """Why a guest or an outsider may be reading there, or nothing."""

    def pages(self, report: Report) -> list[Report]:
        """The report, split into parts that each fit one message."""

    def post(self, channel: Channel, page: Report) -> None:
        """Raises NotDeliveredError, or AnchorsError if it may have been posted after all."""


@dataclass(frozen=True)
class ChatServices:
    settings: "Settings"
    store: "Store"
    clock: Clock
    worker: "CaptureWorker"
    commands: "Commands"
    understanding: "Understanding"
    listening: "Listening"


class ChatDoor(Protocol):
    def start(self) -> None:
        """Return once connecting has begun; it then reconnects by itself until stopped.

        Raises SettingsError if the platform rejects the credentials. An outage is no error.
        """

    def stop(self) -> None: ...


@dataclass(frozen=True)
class DoctorCheck:
    """One finding of `anchors doctor`."""

    subject: str
    ok: bool
    # What works or, if not ok, the cause and its fix.
    detail: str
