import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest

from bot.resources import Resources, briefing_reader
from bot.services.chat.capture import Capture
from bot.services.chat.events import Message
from bot.services.hooks.agent_delivery import AgentDelivery
from bot.services.hooks.checkout import find_checkout
from bot.wiring import make_catalog
from intents.model import Channel, Pointer, utc_now
from intents.store import database
from intents.store.queries import Scope

INFRA = Channel(platform="slack", id="C0INFRA", name="infra")
OPS = Channel(platform="slack", id="C0OPS", name="ops")
TS = "1700000000.000100"
LINK = "https://team.slack.example/archives/C0INFRA/p1700000000000100"

on_sqlite = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


class Chat:
    def __init__(self, resources):
        self.store = resources.store
        self._capture = Capture(resources.store, resources.clock, make_catalog(resources))
        self._earlier = utc_now() - timedelta(hours=1)

    def hear(self, subject, message, channel=INFRA, at=None):
        pointer = Pointer(channel=channel, message=message)
        text = f"let's upgrade {subject}"
        self._capture.handle(Message(pointer=pointer, text=text, sent_at=at or self._earlier))

    def backfill(self):
        self.hear("memcached", TS)
        self.hear("kafka", "2")
        self.hear("nginx", "3", OPS)

    @property
    def subjects(self):
        return {i.decision.subjects[0] for i in self.store.queries.every(Scope(), utc_now())}


@pytest.fixture
def chat(store_url, repository, monkeypatch, request):
    monkeypatch.setenv("ANCHORS_STORE", store_url)
    monkeypatch.setenv("ANCHORS_LINKS", getattr(request, "param", "true"))
    with Resources(None, owns_schema=True) as resources:
        chat = Chat(resources)
        chat.backfill()
        assert chat.subjects == {"memcached", "kafka", "nginx"}
        yield chat


def test_a_channel_stays_forgotten_but_is_still_heard(chat, anchors):
    ahead = utc_now() + timedelta(minutes=2)
    chat.hear("redis", "4", at=ahead)
    assert anchors("forget", "--channel", "#Infra").stdout == "Erased 3 intents.\n"
    chat.backfill()
    chat.hear("redis", "4", at=ahead)
    chat.hear("postgres", "missed while the daemon was down")
    assert chat.subjects == {"nginx"}
    chat.hear("terraform", "5", at=utc_now())
    assert chat.subjects == {"nginx", "terraform"}


@on_sqlite
@pytest.mark.parametrize("chat", ["true", "false"], indirect=True, ids=["links", "no links"])
@pytest.mark.parametrize(
    "words",
    [
        ("--message", TS),
        ("--channel", "C0INFRA", "--message", f" {TS}\r"),
        ("--link", f"<{LINK}?thread_ts=1699999999.000100&cid=C0INFRA>"),
    ],
)
def test_a_message_leaves_no_byte_and_does_not_come_back(chat, anchors, words, tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "store").glob("*[bl]"))

    chat.hear("memcached", TS)
    assert b"memcached" in (tmp_path / "store/intents.db-wal").read_bytes()
    assert anchors("forget", *words).stdout == "Erased 1 intent.\n"
    assert b"kafka" in stored()
    assert b"memcached" not in stored()
    assert TS.encode() not in stored()
    chat.backfill()
    assert chat.subjects == {"kafka", "nginx"}


@pytest.mark.parametrize("words", [("--message", TS), ("--link", LINK)])
def test_a_message_is_forgotten_without_the_daemons_hash_key(chat, anchors, monkeypatch, words):
    monkeypatch.setenv("ANCHORS_HASH_KEY", "not the daemon's")
    assert anchors("forget", *words).stdout == "Erased 1 intent.\n"
    chat.backfill()
    assert chat.subjects == {"kafka", "nginx"}


@on_sqlite
def test_a_running_pause_outlasts_forgetting(chat, anchors):
    chat.store.channels.save(INFRA, watched=True)
    chat.store.channels.pause(INFRA.key, utc_now(), utc_now() + timedelta(hours=1))
    anchors("forget", "--channel", "infra")
    chat.hear("redis", "4", at=utc_now())
    assert chat.subjects == {"nginx"}


@on_sqlite
def test_an_unclear_request_erases_nothing(chat, anchors):
    chat.hear("redis", "2", Channel(platform="dingtalk", id="cid1", name="infra"))
    for words, cause in (
        ((), "give --channel"),
        (("--channel", "ops", "--message", ""), "is empty"),
        (("--channel", "ops", "--link", LINK), "--link alone"),
        (("--channel", "infra"), "dingtalk:cid1"),
        (("--channel", "infar"), "no channel called infar"),
        (("--message", "2"), "several channels"),
        (("--link", LINK.rpartition("/")[0]), "message's link"),
    ):
        assert cause in anchors("forget", *words, exit_code=2).stderr
    assert len(chat.subjects) == 4


@on_sqlite
def test_it_says_so_when_a_reader_keeps_copies_in_the_log(chat, anchors, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    with closing(sqlite3.connect(chat.store.database.file)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM intents").fetchone()
        assert "-wal file" in anchors("forget", "--link", LINK, exit_code=2).stderr
    assert anchors("forget", "--link", LINK).stdout == "Erased 0 intents.\n"


def agent_files(repository):
    files = (repository.path / ".git/anchors").rglob("*")
    return b"".join(file.read_bytes() for file in files if file.is_file())


def hook(repository, now):
    read = briefing_reader(None, repository.path)
    return AgentDelivery(
        find_checkout(repository.path), None, "main", now, time.monotonic() + 60, read
    )


@on_sqlite
@pytest.mark.parametrize("from_elsewhere", [False, True])
def test_what_agents_hooks_hold_is_erased_too(
    chat, repository, anchors, tmp_path, monkeypatch, from_elsewhere
):
    # Hooks fork, which an open SQLite connection does not survive.
    chat.store.close()
    repository.commit("Start", {"a.py": ""})
    anchors("index")
    hook(repository, utc_now()).at_start("unconcerned")
    for subject in ("memcached", "kafka"):
        anchors("move", f"upgrade-{subject}", "main")
    assert "upgrade-memcached" in hook(repository, utc_now()).at_start("told")
    assert agent_files(repository).count(b"upgrade-memcached") == 2
    with monkeypatch.context() as there:
        if from_elsewhere:
            there.chdir(tmp_path)
            there.setenv("ANCHORS_REPOSITORIES", '[{"path": "shop"}]')
        anchors("forget", "--link", LINK)
    assert b"memcached" not in agent_files(repository)
    news = hook(repository, utc_now()).at_prompt("told")
    assert "An earlier decision was erased" in news
    assert ("upgrade-kafka" in news, "memcached" in news) == (True, False)
    assert hook(repository, utc_now()).at_prompt("told") == ""


@on_sqlite
def test_forgetting_a_person_erases_their_settings_and_no_decision(chat, anchors):
    before = chat.subjects
    chat.store.team.set_quiet("U0ANA", True)
    assert "Erased 1 setting." in anchors("forget", "--user", "U0ANA").output
    assert (chat.store.team.is_quiet("U0ANA"), chat.subjects) == (False, before)
    assert before
