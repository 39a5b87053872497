"""Posts in a channel: the digest, and the announcement of a standing rule."""

from bot.chat.slack import blocks
from bot.chat.slack.api import SlackApi, SlackError
from bot.chat.slack.channels import Directory, has_outsiders
from bot.chat.slack.translate import PLATFORM, Payload, part
from bot.services.chat.door import NotDeliveredError
from bot.services.reports.report import Report
from bot.settings import Settings
from intents.model import Channel, Clock
from intents.store.store import Store

PATIENCE_SECONDS = 30
# Slack asks for a pause of up to a minute between pages of people.
_LISTING_PATIENCE_SECONDS = 90
_LIMITED = ("is_restricted", "is_ultra_restricted", "is_stranger")


class SlackPoster:
    platform = PLATFORM
    language = "en"

    def __init__(self, api: SlackApi, settings: Settings, store: Store, clock: Clock) -> None:
        self._api = api
        self._settings, self._store, self._clock = settings, store, clock

    def discover_channels(self) -> None:
        Directory(self._api, self._settings, self._store, self._clock).refresh()

    def limited_readers(self, channel: Channel) -> str:
        """Asked each time, since a guest can be added at any moment."""
        patience = _LISTING_PATIENCE_SECONDS
        try:
            # First, since such a channel's digest is tried each minute and listing people is slow.
            if self._is_shared(channel):
                return "it is shared with another organisation"
            pages = self._api.pages("conversations.members", patience=patience, channel=channel.id)
            unknown = {user for page in pages for user in page.get("members") or ()}
            if not unknown:
                raise SlackError("conversations.members", "unexpected_reply")
            # Not users.info, whose rate limit is needed to answer commands.
            for profile in self._api.items("users.list", "members", patience=patience):
                if profile.get("id") in unknown and _is_limited(profile):
                    return "it has a guest"
                unknown.discard(profile.get("id"))
                if not unknown:
                    return ""
        except SlackError as error:
            return f"it could not be checked for guests ({error})"
        return "it has someone from another workspace"

    def pages(self, report: Report) -> list[Report]:
        return blocks.split(report)

    def post(self, channel: Channel, page: Report) -> None:
        self._require_own_audience(channel)
        message = {**blocks.to_message(page), "unfurl_links": False, "unfurl_media": False}
        try:
            self._api.call(
                "chat.postMessage", patience=PATIENCE_SECONDS, channel=channel.id, **message
            )
        except SlackError as error:
            if error.is_certain:
                raise NotDeliveredError(f"not posted in #{channel.name}: {error}") from None
            raise

    def _require_own_audience(self, channel: Channel) -> None:
        """Asked each time: a channel can be shared at any moment."""
        try:
            is_shared = self._is_shared(channel)
        except SlackError as error:
            raise NotDeliveredError(f"not posted in #{channel.name}: {error}") from None
        if is_shared:
            raise NotDeliveredError(
                f"not posted in #{channel.name}: it is shared with another organisation"
            )

    def _is_shared(self, channel: Channel) -> bool:
        reply = self._api.call("conversations.info", patience=PATIENCE_SECONDS, channel=channel.id)
        return has_outsiders(part(reply, "channel"))


def _is_limited(profile: Payload) -> bool:
    return any(map(profile.get, _LIMITED)) and not profile.get("deleted")
