"""Sixty people, a loopback Slack, a loopback GitHub with an app, and the daemon between them."""

import sys
from contextlib import ExitStack, closing
from datetime import timedelta
from multiprocessing.connection import Client
from pathlib import Path
from tempfile import TemporaryDirectory

from intents.store.store import Store
from intents.store.tokens import Grant, Tokens
from tests.clock import FakeClock
from tests.daemon import Daemon, eventually
from tests.fakes.forge import OWNER
from tests.fakes.forge_projects import make_repository
from tests.fakes.github import FakeGitHub
from tests.fakes.github_app import APP_ID, FakeApp, pem
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import BOT
from tests.fakes.slack_blocks import shown
from tests.team.serve import MONDAY
from tests.team.services import BRANCHES_EACH, NAMES, files_of

PEOPLE = tuple(f"U{number:08}" for number in range(60))
# The only members of the private channel.
INSIDERS = PEOPLE[50:]
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
PATIENCE_SECONDS = 600
_ROOT = Path(__file__).parents[2]
_SERVE = (sys.executable, "-m", "tests.team.serve")
_CONFIG = """
channels = ["infra", "ops", "security"]

[sync]
interval = 86400

[digest]
timezone = "UTC"
days = ["mon", "tue", "wed", "thu", "fri"]

[[repositories]]
organization = "{url}/{owner}"
forge = "github"
app_id = {app_id}
"""


class _Slack(FakeSlack):
    def __init__(self, clock):
        super().__init__()
        self._clock = clock
        # Nothing is lost on loopback, and a repeat would depend on the machine's speed.
        self.sockets.retries = 0

    def timestamp(self, at=None):
        now = int((at or self._clock()).timestamp()) * 10**6
        self._last_microsecond = max(self._last_microsecond + 1, now)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))


class World(ExitStack):
    """It is Monday, 08:00 UTC. `home` holds all that the daemon writes, bar a PostgreSQL store."""

    def __init__(self, folder, store_url=None, files=files_of):
        super().__init__()
        self.clock, self.home, self._hosted = FakeClock(MONDAY), folder / "home", folder / "hosted"
        self.home.mkdir()
        self.store_url = store_url or f"sqlite:///{self.home / 'intents.db'}"
        self.slack, self.github = _Slack(self.clock), FakeGitHub(self.clock)
        self.app = FakeApp(self.github)
        self.projects = {name: self.host(name, files(name), BRANCHES_EACH) for name in NAMES}
        for person in PEOPLE:
            self.slack.add_user(person)
        self.infra = self.slack.add_channel("infra", members=(*PEOPLE, BOT))
        self.ops = self.slack.add_channel("ops", members=(*PEOPLE, BOT))
        self.security = self.slack.add_channel("security", members=(*INSIDERS, BOT), private=True)

    def start(self, **variables):
        """Returns once every repository has been read, and chat is caught up with."""
        self.enter_context(self.slack)
        self.enter_context(self.github)
        with closing(Store(self.store_url, owns_schema=True)) as store:
            self._token = Tokens(store.database).create(Grant("agents", (), MONDAY))
        config = self.home / "anchors.toml"
        config.write_text(_CONFIG.format(url=self.github.url, owner=OWNER, app_id=APP_ID))
        # Not under `home`: a socket's path must be short.
        socket = f"{self.enter_context(TemporaryDirectory())}/socket"
        variables |= self.slack.environment | {
            **dict.fromkeys(("HOME", "TMPDIR", "SQLITE_TMPDIR", "XDG_CACHE_HOME"), self.home),
            "ANCHORS_CONFIG": config,
            "ANCHORS_STORE": self.store_url,
            "ANCHORS_DATA_DIRECTORY": self.home / "data",
            "GITHUB_APP_PRIVATE_KEY": pem(),
            "PYTHONPATH": _ROOT,
            "TEAM_SOCKET": socket,
        }
        self.daemon = Daemon(self.home, variables, prefix=_SERVE)
        self.callback(self.daemon.kill)
        self.daemon.eventually(self._is_listening, PATIENCE_SECONDS)
        self._orders = self.enter_context(Client(socket))
        # The first turn of the digests may have come before the channels were known.
        self.run("digest")

    def host(self, name, files, branches=0):
        at = self.clock() - timedelta(days=10)
        repository = make_repository(self._hosted / name, at, files, branches)
        return self.github.add(f"{OWNER}/{name}", repository)

    def at(self, day, time):
        hour, minute = map(int, time.split(":"))
        self.move_to(MONDAY.replace(hour=hour, minute=minute) + timedelta(days=DAYS.index(day)))

    def move_to(self, moment):
        assert moment >= self.clock()
        self.clock.now = moment
        self._order(moment)

    def run(self, job):
        """Give one of the daemon's jobs a turn."""
        self._order(job)

    def sync(self):
        """Five minutes later. Returns the requests that GitHub got, git's too."""
        self.move_to(self.clock() + timedelta(minutes=5))
        self.github.requests.clear()
        self.run("sync")
        return self.github.requests

    def evening(self, day):
        """The words of that day's digests, by channel. The job has two turns."""
        self.at(day, "21:00")
        before = len(self.slack.posts)
        for job in ("heard", "digest", "retention", "digest"):
            self.run(job)
        sent = self.slack.posts[before:]
        return {
            channel: "\n".join(shown(each) for each in sent if each["channel"] == channel)
            for channel in {each["channel"] for each in sent}
        }

    def push(self, name, branch, message, files):
        repository = self.projects[name].repository
        repository.switch(branch)
        return repository.commit(message, files, at=self.clock())

    def say(self, person, channel, text, **more):
        return self.slack.say(channel, text, person, **more).wait(PATIENCE_SECONDS)

    def api(self, path, **query):
        """As an agent's laptop asks."""
        headers = {"Authorization": f"Bearer {self._token}"}
        return self.daemon.get(path, params=query, headers=headers).raise_for_status().json()

    def _order(self, order):
        self._orders.send(order)
        eventually(lambda: self._orders.poll(1), PATIENCE_SECONDS, lambda: self.daemon.log)
        self._orders.recv()

    def _is_listening(self):
        assert self.daemon.process.poll() is None, self.daemon.log
        return all(each in self.daemon.log for each in ("ready: active", "caught up with Slack"))
