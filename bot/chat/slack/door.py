"""Slack's door: puts its parts together, starts them and stops them."""

import logging
import threading
import time
from contextlib import suppress

from bot.chat.lane import logged
from bot.chat.slack.answers import Answers
from bot.chat.slack.api import SlackApi, SlackError
from bot.chat.slack.channels import Directory
from bot.chat.slack.connection import Connection, Envelope
from bot.chat.slack.credentials import APP_TOKEN, BOT_TOKEN
from bot.chat.slack.doctor import checks, scope_checks
from bot.chat.slack.feed import Feed
from bot.chat.slack.home import EVENTS as HOME_EVENTS
from bot.chat.slack.home import Home
from bot.chat.slack.intake import Intake
from bot.chat.slack.pace import Pace
from bot.chat.slack.people import People
from bot.chat.slack.poster import SlackPoster
from bot.chat.slack.replies import Replies
from bot.chat.slack.routes import Routes
from bot.chat.slack.searches import Searches
from bot.chat.slack.team import SlackTeam
from bot.chat.slack.translate import part
from bot.chat.slack.upkeep import DELIVERY, CatchUp, Heartbeat
from bot.services.chat.door import ChatDoor, ChatServices, DoctorCheck, OpenStore, Poster
from bot.settings import Settings
from intents.errors import AnchorsError
from intents.model import Clock
from intents.store.store import Store

# What is still running by then is waiting for Slack or the store, and acknowledges nothing.
STOP_SECONDS = 2

logger = logging.getLogger(__name__)


def make_door(services: ChatServices) -> ChatDoor:
    return SlackDoor(services, Pace())


def make_poster(settings: Settings, store: Store, clock: Clock) -> Poster:
    return SlackPoster(SlackApi(BOT_TOKEN, settings.slack.api_url), settings, store, clock)


def check(settings: Settings, open_store: OpenStore, _: Clock) -> list[DoctorCheck]:
    found = list(checks(settings))
    # A store that cannot be opened has a check of its own.
    with suppress(AnchorsError):
        store = open_store()
        known = store.health.conditions() if store else {}
        if DELIVERY in known:
            found.append(DoctorCheck("Slack events", False, str(known[DELIVERY].problem)))
    return found


class SlackDoor:
    def __init__(self, services: ChatServices, pace: Pace) -> None:
        self._services = services
        self._pace = pace
        self._stopping, self._behind = threading.Event(), threading.Event()
        url = services.settings.slack.api_url
        self._api = SlackApi(BOT_TOKEN, url, self._stopping)
        self._app_api = SlackApi(APP_TOKEN, url, self._stopping)
        self._connection = Connection(self, self._stopping, pace)
        self._heartbeat = Heartbeat(
            services.listening, self._connection, self._behind, self._stopping, pace
        )
        self._threads: list[threading.Thread] = []
        self._routes: Routes | None = None
        self._unused_url = self._problem = ""

    def start(self) -> None:
        # Both tokens are tried here, where a rejection can still be raised.
        try:
            self._api.identify()
            self._unused_url = self._app_api.socket_url()
        except SlackError as error:
            self.disconnected(str(error))
        self._start([self._heartbeat.thread, self._connection.thread])

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for event in (self._stopping, self._behind, self._heartbeat.wake):
            event.set()
        self._connection.hang_up()
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))

    def socket_url(self) -> str:
        url, self._unused_url = self._unused_url, ""
        self._routes = self._routes or self._sign_in()
        return url or self._app_api.socket_url()

    def connected(self) -> None:
        logger.info("connected to Slack")
        self._problem = ""
        self._heartbeat.connected()

    def disconnected(self, problem: str) -> None:
        if problem != self._problem:
            logger.warning("not connected to Slack: %s", problem)
        self._problem = problem
        self._heartbeat.disconnected(problem)

    def received(self, envelope: Envelope) -> None:
        with logged("routing an envelope"):
            if self._routes:
                self._routes.dispatch(envelope)

    def _sign_in(self) -> Routes:
        """Starts the parts that must know which workspace this is."""
        api, services, stopping = self._api, self._services, self._stopping
        home = api.identify()
        for finding in scope_checks(home, services.settings):
            if not finding.ok:
                logger.warning("%s", finding.detail)
        directory = Directory(
            api, services.settings, services.store, services.clock, on_new=self._behind.set
        )
        people = People(api, home)
        replies = Replies(api, people, services, stopping)
        feed = Feed(api, services, replies, stopping)
        team = SlackTeam(services, api, home, directory, people, feed)
        with logged("listing Slack's channels"):
            directory.refresh()
        # The catch-up waits for the connection, or what is said in between would be missed.
        self._behind.clear()
        intake = Intake(team, stopping, catch_up=self._behind.set)
        app_home, searches = Home(team, stopping), Searches(team, stopping)
        answers = Answers(team, app_home, stopping, self._pace)
        catch_up = CatchUp(team, self._connection, self._behind, stopping, self._pace)

        def hear(envelope: Envelope) -> None:
            catch_up.heard_event()
            is_for_home = part(envelope.payload, "event").get("type") in HOME_EVENTS
            (app_home.event if is_for_home else intake.accept)(envelope)

        routes = Routes(
            api.client,
            event=hear,
            command=answers.command,
            click=answers.click,
            search=searches.search,
        )
        for lane in (intake.lane, feed.marks, replies.lane, app_home.lane, searches.lane):
            self._start(lane.threads)
        self._start([*answers.threads, catch_up.thread])
        return routes

    def _start(self, threads: list[threading.Thread]) -> None:
        for thread in threads:
            thread.start()
            self._threads.append(thread)
