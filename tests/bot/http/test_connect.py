"""A laptop that was connected with one command, and has no variable set."""

import json
import os
import pty
import stat
import subprocess
import sys
from datetime import timedelta

import pytest

from bot.services import connection
from bot.services.operations.api_access import create_token, revoke_token
from tests.daemon import ANCHORS
from tests.repository import Repository

pytestmark = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
SHOP = "git@git.example.com:acme/shop.git"


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "config/anchors/connection.json"


@pytest.fixture
def laptop(api, saved, repository, anchors):
    repository.commit("Start", {"pool.py": "def connect(): ...\n"})
    repository.git("remote", "add", "origin", SHOP)
    api.decide("pool")
    return anchors("connect", api.url, stdin=f"\ufeff{api.token}\r\n")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    def enter(name, origin=None):
        created = Repository.create(tmp_path / "clones" / name)
        created.commit("Start", {"a.py": ""})
        if origin:
            created.git("remote", "add", "origin", origin)
        monkeypatch.chdir(created.path)
        return created

    return enter


@pytest.fixture
def tags(anchors):
    return lambda: [each["tag"] for each in json.loads(anchors("intents", "--json").stdout)]


def requests(api):
    return sum(s.value for s in api.vitals.requests.collect()[0].samples if "total" in s.name)


def test_every_reader_works(api, laptop, saved, anchors, repository, tags):
    assert "reads the decisions of shop" in laptop.stdout
    assert api.token not in laptop.output
    assert {stat.S_IMODE(each.stat().st_mode) for each in saved.parent.iterdir()} == {0o600}
    assert tags() == ["increase-pool"]
    assert "increase-pool" in anchors("intents").stdout
    assert "increase-pool" in anchors("status").stdout
    assert "increase-pool" in anchors("compress", "--file", "pool.py").stdout
    assert anchors("record", "increase-pool").stdout.endswith(": increase-pool\n")
    assert "no standing rule" in anchors("export").stdout
    anchors("verify", "--require-intents")
    assert "ok    this clone" in anchors("doctor").stdout
    sent = json.dumps({"session_id": "s", "cwd": str(repository.path)})
    hook = [ANCHORS, "agent", "hook", "claude", "start"]
    assert "increase-pool" in subprocess.check_output(hook, input=sent, text=True)
    assert "anchors disconnect" in anchors("add", "raise", "the", "pool", exit_code=2).stderr
    files = [each for each in repository.path.rglob("*") if each.is_file()]
    assert not [each for each in files if api.token.encode() in each.read_bytes()]

    assert "Disconnected" in anchors("disconnect").stdout
    assert (list(saved.parent.iterdir()), tags()) == ([], [])
    assert "No daemon" in anchors("disconnect").stdout


@pytest.mark.parametrize("origin", [None, "https://github.com/me/shop.git"])
def test_a_namesake_works_locally_and_seldom_asks(api, laptop, clone, anchors, tags, origin):
    clone("shop", origin)
    before = requests(api)
    anchors("add", "raise", "the", "redis", "pool")
    assert tags() == ["increase-redis-pool"]
    assert "increase-redis-pool" in anchors("compress").stdout
    assert requests(api) == before + 1
    assert "warn  this clone: works locally" in anchors("doctor").stdout


def test_repositories_that_come_or_are_renamed_are_found(api, laptop, clone, tags, monkeypatch):
    clone("search", "https://git.example.com/acme/search")
    assert tags() == []
    api.resources.store.team.register_repository("search", "git.example.com/acme/search")
    api.decide("shards", repository="search")
    monkeypatch.setattr(connection, "RECHECK_SECONDS", 0)
    assert tags() == ["increase-shards"]
    api.resources.store.team.register_repository("store", "git.example.com/acme/store")
    api.resources.store.following.rename("shop", "store")
    for name, origin in (("new", "https://git.example.com/acme/store"), ("old", SHOP)):
        clone(name, origin)
        assert tags() == ["increase-pool"]


def test_without_the_daemon_only_its_clones_fall_to_safe_mode(api, laptop, anchors, clone):
    revoke_token(api.resources.store, "laptop")
    pack = anchors("compress", "--file", "pool.py").stdout
    assert (json.loads(pack)["mode"], "anchors connect" in pack) == ("safe", True)
    anchors("verify", "--require-intents", exit_code=3)
    assert "FAIL  store" in anchors("doctor", exit_code=1).stdout
    clone("notes")
    assert json.loads(anchors("compress", "--file", "a.py").stdout)["mode"] == "full"


def test_no_checkout_chooses_the_address_or_the_file(
    api, laptop, saved, repository, anchors, tags, monkeypatch, tmp_path
):
    elsewhere = f"{api.url}/elsewhere"
    repository.write({"anchors.toml": f'store = "{elsewhere}"'})
    assert tags() == ["increase-pool"]
    assert "may be missing" not in anchors("compress", "--file", "pool.py").stdout
    anchors("trust")
    assert "no token is sent" in anchors("intents", exit_code=2).stderr
    (repository.path / "anchors.toml").unlink()
    monkeypatch.setenv("ANCHORS_STORE", elsewhere)
    assert "ANCHORS_STORE_TOKEN is not set" in anchors("intents", exit_code=2).stderr
    monkeypatch.delenv("ANCHORS_STORE")

    saved.parent.rename(repository.path / "anchors")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    assert tags() == []


def test_the_daemons_own_clone_keeps_its_store(api, saved, repository, anchors, tags):
    anchors("add", "raise", "the", "redis", "pool")
    token = anchors("token", "create", "me").stdout.strip()
    repository.git("remote", "add", "origin", SHOP)
    access = connection.Connection(api.url, api.token).daemon().access(10)
    connection.save_connection(connection.Connection(api.url, token), access)
    assert tags() == ["increase-redis-pool"]
    anchors("token", "revoke", "me")
    anchors("token", "create", "me")


def test_a_failed_attempt_changes_nothing(api, laptop, saved, anchors):
    before = saved.read_bytes()
    for words, stdin, complaint in [
        (["http://anchors.invalid"], "", "http:// only on loopback"),
        (["ftp://127.0.0.1"], "", "should be https://"),
        (["URL", "anchors_secret"], "", "only the URL"),
        (["anchors_secret"], "", "only the URL"),
        (["https://me:secret@127.0.0.1"], "", "with the token in stdin"),
        (["URL"], "", "no token"),
        (["URL"], "anchors_secret", "wrong or revoked"),
        (["URL"], "anchors_secret\nmore", "token alone"),
        (["URL/v1"], "anchors_secret", "check the URL"),
    ]:
        typed = [word.replace("URL", api.url) for word in words]
        said = anchors("connect", *typed, stdin=stdin, exit_code=2).output
        assert complaint in said
        assert ("secret" in said, saved.read_bytes()) == (False, before)


def test_a_file_that_is_open_to_others_or_damaged_is_named(api, laptop, saved, anchors, tags):
    saved.chmod(0o644)
    assert "chmod 600" in anchors("intents", exit_code=2).stderr
    anchors("connect", api.url, stdin=api.token)
    saved.with_name("repositories.json").write_text("[")
    assert tags() == ["increase-pool"]
    saved.write_text("[]")
    assert "damaged" in anchors("doctor", exit_code=1).stdout
    assert json.loads(anchors("compress", "--file", "pool.py").stdout)["mode"] == "safe"
    anchors("disconnect")


def test_a_token_is_warned_of_and_then_refused(api, laptop, anchors, clock):
    end = clock() + timedelta(days=3)
    token = create_token(api.resources.store, [], "short", [], clock(), end)
    anchors("connect", api.url, stdin=token)
    assert "warn  token: short reads 2 repositories, and expires on" in anchors("doctor").stdout
    clock.advance(days=3)
    said = anchors("intents", exit_code=2).stderr
    assert f"the token expired on {end:%Y-%m-%d}" in said
    assert "anchors connect" in said


def test_a_terminal_does_not_show_the_token(api, saved):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([ANCHORS, "connect", api.url], start_new_session=True, **streams):
        screen = b""
        while b"Token" not in screen:
            screen += os.read(ours, 4096)
        os.write(ours, f"{api.token}\n".encode())
    screen += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert (b"Connected" in screen, api.token.encode() in screen) == (True, False)


def test_a_hook_loads_nothing_heavy(laptop):
    code = (
        "import pathlib, sys; from bot.resources import stored_briefing;"
        "assert stored_briefing(None, pathlib.Path(), None, None, seconds=30).intents;"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "sqlalchemy", "httpx"}.intersection(loaded)
