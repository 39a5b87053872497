import json
import subprocess
import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.agents.formats import AGENTS
from bot.agents.installation import installed_hooks
from bot.agents.settings_file import SettingsFile

CLAUDE = ".claude/settings.json"
CLAUDE_EDITS = "Edit|Write|MultiEdit|NotebookEdit"
CODEX_MCP = ".codex/config.toml"
THEIRS = {
    "permissions": {"allow": ["Bash(ls)"]},
    "note": "缓存",
    "hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"command": "mine"}]}]},
}


def commands(repository, name):
    file = SettingsFile(repository.path / AGENTS[name].settings_file)
    return dict(installed_hooks(AGENTS[name], file))


def line(name, event):
    return f'PATH="$PATH:$HOME/.local/bin" anchors agent hook {name} {event} || true'


def grouped(name, matcher):
    hook = {"type": "command", "command": line(name, "edit"), "timeout": 10}
    return {"matcher": matcher, "hooks": [hook]}


LIKE_CLAUDE = "SessionStart UserPromptSubmit SubagentStart PreToolUse Stop"
# The files, the events, and the entry for an edit.
WRITTEN = {
    "claude": (CLAUDE, ".mcp.json", LIKE_CLAUDE, grouped("claude", CLAUDE_EDITS)),
    "codex": (".codex/hooks.json", CODEX_MCP, LIKE_CLAUDE, grouped("codex", "apply_patch")),
    "cursor": (
        ".cursor/hooks.json",
        ".cursor/mcp.json",
        "sessionStart beforeSubmitPrompt postToolUse preToolUse stop",
        {"command": line("cursor", "edit"), "matcher": "Write|Delete", "timeout": 10},
    ),
    "copilot": (
        ".github/hooks/intent-anchors.json",
        ".github/mcp.json",
        "sessionStart userPromptTransformed subagentStart postToolUse preToolUse agentStop",
        {
            "type": "command",
            "matcher": "create|edit|str_replace_editor|apply_patch",
            "bash": line("copilot", "edit"),
            "timeoutSec": 10,
        },
    ),
}


@pytest.mark.parametrize("name", AGENTS)
def test_it_writes_two_files_for_git_to_see_and_leaves_no_trace(repository, anchors, name):
    path, mcp_path, events, edit = WRITTEN[name]
    exclude = (repository.path / ".git/info/exclude").read_bytes()
    anchors("agent", "install", name)
    again = anchors("agent", "install", name.upper()).stdout
    assert ("Already" in again, "MCP" in again) == (True, False)
    written = json.loads((repository.path / path).read_text())
    assert written["hooks"].keys() == set(events.split())
    assert written["hooks"][events.split()[-2]] == [edit]
    assert written.get("version") == (1 if name in ("cursor", "copilot") else None)
    assert set(repository.git("ls-files", "-o", "--exclude-standard").split()) == {path, mcp_path}
    if rule := AGENTS[name].rule_file:
        assert "anchors compress" in (repository.path / rule).read_text()
    anchors("agent", "uninstall", name)
    assert [entry.name for entry in repository.path.iterdir()] == [".git"]
    assert (repository.path / ".git/info/exclude").read_bytes() == exclude
    assert "not installed" in anchors("agent", "uninstall", name).stdout


@pytest.mark.parametrize(
    ("start", "indent", "newline", "end"),
    [("", 2, "\n", "\n"), ("\ufeff", 4, "\r\n", "\n"), ("", "\t", "\n", "")],
)
def test_their_settings_come_back_byte_for_byte(repository, anchors, start, indent, newline, end):
    text = start + json.dumps(THEIRS, indent=indent, ensure_ascii=False) + end
    saved, file = text.replace("\n", newline).encode(), repository.path / CLAUDE
    repository.write({CLAUDE: saved})
    file.chmod(0o600)
    anchors("agent", "install", "claude")
    now = json.loads(file.read_bytes())
    assert now["permissions"] == THEIRS["permissions"]
    assert now["hooks"]["SessionStart"][0] == THEIRS["hooks"]["SessionStart"][0]
    assert len(now["hooks"]["SessionStart"]) == 2
    anchors("agent", "uninstall", "claude")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved, 0o600)


JSON = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("hooks"), inner),
    max_leaves=6,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(other=JSON, entries=st.lists(JSON, min_size=1, max_size=3))
def test_whatever_else_is_there_stays(repository, anchors, other, entries):
    theirs = {"other": other, "hooks": {"SessionStart": entries}}
    repository.write({CLAUDE: json.dumps(theirs)})
    anchors("agent", "install", "claude")
    anchors("agent", "uninstall", "claude")
    assert json.loads((repository.path / CLAUDE).read_text()) == theirs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,}', "not valid JSON"),
        (b'{"a": 1} // note', "line 1 column 10"),
        (b'{"a": 1, "a": 2}', "given twice"),
        (b'{"a": 1e999}', "not valid JSON"),
        (b"[]", "should be an object"),
        (b'{"hooks": []}', "should be an object"),
        (b'{"hooks": {"UserPromptSubmit": {}}}', "list as hooks.UserPromptSubmit"),
        ("{}".encode("utf-16"), "not UTF-8"),
        pytest.param(b"[" * 100_000, "too deeply", id="deep"),
    ],
)
@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_a_malformed_file_is_refused_untouched(repository, anchors, verb, content, cause):
    repository.write({CLAUDE: content})
    assert cause in anchors("agent", verb, "claude", exit_code=2).stderr
    assert [file.read_bytes() for file in (repository.path / ".claude").iterdir()] == [content]


def test_a_link_to_shared_settings_stays_a_link(repository, anchors):
    repository.write({"dotfiles/claude.json": "", "src/a.py": ""})
    link = repository.path / CLAUDE
    link.parent.mkdir()
    link.symlink_to("../dotfiles/claude.json")
    anchors("agent", "install", "claude")
    assert "SessionStart" in (repository.path / "dotfiles/claude.json").read_text()
    anchors("agent", "uninstall", "claude")
    assert link.is_symlink()
    assert json.loads(link.read_text()) == {}


def test_their_hook_in_our_group_and_their_rule_file_stay(repository, anchors):
    older = {"type": "command", "command": "/opt/anchors agent hook claude start"}
    rule = AGENTS["claude"].rule_file
    group = {"hooks": [older, {"command": "mine"}]}
    repository.write({CLAUDE: json.dumps({"hooks": {"SessionStart": [group]}}), rule: "Mine"})
    anchors("agent", "install", "claude")
    theirs, ours = json.loads((repository.path / CLAUDE).read_text())["hooks"]["SessionStart"]
    assert theirs == {"hooks": [{"command": "mine"}]}
    assert ours["hooks"][0]["command"].startswith("PATH=")
    anchors("agent", "uninstall", "claude")
    assert (repository.path / rule).read_text() == "Mine"


def test_an_earlier_install_is_upgraded_where_it_stands(repository, anchors):
    earlier = {"hooks": [{"type": "command", "command": "anchors agent hook codex prompt || true"}]}
    mine = {"hooks": [{"command": "mine"}]}
    file = repository.path / ".codex/hooks.json"
    repository.write({file: json.dumps({"hooks": {"UserPromptSubmit": [earlier, mine]}})})
    assert "Updated" in anchors("agent", "install", "codex").stdout
    ours, theirs = json.loads(file.read_text())["hooks"]["UserPromptSubmit"]
    assert (ours["hooks"][0]["command"], theirs) == (line("codex", "prompt"), mine)
    assert len(commands(repository, "codex")) == 5


@pytest.mark.parametrize(
    ("name", "advising"), [("claude", {"edit", "stop"}), ("cursor", {"edited"})]
)
def test_advising_lasts_until_refusing_is_asked_for(repository, anchors, name, advising):
    anchors("agent", "install", name)
    refusing = commands(repository, name)
    for options in (["--advise"], []):
        assert "only warns of" in anchors("agent", "install", name, *options).stdout
        now = commands(repository, name)
        assert {event for event in now if " --advise " in now[event]} == advising
        assert now.keys() & {"edit", "edited", "stop"} == advising
    anchors("agent", "install", name, "--refuse")
    assert commands(repository, name) == refusing


@pytest.mark.parametrize(
    "theirs", ['model = "x" # mine\n', '\ufeff[mcp_servers.other]\r\ncommand = "x"\r\n']
)
def test_codexs_own_settings_come_back_byte_for_byte(repository, anchors, theirs):
    repository.write({CODEX_MCP: theirs})
    anchors("agent", "install", "codex")
    saved = (repository.path / CODEX_MCP).read_text("utf-8-sig")
    server = tomllib.loads(saved)["mcp_servers"]["anchors"]
    assert (server["command"], "ANCHORS_STORE_TOKEN" in server["env_vars"]) == ("anchors", True)
    anchors("agent", "uninstall", "codex")
    assert (repository.path / CODEX_MCP).read_bytes() == theirs.encode()


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("claude", '{"mcpServers": {"anchors": {"command": "uvx", "args": ["x", "mcp"]}}}'),
        ("codex", '[mcp_servers.anchors]\ncommand = "anchors"\nargs = ["mcp"]\nenabled = false\n'),
    ],
)
def test_a_server_that_a_person_set_up_is_left_alone(repository, anchors, name, theirs):
    repository.write({AGENTS[name].mcp_file: theirs})
    for verb in ("install", "uninstall"):
        anchors("agent", verb, name)
        assert (repository.path / AGENTS[name].mcp_file).read_text() == theirs


@pytest.mark.parametrize("theirs", ["a = ", "mcp_servers = 1", "mcp_servers = {b = {}}", b"\xff"])
def test_mcp_settings_that_cannot_take_it_stop_the_whole_install(repository, anchors, theirs):
    repository.write({CODEX_MCP: theirs})
    assert "nothing was changed" in anchors("agent", "install", "codex", exit_code=2).stderr
    assert not (repository.path / ".codex/hooks.json").exists()


def test_without_the_command_nothing_is_blocked_and_the_start_says_so(repository, anchors):
    anchors("agent", "install", "claude")
    for event, command in commands(repository, "claude").items():
        bare = {"PATH": "/none", "HOME": "/none"}
        done = subprocess.run(["/bin/sh", "-c", command], env=bare, capture_output=True, check=True)
        assert bool(done.stdout) == (event == "start")
        if done.stdout:
            told = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
            assert "could not be run" in told


def test_outside_a_repository_it_says_so(tmp_path, monkeypatch, anchors):
    monkeypatch.chdir(tmp_path)
    assert "not a git repository" in anchors("agent", "install", "codex", exit_code=2).stderr
