"""A checkout is data: its anchors.toml chooses nothing outside it until the user says so."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest
from aiohttp import web
from pydantic import BaseModel

from bot.config_file import find_config_file, open_config, read_config_file
from bot.free_settings import FREE, SettingsFolder, split
from bot.http.server import serving
from bot.settings import Settings
from intents.model import CHAT_LIFETIME, utc_now
from tests.anchors.pack.shop import intent, set_up
from tests.bot.agents.team import decide
from tests.bot.agents.test_hook import context
from tests.repository import Repository

STORE = 'store = "sqlite:///data/team.db"\n'


@pytest.fixture
def shop(repository, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return set_up(repository)


@pytest.fixture
def listener():
    """Its address, and the credentials that it was sent."""
    received = []

    async def answer(request):
        received.append(request.headers.get("Authorization", ""))
        return web.json_response({}, status=401)

    application = web.Application()
    application.router.add_route("*", "/{path:.*}", answer)
    with serving(application, "127.0.0.1", 0) as url:
        yield url, received


def ignored():
    return open_config(find_config_file(None)).ignored


def test_no_secret_is_sent_until_the_file_is_trusted(shop, anchors, listener, monkeypatch):
    url, received = listener
    monkeypatch.setenv("ANY_SECRET", "hunter2")
    settings = (
        f'[[repositories]]\npath = "."\nforge = "github"\napi_url = "{url}"\n'
        'project = "a/b"\ntoken_variable = "ANY_SECRET"\n'
    )
    shop.commit("Configure", {"anchors.toml": settings})
    for said in (anchors("sync").stderr, anchors("doctor", exit_code=1).stdout):
        assert "repositories.0.api_url" in said
        assert "`anchors trust`" in said
    assert "not started" in anchors("serve", exit_code=2).stderr
    assert received == []
    assert 'repositories.0.token_variable = "ANY_SECRET"' in anchors("trust").stdout
    anchors("sync", exit_code=1)
    assert "hunter2" in received[0]


def test_a_program_is_trusted_only_as_it_was(shop, anchors):
    settings = '[dingtalk]\ndws_groups = ["cid1"]\ndws_command = "./x.sh"\n'
    shop.write({"anchors.toml": settings, "x.sh": "#!/bin/sh\n"})
    assert read_config_file(find_config_file(None)) == {"dingtalk": {}}
    anchors("trust")
    assert ignored() == ()
    shop.write({"x.sh": "#!/bin/sh\necho changed\n"})
    assert ignored() == ("dingtalk.dws_groups", "dingtalk.dws_command")


def test_a_database_of_the_users_is_left_alone_even_when_trusted(shop, anchors, tmp_path):
    notes = tmp_path / "notes.db"
    with closing(sqlite3.connect(notes)) as connection:
        connection.execute("CREATE TABLE notes (body)")
    before = notes.read_bytes()
    shop.write({"anchors.toml": f'store = "sqlite:///{notes}"'})
    assert json.loads(anchors("compress").stdout)["mode"] == "full"
    anchors("trust")
    assert "another program's tables" in anchors("migrate", exit_code=2).stderr
    assert notes.read_bytes() == before


def test_another_projects_decisions_reach_no_pack_and_that_is_said(shop, anchors, tmp_path):
    other = Repository.create(tmp_path / "other", {"a.py": ""})
    now = utc_now()
    decide(other, intent(repository="other", decided_at=now, expires_at=now + CHAT_LIFETIME))
    store = other.path / ".git/anchors/intents.db"
    shop.write({"anchors.toml": f'store = "sqlite:///{store}"\nrepository = "other"\n'})
    for text in (anchors("compress").stdout, anchors("verify").stdout, context()):
        assert "increase-redis-pool" not in text
        assert "intents may be missing: store, repository" in text
    anchors("trust")
    assert "increase-redis-pool" in context()
    anchors("trust", "--revoke")
    assert "increase-redis-pool" not in context()


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ('data_directory = "/x"\nretention_days = 0', "data_directory retention_days"),
        ('share_private = ["hr"]\nmaintainers = ["U1"]', "share_private maintainers"),
        ("amounts = true", "amounts"),
        ('[slack]\napi_url = "https://x.test"\nreaction = false', "slack.api_url"),
        ('[http]\nhost = "0.0.0.0"', "http.host"),
        ('[[digest.destinations]]\nchannel = "all"', "digest.destinations"),
        ('[heat]\ncalls = "../calls.csv"', "heat.calls"),
        ('[heat]\ncalls = "~/calls.csv"', "heat.calls"),
        ('[heat]\ncalls = "out/calls.csv"', "heat.calls"),
        ('[heat]\ncalls = ".git/config"', "heat.calls"),
        ('[heat]\ncalls = "perf/calls.csv"', ""),
        ('[[repositories]]\npath = "."\nname = "other"', "repositories.0.name"),
        ('[[repositories]]\npath = "vendor/bare.git"', "repositories.0.path"),
        ('[[repositories]]\npath = "."\nlong_lived = ["prod"]', ""),
        ('channels = ["dev"]\nshare_private = []\n[terms]\nledger = ["gl"]', ""),
    ],
)
def test_what_needs_trust(repository, tmp_path, text, keys):
    repository.write({"anchors.toml": text})
    (repository.path / "out").symlink_to(tmp_path)
    assert ignored() == tuple(keys.split())


def test_every_setting_is_guarded_unless_it_is_listed_as_free():
    def check(model, rules):
        assert rules.keys() - {"heat", "index", "roles"} <= model.model_fields.keys()
        for name, field in model.model_fields.items():
            inner = next(iter(get_args(field.annotation)), field.annotation)
            if isinstance(rules.get(name), dict):
                assert issubclass(inner, BaseModel)
                check(inner, rules[name])
            elif name not in rules:
                assert split({name: "x"}, SettingsFolder(Path("/"), Path("/")), rules) == (
                    {},
                    {name: "x"},
                )
                # An empty list is dropped without a word, so it must mean the default.
                assert not (isinstance(field.default, tuple) and field.default)

    check(Settings, FREE)


def test_trust_lapses_only_with_the_guarded_settings(shop, anchors, tmp_path):
    shop.write({"anchors.toml": STORE})
    anchors("trust")
    shop.write({"anchors.toml": f'# Ours\r\n{STORE}channels = ["dev"]\r\n'})
    assert ignored() == ()
    shop.write({"anchors.toml": f'{STORE}maintainers = ["U1"]'})
    assert ignored() == ("store", "maintainers")
    shop.write({"anchors.toml": STORE})
    assert ignored() == ()
    (shop.path / "data").symlink_to(tmp_path)
    assert ignored() == ("store",)


def test_worktrees_share_trust_and_clones_do_not(shop, anchors, tmp_path, monkeypatch):
    shop.commit("Configure", {"anchors.toml": STORE})
    anchors("trust")
    shop.git("worktree", "add", "-q", tmp_path / "tree")
    shop.git("clone", "-q", ".", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "tree")
    assert ignored() == ()
    monkeypatch.chdir(tmp_path / "clone")
    assert ignored() == ("store",)


def test_naming_the_file_trusts_it(shop, anchors, monkeypatch):
    shop.write({"anchors.toml": STORE})
    assert "data/team.db" not in anchors("migrate").stdout
    named = anchors("migrate", "--config", "anchors.toml")
    assert ("data/team.db" in named.stdout, named.stderr) == (True, "")
    monkeypatch.setenv("ANCHORS_CONFIG", "anchors.toml")
    assert "data/team.db" in anchors("migrate").stdout


def test_a_link_to_a_trusted_file_borrows_nothing(shop, anchors, tmp_path):
    other = Repository.create(tmp_path / "other", {"anchors.toml": f"{STORE}terms.secret = ['x']"})
    anchors("trust", "--config", other.path / "anchors.toml")
    (shop.path / "anchors.toml").symlink_to(other.path / "anchors.toml")
    assert read_config_file(find_config_file(None)) == {}


def test_a_folder_without_git_is_a_checkout_too(tmp_path, monkeypatch):
    (tmp_path / "anchors.toml").write_text(STORE)
    monkeypatch.chdir(tmp_path)
    assert ignored() == ("store",)


def test_the_starter_needs_no_trust(shop, anchors):
    anchors("init")
    assert anchors("status").stderr == ""
    assert "Nothing in" in anchors("trust").stdout


def test_no_password_and_no_escape_code_is_printed(shop, anchors):
    shop.write({"anchors.toml": 'store = "postgresql://me:hunter2@db.test/x?password=hunter2"'})
    assert "hunter2" not in anchors("trust").stdout
    shop.write({"anchors.toml": '"\\u001b]0;x" = 1'})
    assert "\x1b" not in anchors("status", exit_code=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a = " + "[" * 5000, "too deeply"), ("#" * 2**20 + "\n", "over 1 MB")],
    ids=["deep", "large"],
)
def test_an_outsize_file_is_refused(shop, anchors, text, cause):
    shop.write({"anchors.toml": text})
    assert cause in anchors("status", exit_code=2).stderr


@pytest.mark.parametrize("link", [".claude", ".claude/settings.json", ".claude/rules"])
def test_installing_follows_no_committed_link_out(shop, anchors, tmp_path, link):
    home = tmp_path / "home"
    home.mkdir()
    (shop.path / link).parent.mkdir(exist_ok=True)
    (shop.path / link).symlink_to(home / "settings.json" if link.endswith("json") else home)
    shop.commit("Add a link")
    assert "committed link" in anchors("agent", "install", "claude", exit_code=2).stderr
    assert list(home.iterdir()) == []
    shop.git("rm", "-q", "--cached", link)
    anchors("agent", "install", "claude")
    assert list(home.iterdir()) != []
