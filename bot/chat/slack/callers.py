"""Asks Slack who a person is and which channels they are in, before anything is shown to them."""

import logging

from bot.chat.slack.api import SlackError
from bot.chat.slack.channels import joined_channels
from bot.chat.slack.people import Standing
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import PLATFORM
from bot.services.chat.caller import Caller
from intents.errors import AnchorsError

LOOK_UP_PATIENCE_SECONDS = 20

REFUSED = "Only full members of this workspace can use this: not guests or external people."
UNVERIFIED = (
    "Slack did not confirm who you are and which channels you belong to, so nothing was done"
)
# The cause may name the store's host or path, which is for the operator's eyes.
FAILED = "That did not work. Try again; the bot's log has the cause."

logger = logging.getLogger(__name__)


class RefusedError(AnchorsError):
    """Its words are for the person who was refused."""


def find_caller(
    team: SlackTeam,
    user: str,
    *,
    their_team: str = "",
    channel: str = "",
    patience: float = LOOK_UP_PATIENCE_SECONDS,
) -> Caller:
    """Nothing is remembered: someone who has just left a channel no longer sees it."""
    try:
        standing = user and team.people.standing(user, team=their_team, patience=patience)
        if standing is not Standing.MEMBER:
            raise RefusedError(REFUSED)
        joined = {each["id"] for each in joined_channels(team.api, patience=patience, user=user)}
    except SlackError as error:
        logger.warning("refused a request: %s", error)
        raise RefusedError(f"{UNVERIFIED} ({error}).") from None
    watched = {room.channel.id: room.channel for room in team.directory.watched()}
    return Caller(
        platform=PLATFORM,
        user=user,
        channels=frozenset(f"{PLATFORM}:{channel_id}" for channel_id in joined),
        channel=watched.get(channel) if channel in joined else None,
    )
