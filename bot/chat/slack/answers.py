"""Slash commands and clicks: checked, run and answered privately, apart from capture."""

import logging
import threading
import time
from dataclasses import replace
from functools import partial

from bot.chat.lane import Lane, describe
from bot.chat.slack import blocks
from bot.chat.slack.api import SlackError
from bot.chat.slack.channels import joined_channels
from bot.chat.slack.connection import Envelope
from bot.chat.slack.pace import Pace
from bot.chat.slack.people import Standing
from bot.chat.slack.poster import SlackPoster
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import PLATFORM, Payload, part, parts, plain, string
from bot.services.chat.caller import Caller, CommandReply
from bot.services.reports.report import Report
from intents.errors import AnchorsError

THREADS = 4
MAX_WAITING = 100
LOOK_UP_PATIENCE_SECONDS = 20
# A response URL takes five posts.
MAX_PAGES = 5

REFUSED = "Only full members of this workspace can use this: not guests or external people."
UNVERIFIED = (
    "Slack did not confirm who you are and which channels you belong to, so nothing was done"
)
BUSY = "Too many commands are waiting. Try again in a moment."
CUT_SHORT = "{} more pages are not shown. Name a branch to see less: /anchors status BRANCH"

logger = logging.getLogger(__name__)


class _Request:
    """A command or a click. It is acknowledged once: with its answer, if that comes in time."""

    def __init__(self, envelope: Envelope, typed: str) -> None:
        body = envelope.payload
        self.typed = typed
        self.user = string(body, "user_id") or string(part(body, "user"), "id")
        self.team = string(body, "team_id") or string(part(body, "user"), "team_id")
        self.channel = string(body, "channel_id") or string(part(body, "channel"), "id")
        self.response_url = string(body, "response_url")
        self.acknowledged = threading.Event()
        self._acknowledge = envelope.acknowledge
        self._once = threading.Lock()

    def acknowledge(self, answer: Payload | None = None) -> bool:
        """False if it had been acknowledged already."""
        if not self._once.acquire(blocking=False):
            return False
        self.acknowledged.set()
        return self._acknowledge(answer)


class Answers:
    def __init__(self, team: SlackTeam, stopping: threading.Event, pace: Pace) -> None:
        self._team = team
        self._pace = pace
        services = team.services
        self._poster = SlackPoster(team.api, services.settings, services.store, services.clock)
        self._work = Lane("answering a command", stopping, capacity=MAX_WAITING, threads=THREADS)
        self._deadlines = Lane("acknowledging a command", stopping, capacity=10 * MAX_WAITING)
        self.threads = self._work.threads + self._deadlines.threads

    def command(self, envelope: Envelope) -> None:
        request = _Request(envelope, plain(string(envelope.payload, "text")))
        deadline = time.monotonic() + self._pace.acknowledge_within
        if not self._work.offer(partial(self._answer, request)):
            request.acknowledge(_private(Report(BUSY)))
        elif not self._deadlines.offer(partial(_acknowledge_by, deadline, request)):
            request.acknowledge()

    def click(self, envelope: Envelope) -> None:
        action = next(iter(parts(envelope.payload, "actions")), {})
        request = _Request(envelope, string(part(action, "selected_option") or action, "value"))
        # Left unacknowledged, a click shows the person a warning sign.
        if not request.typed or self._work.offer(partial(self._answer, request)):
            request.acknowledge()

    def _answer(self, request: _Request) -> None:
        try:
            report = self._announced(self._run(request))
        except Exception as error:
            logger.warning("a command failed: %s", describe(error))
            # The cause may name the store's host or path, which is for the operator's eyes.
            report = Report("That did not work. Try again; the bot's log has the cause.")
        pages = blocks.split(report)
        if hidden := len(pages[MAX_PAGES:]):
            notes = (*report.notes, CUT_SHORT.format(hidden))
            pages[MAX_PAGES - 1 :] = [replace(pages[MAX_PAGES - 1], notes=notes)]
        for page in pages:
            self._send(request, _private(page))

    def _run(self, request: _Request) -> CommandReply:
        try:
            caller = self._caller(request)
        except SlackError as error:
            logger.warning("refused a command: %s", error)
            return CommandReply(Report(f"{UNVERIFIED} ({error})."))
        if caller is None:
            return CommandReply(Report(REFUSED))
        return self._team.services.commands.run(caller, request.typed)

    def _caller(self, request: _Request) -> Caller | None:
        """Nothing is remembered: someone who has just left a channel no longer sees it."""
        team, user, patience = self._team, request.user, LOOK_UP_PATIENCE_SECONDS
        standing = user and team.people.standing(user, team=request.team, patience=patience)
        if standing is not Standing.MEMBER:
            return None
        joined = {each["id"] for each in joined_channels(team.api, patience=patience, user=user)}
        watched = {room.channel.id: room.channel for room in team.directory.watched()}
        return Caller(
            platform=PLATFORM,
            user=user,
            channels=frozenset(f"{PLATFORM}:{channel_id}" for channel_id in joined),
            channel=watched.get(request.channel) if request.channel in joined else None,
        )

    def _announced(self, reply: CommandReply) -> Report:
        notes = list(reply.report.notes)
        for channel, announcement in reply.announcements:
            try:
                for page in self._poster.pages(announcement):
                    self._poster.post(channel, page)
            except AnchorsError as error:
                notes.append(f"The announcement failed: {error}")
        return replace(reply.report, notes=tuple(notes))

    def _send(self, request: _Request, message: Payload) -> None:
        api = self._team.api
        if request.acknowledge(message):
            return
        if api.can_respond_at(request.response_url):
            # Or the answer to a click would replace the digest, for everyone.
            api.respond(request.response_url, {**message, "replace_original": False})
        else:
            shown = {"text": message["text"], "blocks": message["blocks"]}
            api.call("chat.postEphemeral", channel=request.channel, user=request.user, **shown)


def _acknowledge_by(deadline: float, request: _Request) -> None:
    request.acknowledged.wait(deadline - time.monotonic())
    request.acknowledge()


def _private(page: Report) -> Payload:
    return {**blocks.to_message(page), "response_type": "ephemeral"}
