"""Fills a menu as a person types into it. The choices travel in the acknowledgement."""

import threading
import time
from contextlib import suppress
from functools import lru_cache, partial

from bot.chat.lane import Lane
from bot.chat.slack import blocks
from bot.chat.slack.callers import RefusedError, find_caller
from bot.chat.slack.connection import Envelope
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import part, string
from bot.services.reports.report import Menu

MAX_WAITING = 20
THREADS = 2
# Each letter is a request, and Slack lists a person's channels about 50 times a minute.
REMEMBERED_SECONDS = 10
MAX_REMEMBERED = 100


class Searches:
    def __init__(self, team: SlackTeam, stopping: threading.Event) -> None:
        self._choices = team.services.understanding.choices
        self._caller = lru_cache(MAX_REMEMBERED)(
            lambda user, their_team, _: find_caller(team, user, their_team=their_team, patience=0)
        )
        self.lane = Lane("filling a menu", stopping, capacity=MAX_WAITING, threads=THREADS)

    def search(self, envelope: Envelope) -> None:
        if not self.lane.offer(partial(self._answer, envelope)):
            envelope.acknowledge(blocks.to_options([]))

    def _answer(self, envelope: Envelope) -> None:
        body, user = envelope.payload, part(envelope.payload, "user")
        period = time.monotonic() // REMEMBERED_SECONDS
        found: list[Menu] = []
        try:
            with suppress(RefusedError):
                caller = self._caller(string(user, "id"), string(user, "team_id"), period)
                found = self._choices(caller, string(body, "action_id"), string(body, "value"))
        finally:
            envelope.acknowledge(blocks.to_options(found))
