import sqlite3
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import pytest

from bot.chat.slack.door import SlackDoor
from bot.chat.slack.pace import Pace
from bot.resources import Resources
from bot.services.chat.capture import Capture
from bot.services.chat.capture_worker import CaptureWorker
from bot.services.chat.commands import Commands
from bot.services.chat.door import ChatServices
from bot.services.chat.listening import Listening
from bot.services.chat.understanding import Understanding
from bot.settings import Settings
from bot.wiring import make_catalog
from intents.model import utc_now
from intents.store.queries import Scope
from tests.daemon import eventually
from tests.fakes.slack import FakeSlack

BRISK = Pace(reconnect=0.02, longest_reconnect=0.1, heartbeat=0.1, retry=0.05, longest_retry=0.1)


class Bot:
    """The door and the real services behind it, in this process."""

    def __init__(self, slack, caplog):
        self._slack, self._caplog = slack, caplog
        self._running = ExitStack()

    def start(self, *, pace=None, clock=utc_now, wait=True, **settings):
        self.stop()
        self.resources = Resources(None, settings=Settings(**settings), clock=clock)
        resources = self._running.enter_context(self.resources)
        self.store = resources.store
        resources.require_repositories()
        loaded, clock = resources.settings, resources.clock
        catalog = make_catalog(resources)
        catalog.refresh()
        worker = CaptureWorker(
            Capture(resources.store, resources.clock, catalog), catalog.refresh_branches
        )
        self._running.callback(worker.stop)
        commands = Commands(self.store, clock, catalog, loaded.maintainers)
        services = ChatServices(
            loaded,
            self.store,
            clock,
            worker,
            commands,
            Understanding(self.store, clock, catalog, commands),
            Listening(self.store, clock, loaded.share_private),
        )
        self.door = SlackDoor(services, replace(BRISK, **(pace or {})))
        self._running.callback(self.door.stop)
        with self.catching_up() if wait else ExitStack():
            self.door.start()
        if wait:
            self._slack.wait_until_connected()

    def stop(self):
        self._running.close()

    @contextmanager
    def catching_up(self):
        before = self._catch_ups()
        yield
        self.wait(lambda: self._catch_ups() > before)

    @contextmanager
    def store_locked(self):
        with closing(sqlite3.connect(self.store.database.file, isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            yield

    def wait(self, condition):
        return eventually(condition, 20, explain=lambda: self._caplog.text[-2000:])

    def wait_for_log(self, words):
        self.wait(lambda: words in self._caplog.text)

    def intents(self):
        return self.store.queries.every(Scope(), self.resources.clock())

    def tags(self):
        return sorted(intent.tag for intent in self.intents())

    def watched(self):
        return [channel.name for channel in self.store.channels.known(watched_only=True)]

    def _catch_ups(self):
        return self._caplog.messages.count("caught up with Slack")


@pytest.fixture
def slack(monkeypatch):
    with FakeSlack() as fake:
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
def infra(slack):
    return slack.add_channel("infra")


@pytest.fixture
def bot(slack, infra, repository, caplog):
    """Not yet started."""
    repository.commit("Start", {"README.md": "shop\n"})
    repository.git("branch", "feat/session")
    caplog.set_level("INFO", "bot")
    created = Bot(slack, caplog)
    yield created
    created.stop()
