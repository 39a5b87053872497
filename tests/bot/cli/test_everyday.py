import json
import subprocess
import sys

import pytest

from bot.settings import load_settings

RAISE = "let's raise the redis pool on feat/session"


@pytest.fixture
def shop(repository):
    repository.commit("Initial commit", {"README": "shop"})
    repository.git("branch", "feat/session")
    return repository


def test_the_demo_tells_the_story_and_touches_no_real_store(anchors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{tmp_path}/real.db")
    told = anchors("demo").stdout
    for moment in (
        "redis.pool_size · pending, 23 h 40 min left",
        "function createRedisPool(url: string, poolSize: number)",
        "increase-redis-pool, bound to config.yaml::redis.pool_size",
        "increase-redis-pool · config.yaml::redis.pool_size · recorded",
        "fail config.yaml:3: `config.yaml::redis.pool_size` is lowered",
        "Files that hold a message: 0",
    ):
        assert moment in told
    assert list(tmp_path.iterdir()) == []


def test_detect_stores_nothing(anchors, shop):
    [intent] = json.loads(anchors("detect", RAISE, "--json").stdout)["intents"]
    assert (intent["tag"], intent["branch"]) == ("increase-redis-pool", "feat/session")
    assert not (shop.path / ".git" / "anchors" / "intents.db").exists()


def test_detect_reads_a_conversation_of_any_age_outside_any_repository(
    anchors, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    said = [
        ("a", "maybe we should upgrade postgres?"),
        ("b", "+1"),
        ("a", "let's remove the frobnicator"),
    ]
    given = "\n".join(
        json.dumps({"user": u, "text": t, "ts": "2015-01-01T10:00:00Z"}) for u, t in said
    )
    answers = anchors("detect", stdin=given).stdout.splitlines()
    assert answers == ["no decision", "upgrade-postgres", "remove (unnamed)"]
    assert list(tmp_path.iterdir()) == []


def test_corrections_on_the_command_line(anchors, shop):
    anchors("link", "feat/session", "--user", "U1")
    anchors("replay", "-", stdin='{"text": "let\'s remove the frobnicator", "user": "U1"}')
    anchors("teach", "frobnicator")
    assert "speaker's link" in anchors("name", "1", "frobnicator").stdout
    anchors("move", "remove-frobnicator", "main")
    assert "standing rule" in anchors("keep", "1", "--standing").stdout
    anchors("add", *RAISE.split())
    assert "increase-redis-pool" in anchors("status", "feat/session").stdout
    assert anchors("drop", "--since", "1h").stdout == "Dismissed: 1.\n"
    anchors("pause", "2h")
    assert "Stored: 0" in anchors("replay", "-", stdin=json.dumps({"text": RAISE})).stdout
    anchors("resume")
    assert [i["tag"] for i in json.loads(anchors("intents", "--json").stdout)] == [
        "remove-frobnicator"
    ]
    assert "no branch of that name" in anchors("move", "1", "nope", exit_code=2).stderr


def test_init_writes_the_defaults_once(anchors, shop):
    anchors("init")
    assert load_settings(shop.path / "anchors.toml") == load_settings(None)
    (shop.path / "anchors.toml").write_text("links = false")
    assert "exists already" in anchors("init", exit_code=2).stderr
    assert (shop.path / "anchors.toml").read_text() == "links = false"


def test_doctor_names_what_is_missing(anchors, shop, monkeypatch):
    report = anchors("doctor").stdout
    assert "ok    repository shop" in report
    assert (
        "next  chat: no platform is set up yet; set SLACK_BOT_TOKEN and SLACK_APP_TOKEN" in report
    )
    monkeypatch.setenv("ANCHORS_STORE", f"sqlite:///{shop.path}/typo/intents.db")
    assert "no such folder" in anchors("doctor", exit_code=1).stdout


def test_outside_a_repository_is_one_clear_line(anchors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "is not in a git repository" in anchors("status", exit_code=2).stderr
    assert "cannot read" in anchors("--config", "nope.toml", "status", exit_code=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_listing_every_command_imports_nothing_heavy():
    script = (
        "import sys; from bot.cli.main import main; main(['--help'], standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {
        "pydantic",
        "sqlalchemy",
        "git",
        "slack_sdk",
        "tree_sitter",
        "httpx",
        "aiohttp",
    }
    assert "compress" in loaded.stdout
    assert heavy.isdisjoint(loaded.stderr.split())
