import json

import pytest

from bot.agents.checks import check_agents
from bot.agents.codex_trust import trust_marks
from bot.agents.settings_file import SettingsFile

CLAUDE = ".claude/settings.json"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    monkeypatch.setattr("bot.agents.checks._DESKTOP_PATH", ("~/.local/bin",))
    return tmp_path


def faults(repository):
    return "\n".join(check.detail for check in check_agents(repository.path) if not check.ok)


def test_it_runs_every_hook_and_says_what_a_shorter_path_needs(shop, anchors, monkeypatch):
    assert list(check_agents(shop.path)) == []
    anchors("agent", "install", "claude")
    report = anchors("doctor").stdout
    assert "ok    claude hooks: ran start, prompt, subagent, edit, stop; an agent that" in report
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "the shell finds no anchors; link it with `ln -s " in faults(shop)


def test_a_hook_that_cannot_read_the_store_names_the_cause(shop, anchors, monkeypatch):
    anchors("agent", "install", "cursor", "--advise")
    monkeypatch.setenv("ANCHORS_STORE", "http://127.0.0.1:1")
    assert "ANCHORS_STORE_TOKEN is not set" in faults(shop)


def test_an_earlier_or_altered_hook_is_named_and_not_run(shop):
    altered = {"hooks": [{"command": "anchors agent hook claude start; touch ran"}]}
    settings = {"disableAllHooks": True, "hooks": {"SessionStart": [altered]}}
    shop.write({CLAUDE: json.dumps(settings)})
    found = faults(shop)
    assert "start, prompt, subagent, edit, stop; run `anchors agent install claude`" in found
    assert ("disableAllHooks" in found, "not in .mcp.json" in found) == (True, True)
    assert not (shop.path / "ran").exists()


def test_hooks_that_codex_would_skip_are_named(shop, anchors, home, monkeypatch):
    monkeypatch.setattr("bot.agents.checks._failure", lambda *_: "")
    anchors("agent", "install", "codex")
    assert "Codex skips SessionStart, UserPromptSubmit, " in faults(shop)
    marks = trust_marks(SettingsFile(shop.path / ".codex/hooks.json"))
    trusted = "".join(f'hooks.state."{key}".trusted_hash = "{mark}"\n' for _, key, mark in marks)
    (home / "config.toml").write_text(trusted.replace("/shop/", "/another/"))
    assert "Codex skips" in faults(shop)
    (home / "config.toml").write_text(trusted)
    assert faults(shop) == ""
    anchors("agent", "install", "codex", "--advise")
    assert "Codex skips PreToolUse, Stop; start `codex`" in faults(shop)
