"""A unique word goes into all that an agent sends its hooks, and must be kept nowhere."""

import json
import os
import socket
import subprocess

import pytest

from bot.agents.formats import EVENTS
from tests.bot.agents.team import decide, live
from tests.bot.agents.test_hook import PATIENT
from tests.canary import CANARY, assert_absent

SAID = f"raise the redis pool in config.yaml for {CANARY} \ud83d"
SENT = {
    "session_id": CANARY,
    "prompt": SAID,
    "last_assistant_message": SAID,
    "tool_name": CANARY,
    "tool_input": {"file_path": "config.yaml", "content": f"pool: 5 # {SAID}\n"},
}


@pytest.fixture
def hook(repository, tmp_path):
    repository.commit("Start", {"config.yaml": "pool: 10\n"})
    decide(repository, live("increase", "redis", "pool", key="config.yaml::pool", branch="main"))
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR"), str(tmp_path))

    def run(event, **variables):
        done = subprocess.run(
            [*PATIENT, "agent", "hook", "claude", event],
            input=json.dumps(SENT),
            env=os.environ | places | variables,
            capture_output=True,
            text=True,
            check=True,
        )
        assert_absent(done.stdout, done.stderr, tmp_path)
        return done.stdout

    return run


def test_no_hook_keeps_or_repeats_it(hook):
    said = {event: hook(event) for event in EVENTS if event != "edited"}
    assert "what this prompt names" in said["prompt"]
    assert "is lowered" in said["edit"]


def test_the_daemon_is_not_sent_it(hook):
    with socket.create_server(("127.0.0.1", 0)) as daemon:
        url = f"http://127.0.0.1:{daemon.getsockname()[1]}"
        hook("prompt", ANCHORS_STORE=url, ANCHORS_STORE_TOKEN="token")
        with daemon.accept()[0] as connection:
            asked = connection.recv(2**16)
    assert asked.startswith(b"GET /v1/briefing")
    assert_absent(asked)
