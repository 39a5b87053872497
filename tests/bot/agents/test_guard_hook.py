"""The guard as each agent runs it, with the input and output that its maker documents."""

import json
import os
import subprocess

import pytest

from tests.bot.agents.team import decide, live
from tests.bot.agents.test_guard import CONFIG, IMPORT, KEY, sized
from tests.bot.agents.test_hook import NEWS, PATIENT, Text, run, specific
from tests.canary import CANARY, assert_absent

LOWERED = Text("is lowered, against `increase-redis-pool`")
DENIED = {"permissionDecision": "deny", "permissionDecisionReason": LOWERED}
BLOCKED = {"decision": "block", "reason": LOWERED}


@pytest.fixture(autouse=True)
def _decided(shop):
    decide(shop, live("increase", "redis", "pool", key=KEY), live("remove", "moment"))


def writing(size):
    content = sized(size, more=f"# {CANARY}\n")[CONFIG]
    return {"tool_name": "Write", "tool_input": {"file_path": CONFIG, "content": content}}


def test_claude_code_and_codex(shop):
    sent = {"session_id": "s", "prompt": CANARY, "last_assistant_message": CANARY}
    assert run("codex", "subagent", sent) == specific("SubagentStart", NEWS)
    refusal = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **DENIED}}
    assert run("claude", "edit", sent | writing(4)) == refusal
    assert run("claude", "edit", sent | writing(50)) == specific("PreToolUse", NEWS)
    run("claude", "start", sent)
    shop.write(sized(4))
    assert run("claude", "stop", sent | {"stop_hook_active": True}) is None
    assert run("claude", "stop", sent, options=["--advise"]) == {"systemMessage": LOWERED}
    assert_absent(shop.path)


def test_cursor(shop):
    sent = {"conversation_id": "c", "prompt": CANARY}
    refusal = {"permission": "deny", "user_message": LOWERED, "agent_message": LOWERED}
    assert run("cursor", "edit", sent | writing(4)) == refusal
    assert run("cursor", "edit", sent | writing(50)) is None
    assert run("cursor", "edited", sent | writing(50)) == {"additional_context": NEWS}
    run("cursor", "prompt", sent)
    shop.write(sized(4))
    for ending in ({"loop_count": 1}, {"status": "aborted"}):
        assert run("cursor", "stop", sent | ending) is None
    assert run("cursor", "stop", sent | {"loop_count": 0}) == {"followup_message": LOWERED}
    assert_absent(shop.path)


def test_copilot(shop):
    sent = {"sessionId": "p", "initialPrompt": CANARY}
    arguments = json.dumps({"path": CONFIG, "old_str": "size: 10", "new_str": "size: 4"})
    edit = sent | {"toolName": "edit", "toolArgs": arguments}
    assert run("copilot", "edit", edit) == DENIED
    run("copilot", "start", sent)
    asked = {"prompt": f"app.yaml {CANARY}", "transformedPrompt": "Mend it"}
    prompt = run("copilot", "prompt", sent | asked)["modifiedTransformedPrompt"]
    assert (prompt.startswith("Mend it\n\n"), prompt) == (True, NEWS)
    shop.write(sized(4))
    assert run("copilot", "stop", sent) == BLOCKED
    run("copilot", "prompt", sent)
    shop.write({"new.ts": IMPORT})
    advice = run("copilot", "edited", edit, options=["--advise"])
    assert advice == {"additionalContext": Text("imports `moment`")}
    assert_absent(shop.path)


@pytest.mark.parametrize("given", [None, 7, "{", {"file_path": ["a"]}, {"edits": [CANARY]}])
def test_a_call_that_cannot_be_read_passes(given):
    assert run("claude", "edit", {"session_id": "s", "tool_input": given}) is None


def test_hooks_load_no_more_than_they_need(shop):
    shop.write({"anchors.toml": 'channels = ["infra"]'})

    def loaded(event, sent):
        done = subprocess.run(
            [*PATIENT, "agent", "hook", "claude", event],
            input=json.dumps({"session_id": "s"} | sent),
            env=os.environ | {"PYTHONPATH": str(shop.path.parent), "LOADED": str(log)},
            capture_output=True,
            text=True,
        )
        assert done.stderr == ""
        names, _ = set(log.read_text().split()), log.unlink()
        assert "sqlite3" in names
        return names & {"pydantic", "sqlalchemy", "intents.detect", "tree_sitter"}

    # Most of the work is done in child processes, which have no stderr.
    log = shop.path.parent / "loaded"
    (shop.path.parent / "sitecustomize.py").write_text(
        "import os, sys\n"
        "class Noting:\n"
        "    def find_spec(name, *_):\n"
        "        with open(os.environ['LOADED'], 'a') as log: print(name, file=log)\n"
        "sys.meta_path.insert(0, Noting)\n"
    )
    assert loaded("start", {}) == {"tree_sitter"}
    decide(shop, live("upgrade", "kafka"))
    assert loaded("prompt", {"prompt": "the redis pool"}) == set()
    assert loaded("edit", {"tool_input": {"file_path": "a.ts", "content": "let a"}}) == set()
    assert loaded("edit", writing(4)) <= {"tree_sitter"}
