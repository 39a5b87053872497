"""Who gave a command, and what they may see."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.services.reports.report import Report
from intents.model import Channel

if TYPE_CHECKING:
    from intents.store.store import Store

LOCAL_PLATFORM = "local"


@dataclass(frozen=True, kw_only=True)
class Caller:
    """A full member of the team: doors refuse guests and external users before this."""

    platform: str
    user: str = field(repr=False)
    # Keys of the channels that they belong to. None: the operator, who can read the store itself.
    channels: frozenset[str] | None
    # Where it was typed, if that is a watched channel.
    channel: Channel | None = None
    language: str = "en"
    # Addressing the bot is how this platform's groups agree to share a decision.
    opts_in: bool = False


@dataclass(frozen=True)
class CommandReply:
    # For the caller alone.
    report: Report
    # For everyone in that channel: a new standing rule.
    announcements: tuple[tuple[Channel, Report], ...] = ()


def local_channel(name: str) -> Channel:
    """Where `replay` and `add` put intents. It counts as public, and as the channel of its name."""
    plain = name.strip().removeprefix("#").lower()
    return Channel(platform=LOCAL_PLATFORM, id=plain, name=plain)


def visible_channels(caller: Caller, store: "Store") -> frozenset[str] | None:
    if caller.channels is None:
        return None
    own = [channel for channel in store.channels.known() if channel.key in caller.channels]
    return caller.channels | {local_channel(channel.name).key for channel in own}


def operator(channel: Channel | None = None, user: str = "") -> Caller:
    """Whoever runs the command line."""
    return Caller(platform=LOCAL_PLATFORM, user=user, channels=None, channel=channel)
