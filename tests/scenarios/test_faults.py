"""The real daemon under faults: nothing acknowledged is lost or doubled, and no text is kept."""

import os
import random
import signal
import sqlite3
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

import psutil
import psycopg
import pytest

from intents.model import Action, Captured, Channel, Decision, Pointer, Source, chat_intent, utc_now
from intents.store import leadership
from intents.store.queries import Scope
from intents.store.store import Store
from tests.canary import CANARY, assert_absent
from tests.daemon import PATIENCE_SECONDS, Daemon, eventually
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.slack import FakeSlack
from tests.private_postgres import PrivatePostgres

DECISION = f"let's upgrade redis. {CANARY}"
FROM_CHAT = Scope(sources=(Source.CHAT,))


class Team:
    """A Slack workspace, a store, and the daemons started on them."""

    def __init__(self, stack, directory, store_url):
        self._stack, self._directory = stack, directory
        self.store_url = store_url
        self.slack = stack.enter_context(FakeSlack())
        self.infra = self.slack.add_channel("infra")
        self.daemons, self.decisions = [], []

    def start(self, **environment):
        usual = {"ANCHORS_STORE": self.store_url, "ANCHORS_LOG_LEVEL": "debug"}
        daemon = Daemon(self._directory, self.slack.environment | usual | environment)
        self._stack.callback(daemon.kill)
        self.daemons.append(daemon)
        return daemon

    def start_listening(self, **environment):
        daemon = self.start(**environment)
        daemon.wait_for_log("caught up with Slack")
        return daemon

    def decide(self):
        self.decisions.append(said := self.slack.say(self.infra, DECISION))
        return said

    @contextmanager
    def busy(self):
        done = threading.Event()

        def talk():
            while not done.wait(0.01):
                # Few enough unanswered at once that a slow machine is not buried.
                if len(self.decisions) > 5:
                    self.decisions[-5].acknowledged.wait(0.2)
                self.decide()
                self.slack.say(self.infra, f"anyone for lunch? {CANARY}")

        thread = threading.Thread(target=talk)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def store(self):
        return closing(Store(self.store_url, owns_schema=True))

    def stored(self):
        """How many intents each Slack message has."""
        with self.store() as store:
            intents = store.queries.every(FROM_CHAT, utc_now())
        links = (intent.link for intent in intents if intent.link)
        return Counter(f"{link[-16:-6]}.{link[-6:]}" for link in links)

    def acknowledged(self):
        return {said.ts for said in self.decisions if said.acknowledged.is_set()}

    def has_each_decision_once(self):
        wanted = Counter(said.ts for said in self.decisions)
        self.daemons[-1].eventually(lambda: self.stored().keys() >= wanted.keys())
        return self.stored() == wanted


@pytest.fixture
def team_on(repository, tmp_path):
    repository.commit("Start", {"pool.py": "SIZE = 10\n"})
    teams = []
    with ExitStack() as stack:

        def make(store_url=f"sqlite:///{tmp_path / 'intents.db'}"):
            teams.append(Team(stack, repository.path, store_url))
            return teams[-1]

        yield make
    assert_absent(tmp_path, *(daemon.log for team in teams for daemon in team.daemons))


@pytest.fixture
def postgres():
    with PrivatePostgres() as server:
        yield server


def test_daemons_started_together_and_killed_in_turn_under_load(team_on, store_url):
    team, moments = team_on(store_url), random.Random(7)
    living = [team.start() for _ in range(3)]
    assert sorted(daemon.role for daemon in living) == ["active", "standby", "standby"]
    team.slack.wait_until_connected()
    assert team.slack.sockets.connections_made == 1
    with team.busy():
        while len(living) > 1:
            active = eventually(lambda: next((d for d in living if d.role == "active"), None))
            active.wait_for_log("connected to Slack")
            team.decide().wait(PATIENCE_SECONDS)
            time.sleep(moments.uniform(0, 0.5))
            living.remove(active)
            # Frozen, so that no successor's backfill can hide a loss.
            for standby in living:
                standby.process.send_signal(signal.SIGSTOP)
            active.kill()
            assert team.acknowledged() <= team.stored().keys()
            for standby in living:
                standby.process.send_signal(signal.SIGCONT)
    assert team.has_each_decision_once()
    assert living[0].terminate() == 0


def test_a_database_crash_makes_it_let_go_of_chat_and_come_back(postgres, team_on):
    team = team_on(postgres.url)
    daemon = team.start_listening()
    with team.busy():
        team.decide().wait(PATIENCE_SECONDS)
        postgres.kill()
        team.decide()
        daemon.eventually(lambda: daemon.role == "standby" and not team.slack.sockets.connected)
    assert [daemon.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    postgres.start()
    assert team.has_each_decision_once()
    assert daemon.terminate() == 0
    assert_absent(postgres.directory / "server.log", postgres.directory / "pg_wal")


def test_a_holder_does_not_wait_for_ever_on_a_database_that_hangs(postgres, monkeypatch):
    monkeypatch.setattr(leadership, "ANSWER_SECONDS", 0.2)
    with (
        closing(Store(postgres.url, owns_schema=True)) as store,
        psycopg.connect(postgres.url) as db,
    ):
        lock = leadership.leadership_of(store.database)
        assert lock.acquire()
        [backend] = db.execute("SELECT pid FROM pg_locks WHERE locktype = 'advisory'").fetchone()
        os.kill(backend, signal.SIGSTOP)
        try:
            assert not lock.is_held()
            lock.release()
        finally:
            os.kill(backend, signal.SIGCONT)


def test_a_locked_store_keeps_slack_sending_and_loses_nothing(team_on, tmp_path):
    team = team_on()
    team.slack.sockets.retries = 0
    daemon = team.start_listening()
    with closing(sqlite3.connect(tmp_path / "intents.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        said = team.decide()
        assert team.slack.ask("status")
        daemon.wait_for_log("could not store an event.*database is locked")
        said.wait(PATIENCE_SECONDS)
    assert team.has_each_decision_once()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_disk_that_takes_no_more_keeps_slack_sending_and_loses_nothing(team_on):
    team = team_on()
    daemon = team.start_listening()
    team.decide().wait(PATIENCE_SECONDS)
    process = psutil.Process(daemon.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    said = team.decide()
    daemon.wait_for_log("could not store an event.*disk")
    said.wait(PATIENCE_SECONDS)
    process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert team.has_each_decision_once()


def test_dropped_and_silent_sockets_and_rate_limits_on_both_platforms(team_on):
    team = team_on()
    slack = team.slack
    slack.sockets.retries = 0
    with FakeDingTalk() as dingtalk:
        daemon = team.start_listening(**dingtalk.environment)
        mention = dingtalk.message(DECISION)
        dingtalk.wait_ack(dingtalk.deliver(mention))
        slack.limit("apps.connections.open")
        slack.limit("conversations.history")
        slack.drop_sockets()
        dingtalk.drop()
        team.decide()
        assert team.has_each_decision_once()
        assert slack.impatient_calls == 0
        dingtalk.wait_ack(dingtalk.deliver(mention))
        with team.store() as store:
            platforms = [i.channel.platform for i in store.queries.every(FROM_CHAT, utc_now())]
            assert sorted(platforms) == ["dingtalk", "slack"]

            def gaps():
                since = utc_now() - timedelta(hours=1)
                return {(gap.platform, gap.recovered) for gap in store.health.gaps_since(since)}

            # DingTalk has no history to read, so its gap must stay on show.
            daemon.eventually(lambda: gaps() == {("slack", True), ("dingtalk", False)})

        slack.silence_sockets()
        dingtalk.go_silent()
        team.decide()
        assert team.has_each_decision_once()
        assert "upgrade-kafka" in dingtalk.ask(f"let's upgrade kafka. {CANARY}")
        assert daemon.terminate() == 0


def test_a_digest_is_not_sent_again_when_its_sender_dies(team_on, repository):
    team = team_on()
    repository.write({"anchors.toml": '[digest]\ntime = "00:00"\ntimezone = "UTC"\n'})
    channel, now = Channel(platform="slack", id=team.infra, name="infra"), utc_now()
    pointer = Pointer(channel=channel, message=team.decide().ts)
    intent = chat_intent(
        Decision(Action.UPGRADE, ("redis",)), now, repository="shop", channel=channel
    )
    with team.store() as store:
        store.channels.save(channel, watched=True)
        store.messages.record(
            pointer, [Captured(intent, pointer)], sent_at=now, edited_at=None, now=now
        )
        store.digests.skip(channel.key, now.date() - timedelta(days=1), now - timedelta(days=1))
    team.slack.delays["chat.postMessage"] = 1
    sender = team.start()
    sender.eventually(lambda: team.slack.calls["chat.postMessage"])
    sender.kill()
    heir = team.start()
    heir.eventually(lambda: 'outcome="ok",task="digest"' in heir.get("/metrics").text)
    [post] = eventually(lambda: team.slack.posts)
    assert "upgrade-redis" in str(post)
    assert team.slack.calls["chat.postMessage"] == 1
