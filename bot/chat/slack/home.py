"""App Home: the decisions of a person's channels, drawn anew each time it is opened or clicked."""

import logging
import threading
from functools import partial

from bot.chat.lane import Lane, describe
from bot.chat.slack import blocks
from bot.chat.slack.api import SlackError
from bot.chat.slack.callers import FAILED, RefusedError, find_caller
from bot.chat.slack.connection import Envelope
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import Payload, part, string
from bot.services.reports.report import Report

EVENTS = ("app_home_opened", "member_left_channel")
MAX_WAITING = 200
PATIENCE_SECONDS = 30
# What views.publish answers for an app whose Home tab is off.
NOT_ENABLED = "not_enabled"

logger = logging.getLogger(__name__)


class Home:
    def __init__(self, team: SlackTeam, stopping: threading.Event) -> None:
        self._team = team
        # One thread, so that an older view never replaces a newer one.
        self.lane = Lane("drawing App Home", stopping, capacity=MAX_WAITING)

    def event(self, envelope: Envelope) -> None:
        envelope.acknowledge(None)
        event = part(envelope.payload, "event")
        user = string(event, "user")
        if user and user != self._team.home.bot_user and self._concerns_home(event):
            self.lane.offer(partial(self._draw, user, "", 1))

    def click(self, user: str, typed: str, view: Payload) -> bool:
        """False if too many are waiting."""
        page = string(view, "private_metadata")
        number = int(page) if page.isdecimal() and len(page) < 10 else 1
        return self.lane.offer(partial(self._draw, user, typed, number))

    def _concerns_home(self, event: Payload) -> bool:
        if event.get("type") == "app_home_opened":
            return event.get("tab") == "home"
        # Slack keeps the last view, which would go on showing the channel that they have left.
        watched = {room.channel.id for room in self._team.directory.watched()}
        return string(event, "channel") in watched

    def _draw(self, user: str, typed: str, page: int) -> None:
        try:
            caller = find_caller(self._team, user)
            report, page = self._team.services.understanding.overview(caller, page, typed)
        except RefusedError as refusal:
            report = Report(str(refusal))
        except Exception as error:
            logger.warning("App Home could not be filled: %s", describe(error))
            report = Report(FAILED)
        view = {**blocks.to_home(report), "private_metadata": str(page)}
        try:
            self._team.api.call("views.publish", patience=PATIENCE_SECONDS, user_id=user, view=view)
        except SlackError as error:
            if error.code not in (NOT_ENABLED, "stopping"):
                raise
