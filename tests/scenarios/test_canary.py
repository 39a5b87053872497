"""A unique word goes into every kind of input, and must come out nowhere."""

import base64
import json
import os
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest

from intents.model import Channel
from intents.store.store import Store
from tests.canary import CANARY, assert_absent, sightings
from tests.daemon import ANCHORS, Daemon
from tests.fakes.slack import ALICE, BOB, FakeSlack
from tests.fakes.slack_blocks import control, controls
from tests.fakes.slack_socket import Delivery

DECISION = f"let's raise the redis pool for {CANARY}. The password is {CANARY}"
SAYINGS = (
    CANARY,
    DECISION,
    f"let's upgrade {CANARY}",
    f"let's migrate from {CANARY} to postgres on feat/{CANARY}",
    f"let's set `{CANARY}_TIMEOUT` to {CANARY}, see <https://{CANARY}.example/pull/1|{CANARY}>",
    f"把 {CANARY} 的超时调大",
    f"sysctl -w {CANARY}.timeout={CANARY}",
    f"code freeze on {CANARY} and `src/{CANARY}` until {CANARY} 5pm",
    f"the freeze on {CANARY} is lifted, and tracing is off for 2 {CANARY}",
    f"scratch that, not raising the {CANARY} pool after all",
    f"{DECISION} \ud83d\x00",
    f"{DECISION} " * 1_000,
)
VERBS = ("", "status", "add", "add upgrade redis on", "drop", "drop --since", "keep", "move 1")
VERBS += ("name 1", "name 1 redis", "link", "pause", "teach", "help", "keep 1 --until")
VERBS += ("confirm", "replies")


@pytest.fixture
def disk(tmp_path, repository):
    """Variables that put all that the program may write under tmp_path."""
    repository.commit("Start", {"README.md": "shop\n"})
    for folder in ("home", "temporary"):
        (tmp_path / folder).mkdir()
    home, temporary = str(tmp_path / "home"), str(tmp_path / "temporary")
    return {
        "ANCHORS_LOG_LEVEL": "debug",
        "ANCHORS_STORE": f"sqlite:///{tmp_path / 'intents.db'}",
        **dict.fromkeys(("HOME", "XDG_CACHE_HOME"), home),
        **dict.fromkeys(("TMPDIR", "SQLITE_TMPDIR"), temporary),
    }


def test_the_daemon_keeps_no_text(repository, tmp_path, disk):
    with FakeSlack() as slack:
        infra = slack.add_channel("infra", topic=CANARY)
        _converse(slack, infra, deliver=False)
        with Daemon(repository.path, disk | slack.environment) as daemon:
            daemon.wait_for_log("caught up with Slack")
            _converse(slack, infra, deliver=True)
            _send_malformed(slack, infra)
            answers = _command_and_click(slack, infra)
            surfaces = _use_reply_and_home(slack, infra)
            digest = _send_the_digest(slack, infra, disk)
            _fail_the_store(slack, infra, daemon, tmp_path / "intents.db")
            slack.failures["conversations.history"] = f"<html>{CANARY}</html>"
            slack.drop_sockets()
            daemon.wait_for_log("catching up with Slack failed: Slack's conversations.history")
            metrics = daemon.get("/metrics").text
            # Killed, so that it tidies nothing away.
            daemon.kill()
    assert b"redis" in (tmp_path / "intents.db-wal").read_bytes()
    assert "increase-redis-pool" in json.dumps(answers)
    assert_absent(
        tmp_path, daemon.log, digest, answers, surfaces, slack.ephemerals, slack.posts, metrics
    )


def test_detect_and_replay_keep_no_text(repository, tmp_path, tmp_path_factory, disk):
    good = [json.dumps({"text": text, "user": CANARY}) for text in SAYINGS[:10]]
    bad = [CANARY, f'{{"text": "{CANARY}', f'["{CANARY}"]', f'{{"{CANARY}": 1}}']
    bad += [json.dumps({"text": CANARY, name: [CANARY]}) for name in ("text", "user", "id")]
    bad += [json.dumps({"text": DECISION, "ts": CANARY}), f'{{"text": "{CANARY}\udcff"}}']
    export = tmp_path_factory.mktemp("input") / "export.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("channels.json", json.dumps([{"id": "C1", "name": "infra"}]))
        archive.writestr("infra/2026-01-01.json", json.dumps([{"text": DECISION, "ts": "1.5"}]))
        archive.writestr("infra/2026-01-02.json", f'[{{"text": {CANARY}')

    def run(*arguments, lines=(), exit_code):
        stdin = "\n".join(lines).encode(errors="surrogateescape")
        done = subprocess.run(
            [ANCHORS, *arguments], input=stdin, env=os.environ | disk, capture_output=True
        )
        assert done.returncode == exit_code, done.stderr
        return done.stdout + done.stderr

    outputs = [
        run("detect", "--json", DECISION, exit_code=0),
        run("detect", "--json", lines=good + bad, exit_code=2),
        run("replay", "-", lines=good + bad, exit_code=2),
        run("replay", export, "--store", exit_code=2),
        run("intents", "--all", "--json", exit_code=0),
    ]
    assert all(b"increase-redis-pool" in outputs[index] for index in (0, 1, 4))
    assert_absent(tmp_path, *outputs)


def test_the_search_finds_a_word_that_was_stored(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'deep' / 'intents.db'}")
    assert_absent(tmp_path)
    # A channel's name is stored, and overwriting it leaves the old one in the log.
    for name in (CANARY, "infra"):
        store.channels.save(Channel(platform="slack", id="C1", name=name), watched=True)
    with pytest.raises(AssertionError, match=r"intents\.db-wal"):
        assert_absent(tmp_path)
    store.close()


@pytest.mark.parametrize(
    "place",
    [
        f"error: {CANARY.upper()}",
        [{"blocks": [{"text": f"increase-{CANARY}"}]}],
        CANARY.encode("utf-16"),
        CANARY.encode().hex(),
        *(base64.b64encode(f"{lead}{CANARY} now".encode()) for lead in ("", "a", "ab")),
    ],
)
def test_the_search_finds_other_spellings(place):
    assert sightings("clean", place)


def _converse(slack, channel, *, deliver):
    extras = {"blocks": [{"text": CANARY}], "files": [{"name": CANARY}]}
    said = [slack.say(channel, text, deliver=deliver, **extras).ts for text in SAYINGS]
    slack.say(channel, DECISION, bot_id="B1", deliver=deliver)
    slack.say(channel, DECISION, subtype="channel_topic", deliver=deliver)
    slack.say(channel, f"let's upgrade mysql for {CANARY}", thread=said[0], deliver=deliver)
    slack.edit(channel, said[2], f"let's remove kafka for {CANARY}", deliver=deliver)
    slack.delete(channel, said[0], deliver=deliver)
    slack.delete(channel, said[3], deliver=deliver)
    proposal = slack.say(channel, f"should we upgrade nginx for {CANARY}?", deliver=deliver).ts
    slack.react(channel, proposal, CANARY, deliver=deliver)
    slack.react(channel, proposal, deliver=deliver)
    slack.say(channel, f"+1 {CANARY}", BOB, deliver=deliver)


def _send_malformed(slack, channel):
    for frame in (CANARY, f'{{"text": "{CANARY}', f'["{CANARY}"]', CANARY.encode() + b"\xff"):
        slack.send_frame(frame)
    message = {"type": "message", "channel": channel, "user": ALICE, "text": DECISION}
    slack.event(CANARY)
    slack.event({"type": CANARY})
    for name in ("ts", "thread_ts", "subtype", "edited", "user", "text"):
        slack.event({**message, "ts": slack.timestamp(), name: CANARY})
        slack.event({**message, "ts": slack.timestamp(), name: {CANARY: CANARY}})
    for subtype in ("message_changed", "message_deleted"):
        slack.event({**message, "subtype": subtype, "message": CANARY, "deleted_ts": CANARY})
    slack.deliver(Delivery(CANARY, {"type": CANARY, "actions": CANARY}))
    slack.say(channel, CANARY).wait()


def _command_and_click(slack, channel):
    status = slack.command("status")
    button = controls(status.answer())[0]
    asked = [slack.command(f"{verb} {CANARY}", channel=channel) for verb in VERBS]
    asked += [
        slack.command(f"add upgrade redis for {CANARY}", channel=channel),
        slack.command(f"{CANARY} " * 500),
        slack.command(CANARY, slack.add_user("U0GUEST", guest=True)),
        slack.click({**button, "value": f"move 1 {CANARY}"}),
        slack.click({**button, "action_id": CANARY}),
    ]
    for each in asked:
        each.answer()
    return [each.answers for each in (status, *asked)]


def _use_reply_and_home(slack, channel):
    slack.members[channel].add(user := slack.add_user("U0CAROL"))
    slack.say(channel, f"let's upgrade {CANARY}", user)
    unnamed = slack.reply_to(user)
    named = slack.press(unnamed, "Name it", user, typed=f"{CANARY} grafa")
    home = slack.open_home(user)
    seen = [unnamed, named, home, slack.press(home, "Pick a key", user, typed=CANARY)]
    search, button = control(unnamed, "Name it"), control(named, "Right")
    seen += [slack.search(search, CANARY), slack.search({**search, "action_id": CANARY})]
    for forged in ({"value": f"bind 1 {CANARY}"}, {"block_id": f"0:reply 1 {CANARY}"}):
        seen.append(slack.click(button | forged, user, channel, ephemeral=True).answer())
    forged_home = {
        "type": "home",
        "private_metadata": CANARY,
        "blocks": [{"type": "actions", "elements": [button | {"value": f"name 1 {CANARY}"}]}],
    }
    seen.append(slack.press(forged_home, "Right", user))
    assert all("upgrade-grafana" in json.dumps(each) for each in (named, home))
    return seen


def _send_the_digest(slack, channel, disk):
    slack.say(channel, f"don't upgrade postgres. The password is {CANARY}").wait()
    command, environment = [ANCHORS, "digest", "--send", "--json"], disk | slack.environment
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    assert "Rules about to lapse" in json.dumps(slack.posts)
    return done.stdout + done.stderr


def _fail_the_store(slack, channel, daemon, file):
    with closing(sqlite3.connect(file, isolation_level=None, timeout=30)) as store:
        store.execute(
            "CREATE TRIGGER full BEFORE INSERT ON intents BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
        said = slack.say(channel, DECISION)
        daemon.wait_for_log("could not store an event")
        assert_absent(slack.command(f"add upgrade node for {CANARY}", channel=channel).answer())
        store.execute("DROP TRIGGER full")
    daemon.eventually(lambda: slack.reactions(channel, said.ts) == {"anchor"})
