"""Starting and stopping the real process. tests/scenarios/test_faults.py breaks it."""

import json
import socket

import pytest

from intents.errors import StoreError
from intents.store.store import Store
from tests.daemon import Daemon
from tests.fakes.dingtalk import FakeDingTalk
from tests.fakes.slack import FakeSlack
from tests.repository import Repository


def test_without_chat_it_syncs_a_mirror_and_serves_a_laptop(
    repository, tmp_path, anchors, monkeypatch
):
    repository.commit("Start", {"pool.py": "def connect(): ...\n"})
    home = tmp_path / "server"
    home.mkdir()
    (home / "anchors.toml").write_text(f'[[repositories]]\nurl = "file://{repository.path}"\n')
    anchors("trust", "--config", home / "anchors.toml")
    environment = {"ANCHORS_LOG_FORMAT": "json", "ANCHORS_SYNC__INTERVAL": 0.2}
    with Daemon(home, environment) as daemon:
        assert "no chat platform is configured" in daemon.log
        assert daemon.get("/readyz").json() == {"ok": True, "role": "active"}
        token = anchors("token", "create", "ci", "--config", home / "anchors.toml").stdout.strip()
        repository.branch("pool")
        repository.commit("feat: increase redis pool size", {"pool.py": "SIZE = 50\n"})
        monkeypatch.setenv("ANCHORS_STORE", daemon.url)
        monkeypatch.setenv("ANCHORS_STORE_TOKEN", token)
        daemon.eventually(lambda: "increase-redis-pool-size" in anchors("compress").stdout)
        assert daemon.terminate() == 0
    assert [json.loads(line) for line in daemon.log.splitlines()][-1]["message"] == "stopped"
    assert token not in daemon.log


def test_a_taken_port_is_one_line_with_the_fix(repository):
    with socket.create_server(("127.0.0.1", 0)) as other:
        daemon = Daemon(repository.path, {"ANCHORS_HTTP__PORT": other.getsockname()[1]})
        assert daemon.wait() == 2
    [line] = daemon.log.splitlines()
    assert "is taken" in line
    assert "ANCHORS_HTTP__PORT" in line


def test_a_rejected_token_on_the_only_platform_is_one_line(repository):
    with FakeSlack() as slack:
        daemon = Daemon(repository.path, slack.environment | {"SLACK_BOT_TOKEN": "xoxb-stale"})
        assert daemon.wait() == 2
    [line] = daemon.log.splitlines()
    assert "SLACK_BOT_TOKEN" in line
    assert "xoxb-stale" not in line


def test_one_platform_carries_on_when_the_other_is_rejected(tmp_path):
    repository = Repository.create(tmp_path / "shop", {"pool.py": ""})
    with FakeSlack() as slack, FakeDingTalk() as dingtalk:
        stale = slack.environment | dingtalk.environment | {"SLACK_APP_TOKEN": "xapp-stale"}
        with Daemon(repository.path, stale) as daemon:
            assert "going on without slack" in daemon.log
            assert "upgrade-redis" in dingtalk.ask("let's upgrade redis")
            assert "APP" in dingtalk.ask("/anchors status")
            metrics = daemon.get("/metrics").text
            assert 'anchors_chat_up{platform="slack"} 0.0' in metrics
            assert "anchors_chat_intents_total 1.0" in metrics
            assert daemon.terminate() == 0


def test_a_shared_store_gets_its_tables_from_migrate_and_not_from_a_reader(
    postgres_url, anchors, repository, monkeypatch
):
    monkeypatch.setenv("ANCHORS_STORE", postgres_url)
    with pytest.raises(StoreError, match="anchors migrate"):
        Store(postgres_url)
    assert "anchors migrate" in anchors("token", "list", exit_code=2).stderr
    assert anchors("migrate").stdout == anchors("migrate").stdout
    assert anchors("token", "list", "--json").stdout == "[]\n"
