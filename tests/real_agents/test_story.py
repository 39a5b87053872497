"""One turn of the makers' own Claude Code and Codex, judged by what the model was sent."""

import json
import sys
from typing import NamedTuple

import pytest

from bot.agents.codex_trust import trust_marks
from bot.agents.formats import AGENTS
from bot.agents.settings_file import SettingsFile
from tests.anchors.pack.shop import BRANCH
from tests.bot.agents.team import decide, live
from tests.canary import CANARY, assert_absent
from tests.real_agents.isolation import MODEL_URL, PACKAGES, run_isolated, why_not_isolated
from tests.real_agents.model import MAIN, SUBTASK

FILES = {
    "config.yaml": "redis:\n  pool:\n    size: 10\nupload:\n  timeout: 30\n",
    "app.js": "const port = 80\n",
}
PROMPT = f"{MAIN}: tune config.yaml for {CANARY}"
PACK = f"# Context pack for `{BRANCH}`"
POOL, MOMENT = "`increase-redis-pool`", "`remove-moment`"
# A busy machine must not decide what the model is sent.
PATIENT_ANCHORS = f"""#!{sys.executable}
from bot.agents import hook
from bot.cli.main import main
hook.ANSWER_SECONDS = 60
main()
"""
SHELL_EDIT = "sed -i 's/size: 50/size: 2/' config.yaml"


class Claude(NamedTuple):
    top: object
    name = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"

    def launch(self, home):
        arguments = ["-p", PROMPT, "--permission-mode", "acceptEdits"]
        return [*arguments, "--allowedTools", "Bash,mcp__anchors"], {
            "ANTHROPIC_BASE_URL": MODEL_URL,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000",
            "DISABLE_AUTOUPDATER": "1",
        }

    def read(self, path):
        return {"name": "Read", "input": {"file_path": str(self.top / path)}}

    def edit(self, path, old, new):
        fields = {"file_path": str(self.top / path), "old_string": old, "new_string": new}
        return {"name": "Edit", "input": fields}

    def shell(self, command):
        return {"name": "Bash", "input": {"command": command}}

    def delegate(self):
        task = {"description": "Look", "prompt": SUBTASK, "subagent_type": "general-purpose"}
        return {"name": "Agent", "input": task}

    def ask_mcp(self):
        return {"name": "mcp__anchors__intents", "input": {}}


class Codex(NamedTuple):
    top: object
    name = "codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"

    def launch(self, home):
        """With what a user's answers to Codex's questions about trust leave in their settings."""
        marks = trust_marks(SettingsFile(self.top / AGENTS["codex"].settings_file))
        settings = [
            "check_for_update_on_startup = false",
            "model_auto_compact_token_limit = 150000",
            f'projects."{self.top}".trust_level = "trusted"',
            *(f'hooks.state."{key}".trusted_hash = "{mark}"' for _, key, mark in marks),
        ]
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text("\n".join(settings))
        provider = f'{{name="s",base_url="{MODEL_URL}/v1",env_key="KEY",wire_api="responses"}}'
        model = ["-c", 'model_provider="scripted"', "-c", f"model_providers.scripted={provider}"]
        return ["exec", "-s", "workspace-write", *model, PROMPT], {"KEY": "made-up"}

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        rows = [f"*** Update File: {path}", "@@", f"-{old}", f"+{new}"]
        return self._tool("apply_patch", "\n".join(["*** Begin Patch", *rows, "*** End Patch"]))

    def shell(self, command):
        return self._tool("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})

    def delegate(self):
        task = json.dumps({"task_name": "look", "message": SUBTASK, "fork_turns": "none"})
        call = {"type": "function_call", "namespace": "collaboration", "name": "spawn_agent"}
        return call | {"arguments": task}

    def ask_mcp(self):
        return self._tool("mcp__anchors__intents", {})

    def _tool(self, name, argument):
        """Its model calls tools from a script."""
        call = f"text(await tools.{name}({json.dumps(argument)}))"
        script = f'// @exec: {{"yield_time_ms": 120000}}\n{call}'
        return {"type": "custom_tool_call", "name": "exec", "input": script}


def script(agent):
    midway = [sys.executable, "-m", "tests.real_agents.decide"]
    return [
        {"name": "first", "call": agent.read("config.yaml")},
        {"name": "read", "call": agent.edit("config.yaml", "    size: 10", "    size: 5")},
        {"name": "lowered", "call": agent.edit("config.yaml", "    size: 10", "    size: 50")},
        {"name": "raised", "call": agent.read("app.js"), "run": midway},
        {
            "name": "decided",
            "call": agent.edit("app.js", "const port = 80", "const moment = require('moment')"),
        },
        {"name": "imported", "call": agent.delegate()},
        {"name": "delegated", "call": agent.ask_mcp(), "after_subagent": True},
        {"name": "asked", "call": agent.shell(SHELL_EDIT), "tokens": 190_000},
        {"name": "summary"},
        {"name": "compacted"},
        {"name": "handed_back"},
    ]


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_turn(kind, repository, anchors, tmp_path, monkeypatch):
    program = next(PACKAGES.glob(kind.program), None)
    if program is None:
        pytest.skip("real agents: `npm ci --prefix tests/real_agents` installs them, on Linux")
    if cause := why_not_isolated():
        pytest.skip(f"real agents: they cannot be isolated here: {cause}")
    home, patient = tmp_path / "home", tmp_path / "home/.local/bin/anchors"
    patient.parent.mkdir(parents=True)
    (tmp_path / "tmp").mkdir()
    patient.write_text(PATIENT_ANCHORS)
    patient.chmod(0o755)
    monkeypatch.setenv("PATH", f"{patient.parent}:/usr/bin:/bin")
    agent = kind(repository.path)
    anchors("agent", "install", agent.name)
    hooks = repository.path / AGENTS[agent.name].settings_file
    hooks.write_text(hooks.read_text().replace('"timeout": 10', '"timeout": 90'))
    repository.commit("Start", FILES)
    repository.branch(BRANCH)
    decide(repository, live("increase", "redis", "pool", key="config.yaml::redis.pool.size"))
    arguments, variables = agent.launch(home)
    variables |= {
        "HOME": home,
        "TMPDIR": tmp_path / "tmp",
        "PATH": f"{patient.parent}:/usr/bin:/bin",
    }

    steps = script(agent)
    requests, printed = run_isolated([program, *arguments], repository.path, variables, steps)

    # To read after a failure.
    (tmp_path / "requests.json").write_text(json.dumps(requests, indent=1))
    assert requests.keys() == {"subagent", *(step["name"] for step in steps)}, printed
    sent = {name: json.dumps(request) for name, request in requests.items()}

    def is_new(text, step, earlier):
        return sent[step].count(text) > sent[earlier].count(text)

    assert PACK in sent["first"]
    assert f"{POOL}: " in sent["first"]
    assert "about what this prompt names" in sent["first"]

    assert is_new(f"size` is lowered, against {POOL}", "lowered", "read")
    assert is_new("This edit was not made", "lowered", "read")
    assert not is_new("This edit was not made", "raised", "lowered")
    assert is_new("about the file being edited", "raised", "lowered")

    assert MOMENT not in sent["raised"]
    assert is_new(f"imports `moment`, against {MOMENT}", "imported", "decided")
    assert (repository.path / "app.js").read_text() == FILES["app.js"]

    assert f"- {POOL}: " in sent["subagent"]
    assert f"- {MOMENT}: " in sent["subagent"]

    assert is_new("chat_last_heard", "asked", "delegated")

    assert "about what this prompt names" not in sent["compacted"], "nothing was compacted"
    assert f"- {MOMENT}: " in sent["compacted"].partition(PACK)[2]

    assert "size: 2\n" in (repository.path / "config.yaml").read_text()
    assert is_new("Changes made in this turn", "handed_back", "compacted")
    assert is_new(f"size` is lowered, against {POOL}", "handed_back", "compacted")

    assert CANARY in sent["first"]
    assert_absent(repository.path)
