"""Slash commands and clicks: checked, run and answered privately, apart from capture."""

import logging
import threading
import time
from dataclasses import replace
from functools import partial

from bot.chat.lane import Lane, describe
from bot.chat.slack import blocks, replies
from bot.chat.slack.callers import FAILED, RefusedError, find_caller
from bot.chat.slack.connection import Envelope
from bot.chat.slack.home import Home
from bot.chat.slack.pace import Pace
from bot.chat.slack.poster import SlackPoster
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import Payload, part, parts, plain, string
from bot.services.chat.caller import CommandReply
from bot.services.reports.report import Report
from intents.errors import AnchorsError

THREADS = 4
MAX_WAITING = 100
# A response URL takes five posts.
MAX_PAGES = 5

BUSY = "Too many commands are waiting. Try again in a moment."
CUT_SHORT = "{} more pages are not shown. Name a branch to see less: /anchors status BRANCH"
_REPLACING = {"response_type": "ephemeral", "replace_original": True}

logger = logging.getLogger(__name__)


class _Request:
    """A command or a click. It is acknowledged once: with its answer, if that comes in time."""

    def __init__(self, envelope: Envelope, typed: str) -> None:
        body = envelope.payload
        self.typed = typed
        self.is_typed = "command" in body
        self.user = string(body, "user_id") or string(part(body, "user"), "id")
        self.team = string(body, "team_id") or string(part(body, "user"), "team_id")
        self.channel = string(body, "channel_id") or string(part(body, "channel"), "id")
        self.response_url = string(body, "response_url")
        # The decisions of the reply that was clicked, which is drawn again in its place.
        self.replaces: tuple[int, ...] = ()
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
    def __init__(self, team: SlackTeam, home: Home, stopping: threading.Event, pace: Pace) -> None:
        self._team = team
        self._home = home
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
        view = part(envelope.payload, "view")
        # Only what one person sees may be replaced: never the digest.
        if part(envelope.payload, "container").get("is_ephemeral"):
            request.replaces = replies.numbers_in(action)
        # Left unacknowledged, a click shows the person a warning sign.
        if not request.typed or (
            self._home.click(request.user, request.typed, view)
            if view.get("type") == "home"
            else self._work.offer(partial(self._answer, request))
        ):
            request.acknowledge()

    def _answer(self, request: _Request) -> None:
        try:
            messages = self._run(request)
        except RefusedError as refusal:
            messages = _pages(Report(str(refusal)))
        except Exception as error:
            logger.warning("a command failed: %s", describe(error))
            messages = _pages(Report(FAILED))
        for message in messages:
            self._send(request, message)

    def _run(self, request: _Request) -> list[Payload]:
        caller = find_caller(
            self._team, request.user, their_team=request.team, channel=request.channel
        )
        understanding = self._team.services.understanding
        outcome = self._announced(understanding.run(caller, request.typed))
        if not request.replaces:
            return _pages(outcome)
        redrawn = understanding.reply(caller, request.replaces, outcome=outcome) or outcome
        return [{**replies.to_message(redrawn, request.replaces), **_REPLACING}]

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
        # A click's acknowledgement cannot carry an answer.
        if request.acknowledge(message if request.is_typed else None) and request.is_typed:
            return
        if api.can_respond_at(request.response_url):
            # Or the answer to a click would replace the digest, for everyone.
            api.respond(request.response_url, {"replace_original": False, **message})
        else:
            shown = {"text": message["text"], "blocks": message["blocks"]}
            api.call("chat.postEphemeral", channel=request.channel, user=request.user, **shown)


def _acknowledge_by(deadline: float, request: _Request) -> None:
    request.acknowledged.wait(deadline - time.monotonic())
    request.acknowledge()


def _pages(report: Report) -> list[Payload]:
    pages = blocks.split(report)
    if hidden := len(pages[MAX_PAGES:]):
        notes = (*report.notes, CUT_SHORT.format(hidden))
        pages[MAX_PAGES - 1 :] = [replace(pages[MAX_PAGES - 1], notes=notes)]
    return [_private(page) for page in pages]


def _private(page: Report) -> Payload:
    return {**blocks.to_message(page), "response_type": "ephemeral"}
