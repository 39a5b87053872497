"""The hook as an agent runs it: a process, with JSON in and out."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from intents.model import CHAT_LIFETIME, utc_now
from tests.anchors.pack.shop import intent
from tests.background import finished
from tests.bot.agents.team import decide
from tests.canary import CANARY, assert_absent
from tests.repository import Repository


def with_deadline(seconds):
    no_grace = "from bot.services.hooks import agent_delivery as d; d.GRACE_SECONDS = 0"
    setting = f"{no_grace}; from bot.agents import hook; hook.ANSWER_SECONDS = {seconds}"
    return (sys.executable, "-c", f"{setting}; from bot.cli.main import main; main()")


# A busy machine must not decide what these tests see.
PATIENT = with_deadline(60)


def run(agent="claude", event="start", sent=b"{}", program=PATIENT, options=()):
    data = sent if isinstance(sent, bytes) else json.dumps(sent).encode()
    command = [*program, "agent", "hook", agent, event, *options]
    done = subprocess.run(command, input=data, capture_output=True, timeout=90)
    assert done.returncode == 0, done.stderr
    assert_absent(done.stdout.decode(), done.stderr.decode())
    return json.loads(done.stdout) if done.stdout else None


def context(**options):
    return run(**options)["hookSpecificOutput"]["additionalContext"]


class Text:
    def __init__(self, part):
        self.part = part

    def __eq__(self, text):
        return self.part in text


PACK, NEWS = Text("# Context pack for `feat/session`"), Text("- `increase-redis-pool`")


def specific(event, text):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def test_each_agent_is_answered_in_its_own_form_and_no_prompt_is_kept(shop):
    sent = {"session_id": "s", "source": "compact", "prompt": CANARY, "transcript_path": None}
    to_cursor = {"conversation_id": "c", "prompt": CANARY}
    assert run("codex", "start", sent) == specific("SessionStart", PACK)
    assert run("cursor", "start", to_cursor) == {"additional_context": PACK}
    assert run("copilot", "start", {"initialPrompt": CANARY}) == {"additionalContext": PACK}
    decide(shop, intent(decided_at=utc_now(), expires_at=utc_now() + CHAT_LIFETIME))
    assert run("codex", "prompt", sent) == specific("UserPromptSubmit", NEWS)
    assert run("cursor", "prompt", to_cursor) == {"continue": True, "additional_context": NEWS}
    assert run("codex", "prompt", sent) is None
    assert_absent(shop.path)


@pytest.mark.parametrize(
    "sent", [b"", b"\xff{" + CANARY.encode(), b"[1]", {"session_id": [], "cwd": "\0"}]
)
def test_bad_input_still_gets_the_pack(shop, sent):
    assert context(sent=sent) == PACK


def test_input_that_never_ends_is_not_waited_for(shop):
    command = [*PATIENT, "agent", "hook", "claude", "prompt"]
    with Path("/dev/zero").open("rb") as flood:
        for source in (subprocess.PIPE, flood):
            with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE) as hook:
                assert hook.stdout.read() == b""
            assert hook.returncode == 0


def test_outside_a_repository_it_is_silent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run() is None


def test_bad_settings_are_named_at_the_start_only(shop):
    shop.write({"anchors.toml": "store = "})
    assert "anchors.toml is not valid TOML" in context(sent={"session_id": "s"})
    assert run(event="prompt", sent={"session_id": "s"}) is None


@pytest.mark.parametrize("hangs", [False, True])
def test_a_dead_or_hanging_daemon_gives_safe_mode(shop, monkeypatch, hangs):
    with socket.socket() as daemon:
        daemon.bind(("127.0.0.1", 0))
        if hangs:
            daemon.listen()
        monkeypatch.setenv("ANCHORS_STORE", f"http://127.0.0.1:{daemon.getsockname()[1]}")
        monkeypatch.setenv("ANCHORS_STORE_TOKEN", "token")
        text = context()
    assert "mode safe" in text
    assert "function getSession" in text


def test_the_deadline_ends_a_wait_that_has_no_timeout(shop, tmp_path, monkeypatch):
    os.mkfifo(blocked := tmp_path / "store-url")
    monkeypatch.setenv("ANCHORS_STORE_FILE", str(blocked))
    text = context(program=with_deadline(4))
    blocked.write_text("")
    if "mode safe" not in text:
        assert "longer than a hook may wait" in text
        finished(shop.path, "index")


def test_it_follows_into_a_worktree_but_not_into_another_repository(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.path))
    shop.git("worktree", "add", "-q", "-b", "other", tmp_path / "tree")
    assert "pack for `other`" in context(sent={"cwd": str(tmp_path / "tree" / "src")})
    stranger = Repository.create(tmp_path / "stranger", {"a.py": ""})
    assert context(sent={"cwd": str(stranger.path)}) == PACK
    assert not (stranger.path / ".git/anchors").exists()


def test_cursor_does_not_get_the_pack_twice(shop, anchors, monkeypatch):
    monkeypatch.setenv("CURSOR_VERSION", "3.20.17")
    anchors("agent", "install", "cursor")
    assert run("claude") is None
