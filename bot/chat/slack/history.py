"""Reads one channel's past. Every method raises SlackError rather than give half an answer."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from bot.chat.slack.api import SlackError
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import Payload, is_tombstone, string, to_time, to_timestamp
from intents.model import Channel
from intents.store.messages import LiveMessage

PATIENCE_SECONDS = 300
# How far back a reply's parent is looked for, where only its hash is stored.
MAX_SEARCHED_FOR_PARENT = 2_000
# Without links, a message's time is stored to the second.
_PRECISION = timedelta(seconds=1)


class UndecidedError(SlackError):
    """Slack answered, but that does not show whether the message stands."""

    def __init__(self) -> None:
        super().__init__("conversations.history", "out_of_reach")


class ChannelHistory:
    def __init__(self, team: SlackTeam, channel: Channel) -> None:
        self._team = team
        self._channel = channel
        self._key_of = team.services.store.keys.in_channel(channel.key)
        self._parents: dict[str, str] = {}

    def since(self, moment: datetime) -> Iterator[Payload]:
        """Newest first, without the replies in threads."""
        return self._read("conversations.history", oldest=to_timestamp(moment))

    def threads_alive(self, moment: datetime) -> set[str]:
        """Those that began before it and have a reply after it, among the latest messages."""
        earlier = self._read("conversations.history", latest=to_timestamp(moment))
        return {
            string(parent, "ts")
            for parent in islice(earlier, MAX_SEARCHED_FOR_PARENT)
            if (replied := to_time(string(parent, "latest_reply"))) and replied >= moment
        }

    def thread(self, parent: str, **period: object) -> Iterator[Payload]:
        try:
            yield from self._read("conversations.replies", ts=parent, **period)
        except SlackError as error:
            if error.code != "thread_not_found":
                raise

    def parent_of(self, live: LiveMessage) -> str | None:
        """The id of a reply's parent; None if the whole thread is gone."""
        if known := live.thread_id or self._parents.get(live.thread_key):
            return known
        earlier = self._read("conversations.history", latest=_around(live)["latest"])
        for message in islice(earlier, MAX_SEARCHED_FOR_PARENT):
            if self._key(message) == live.thread_key:
                return self._parents.setdefault(live.thread_key, string(message, "ts"))
        if next(earlier, None):
            raise UndecidedError
        return None

    def find(self, live: LiveMessage) -> Payload | None:
        """The message as it stands, or None if it was deleted."""
        if live.thread_key == live.key:
            near = self._read("conversations.history", **_around(live))
        else:
            parent = self.parent_of(live)
            near = self.thread(parent, **_around(live)) if parent else iter(())
        found = next((message for message in near if self._key(message) == live.key), None)
        return None if found is None or is_tombstone(found) else found

    def _key(self, message: Payload) -> str:
        return self._key_of(string(message, "ts"))

    def _read(self, method: str, **arguments: object) -> Iterator[Payload]:
        return self._team.api.items(
            method, "messages", patience=PATIENCE_SECONDS, channel=self._channel.id, **arguments
        )


def _around(live: LiveMessage) -> dict[str, str]:
    oldest, latest = live.sent_at - _PRECISION, live.sent_at + _PRECISION
    return {"oldest": to_timestamp(oldest), "latest": to_timestamp(latest)}
