"""Posts in a channel: the digest, and the announcement of a standing rule."""

from bot.chat.slack import blocks
from bot.chat.slack.api import Api, SlackError
from bot.chat.slack.channels import Directory, has_outsiders
from bot.chat.slack.translate import PLATFORM, part
from bot.services.chat.door import NotDeliveredError
from bot.services.reports.report import Report
from bot.services.workspace import Workspace
from intents.model import Channel

PATIENCE_SECONDS = 30
# Slack answers for about 100 people a minute, and asks for up to a minute's pause.
MAX_CHECKED_MEMBERS = 1_000
_MEMBER_PATIENCE_SECONDS = 90
_LIMITED = ("is_restricted", "is_ultra_restricted", "is_stranger")


class SlackPoster:
    platform = PLATFORM
    language = "en"

    def __init__(self, api: Api, workspace: Workspace) -> None:
        self._api = api
        self._workspace = workspace

    def discover_channels(self) -> None:
        Directory(self._api, self._workspace).refresh()

    def limited_readers(self, channel: Channel) -> str:
        """Asked each time, since a guest can be added at any moment."""
        patience = _MEMBER_PATIENCE_SECONDS
        try:
            about = self._api.call("conversations.info", patience=patience, channel=channel.id)
            if part(about, "channel").get("is_org_shared"):
                return "it is shared with other workspaces"
            pages = self._api.pages("conversations.members", patience=patience, channel=channel.id)
            members = [user for page in pages for user in page.get("members") or ()]
            if not 0 < len(members) <= MAX_CHECKED_MEMBERS:
                return f"its {len(members):,} members cannot be checked for guests"
            for user in members:
                profile = part(self._api.call("users.info", patience=patience, user=user), "user")
                if not profile or (any(map(profile.get, _LIMITED)) and not profile.get("deleted")):
                    return "it has a guest"
        except SlackError as error:
            return f"it could not be checked for guests ({error})"
        return ""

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
            reply = self._api.call(
                "conversations.info", patience=PATIENCE_SECONDS, channel=channel.id
            )
        except SlackError as error:
            raise NotDeliveredError(f"not posted in #{channel.name}: {error}") from None
        if has_outsiders(part(reply, "channel")):
            raise NotDeliveredError(
                f"not posted in #{channel.name}: it is shared with another organisation"
            )
