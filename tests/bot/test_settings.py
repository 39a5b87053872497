import re
from datetime import time
from pathlib import Path

import pytest

from bot.config_file import NamedFile
from bot.resources import Resources
from bot.secrets import read_secret
from bot.services.repositories import normalise_remote
from bot.settings import Settings, load_settings
from intents.errors import SettingsError


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / "anchors.toml").write_bytes(text.encode())
        return load_settings(NamedFile(tmp_path / "anchors.toml"))

    return written


def test_a_file_saved_on_windows_reads_the_same(load):
    settings = load(
        '\ufeffchannels = ["#infra-*"]\r\n\r\nlog_level = "DEBUG"\r\n[digest]\r\ntime = "9:30"\r\n'
    )
    assert (settings.channels, settings.log_level) == (("infra-*",), "debug")
    assert settings.digest.time == time(9, 30)


def test_variables_win_without_erasing_their_table(load, monkeypatch):
    monkeypatch.setenv("ANCHORS_HTTP__PORT", "0")
    monkeypatch.setenv("ANCHORS_CHANNELS", "a, #b")
    monkeypatch.setenv("ANCHORS_DIGEST__DAYS", "Mon,fri")
    settings = load('channels = ["x"]\n[http]\nport = 1\nenabled = false')
    assert (settings.http.port, settings.http.enabled, settings.channels) == (0, False, ("a", "b"))
    assert settings.digest.days == ("monday", "friday")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('chanels = ["hunter2"]', "chanels in .*: no such setting"),
        ('[slack]\ntoken = "hunter2"', "slack.token in .*: no such setting"),
        ('[slack]\napi_url = "http://hunter2.example/"', "slack.api_url in .*https://"),
        ('[digest]\ntimezone = "hunter2"', "digest.timezone in .*Europe/Berlin"),
        ("[digest]\ntime = 21", 'digest.time in .*"21:00"'),
        ('[[repositories]]\nname = "hunter2"', "repositories.0 in .*either path or url"),
        ('store = "hunter2', "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(load, text, cause):
    with pytest.raises(SettingsError, match=cause) as refusal:
        load(text)
    assert "hunter2" not in str(refusal.value)


def test_secrets_from_files(tmp_path, monkeypatch):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfxoxb-1\r\n")
    monkeypatch.setenv("SLACK_BOT_TOKEN_FILE", str(tmp_path / "token"))
    assert read_secret("SLACK_BOT_TOKEN") == "xoxb-1"
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-2")
    with pytest.raises(SettingsError, match="unset one"):
        read_secret("SLACK_BOT_TOKEN")


@pytest.mark.parametrize(
    "url",
    [
        "https://me:pw@git.example/acme/shop.git",
        "git@git.example:acme/shop",
        "ssh://git@git.example:22/acme/shop/",
    ],
)
def test_every_spelling_of_a_remote_is_the_same_repository(url):
    assert normalise_remote(url) == "git.example/acme/shop"


def test_worktrees_share_a_name_and_a_store(repository, tmp_path):
    repository.commit("Initial commit")
    repository.git("worktree", "add", "-q", tmp_path / "elsewhere")
    first, second = Resources(None, repository.path), Resources(None, tmp_path / "elsewhere")
    assert (
        first.store_url
        == second.store_url
        == f"sqlite:///{repository.path}/.git/anchors/intents.db"
    )
    assert second.repositories[0].name == "shop"


def test_the_settings_page_lists_every_setting():
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "settings.md").read_text(encoding="utf-8")
    # A table with a page of its own is described there.
    linked = re.findall(r"\]`\]\((\w[\w-]*\.md)", page)
    page += "".join((docs / name).read_text(encoding="utf-8") for name in linked)
    described = Settings.model_json_schema()
    names = {
        name for table in (described, *described["$defs"].values()) for name in table["properties"]
    }
    spellings = ("`{}`", ".{}`", "\n{} = ", " {} = ", "`[{}]`", "`[[{}]]`", ".{}]]", "`{}.")
    assert [
        name for name in sorted(names) if not any(s.format(name) in page for s in spellings)
    ] == []
