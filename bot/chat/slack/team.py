"""The Slack workspace that the door has signed in to, as the door's parts share it."""

from dataclasses import dataclass

from bot.chat.slack.api import Installation, SlackApi
from bot.chat.slack.channels import Directory
from bot.chat.slack.feed import Feed
from bot.chat.slack.people import People
from bot.services.chat.door import ChatServices
from intents.model import Channel
from intents.store.messages import LiveMessage


@dataclass(frozen=True)
class SlackTeam:
    services: ChatServices
    api: SlackApi
    home: Installation
    directory: Directory
    people: People
    feed: Feed

    def live_messages(self, channel: Channel) -> list[LiveMessage]:
        return self.services.store.messages.live(channel.key, self.services.clock())
