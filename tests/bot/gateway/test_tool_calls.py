"""Code in a tool call, or beside one, gets the verdict that it would get in a fence."""

import json
import shlex
from difflib import unified_diff

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway.messages import Transcript
from bot.services.edits.file_edits import Unread
from bot.services.edits.patch_text import edits_in_patch
from bot.services.edits.tool_calls import ToolCall, effects_of
from tests.anchors.pack.shop import STORE
from tests.bot.gateway.conftest import INVENTED, QUESTION, statuses
from tests.fakes.model_server import chunk, event

NEW, OLD = "src/routes.ts", "src/token.ts"
JWT = "import jwt from 'jsonwebtoken'"
SOUND = "import { validateSession } from './middleware/auth'"
WRONG = "import { verifyToken } from './middleware/auth'"


def call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": f"call-{name}", "type": "function", "function": function}


def envelope(body):
    return f"*** Begin Patch\n{body}\n*** End Patch"


def update(code):
    return envelope(f"*** Update File: {OLD}\n@@\n {JWT}\n+{code}")


def unified(code):
    return f"--- a/{OLD}\n+++ b/{OLD}\n@@ -1,1 +1,2 @@\n {JWT}\n+{code}\n"


SHAPES = {
    "write": lambda code: call("Write", file_path=f"/home/me/work/{NEW}", content=code),
    "write on windows": lambda code: call("write", filePath="C:\\w\\src\\a.ts", content=code),
    "create": lambda code: call("str_replace_editor", command="create", path=NEW, file_text=code),
    "insert": lambda code: call("editor", command="insert", path=OLD, insert_line=1, new_str=code),
    "edit": lambda code: call("Edit", file_path=OLD, old_string=JWT, new_string=f"{JWT}\n{code}"),
    "edit of another text": lambda code: call("edit", path=OLD, oldText="gone", newText=code),
    "edits": lambda code: call(
        "MultiEdit", file_path=OLD, edits=[{"old_str": JWT, "new_str": code}]
    ),
    "piece": lambda code: call("edit_file", target_file=OLD, code_edit=f"{code}\n// ... more ..."),
    "search block": lambda code: call(
        "replace_in_file", path=OLD, diff=f"------- SEARCH\n{JWT}\n=======\n{code}\n+++++++ REPLACE"
    ),
    "add": lambda code: call("apply_patch", input=envelope(f"*** Add File: {NEW}\n+{code}")),
    "update": lambda code: call("apply_patch", patchText=update(code)),
    "patch as a program": lambda code: call("shell", command=["apply_patch", update(code)]),
    "patch in a shell": lambda code: call(
        "shell", command=["bash", "-lc", f"apply_patch <<'EOF'\n{update(code)}\nEOF\n"]
    ),
    "git apply": lambda code: call("Bash", command=f"git apply <<'EOF'\n{unified(code)}EOF"),
    "cat": lambda code: call(
        "Bash",
        command=f"# it's new\nmkdir -p src && cd src && cat > a.ts << 'EOF'\n{code}\nEOF\nls",
    ),
    "cat, redirected last": lambda code: call(
        "exec_command", cmd=f"cat <<-EOF >> token.ts 2>&1\n\t{code}\n\tEOF", workdir="src"
    ),
    "tee": lambda code: call(
        "bash", command="sh -c " + shlex.quote(f'cat <<"E" | tee {NEW} >/dev/null\n{code}\nE')
    ),
    "echo": lambda code: call("run", command=f"echo {shlex.quote(code)} > {NEW}"),
}


def unknowns(reply):
    return " ".join(e["evidence"] for e in reply.verification_report if e["status"] == "unknown")


def test_each_way_to_write_a_file_is_checked(gateway, model):
    model.texts = [None]
    for name, shape in SHAPES.items():
        model.tool_calls = [shape(SOUND)]
        assert ("existence", "pass") in statuses(gateway.ask().verification_report), name
        model.tool_calls = [shape(WRONG)]
        error = gateway.refusal()
        assert (error.status_code, "validateSession" in error.body["fix"]) == (422, True), name


def test_a_refused_call_never_reaches_a_streaming_client(gateway, model):
    model.texts, model.tool_calls, heard = ["Writing it."], [SHAPES["write"](WRONG)], []
    with pytest.raises(openai.APIError, match="verifyToken"):
        heard += gateway.ask(stream=True)
    assert "".join(each.choices[0].delta.content or "" for each in heard) == "Writing it."
    assert not any(each.choices[0].delta.tool_calls for each in heard)


def test_a_stream_cut_off_in_a_call_is_an_error(gateway, model):
    cut = chunk({"tool_calls": [SHAPES["write"](SOUND) | {"index": 0}]})
    model.answer_with(event(cut), content_type="text/event-stream")
    with pytest.raises(openai.APIError, match="before the reply was complete"):
        list(gateway.ask(stream=True))


def test_code_beside_a_call_is_checked_and_the_call_is_said_to_be_unread(gateway, model):
    model.texts, model.tool_calls = [INVENTED], [call("Bash", command="grep -r verifyToken src")]
    report = gateway.refusal().body["verification_report"]
    assert {("existence", "fail"), ("reply", "unknown")} <= statuses(report)


def test_a_decision_holds_in_code_and_in_a_manifest(gateway, model, say):
    say()
    model.texts = [None]
    for made in (
        call("Write", file_path="jobs/a.py", content="import kafka\n"),
        call("Edit", file_path="package.json", old_string='"pg"', new_string='"kafka": "1", "pg"'),
        call("submit", language="python", code="import kafka\n"),
    ):
        model.tool_calls = [made]
        assert "remove-kafka" in gateway.refusal().message


def test_the_calls_of_one_reply_are_checked_together(gateway, model):
    uses = call("Write", file_path=NEW, content="import { fresh } from './token'\nfresh(1)\n")
    defines = SHAPES["update"]("export function fresh(id: number) {}")
    model.texts, model.tool_calls = [None], [uses, defines]
    assert unknowns(gateway.ask()) == ""
    model.tool_calls = [uses, SHAPES["update"]("export function fresh(id: number, b: 1) {}")]
    assert ("consistency", "fail") in statuses(gateway.refusal().body["verification_report"])
    model.tool_calls = [uses, call("Bash", command=f"sed -i s/sign/fresh/ {OLD}")]
    assert "not checked may provide it" in unknowns(gateway.ask())


def test_work_in_steps_is_not_refused(gateway, model, shop):
    model.texts = [None]
    model.tool_calls = [call("Edit", file_path=STORE, old_string="getSession", new_string="load")]
    assert "a later call may mend it" in unknowns(gateway.ask())

    defined = call("Write", file_path="src/fresh.ts", content="export const fresh = 1\n")
    history = [*QUESTION, {"role": "assistant", "tool_calls": [defined]}]
    model.tool_calls = [SHAPES["write"]("import { fresh } from './fresh'")]
    assert gateway.refusal().status_code == 422
    assert "an earlier tool call" in unknowns(gateway.ask(messages=history))

    shop.write({NEW: f"{WRONG}\n"})
    model.texts = [f"The fault:\n```ts\n// {NEW}\n```\n```ts\n{WRONG}\n```"]
    model.tool_calls = [SHAPES["write"](SOUND)]
    assert gateway.ask().choices[0].finish_reason == "tool_calls"


def test_what_was_not_checked_is_said(gateway, model):
    model.texts = [None]
    cut_off = call("Write") | {"function": {"name": "Write", "arguments": '{"content": "imp'}}
    for made, said in (
        (call("Read", file_path=OLD), "the call of `Read` was not checked"),
        (call("Bash", command="python - <<EOF\nopen('a.ts', 'w')\nEOF"), "a shell command"),
        (call("Bash", command="echo 'open > a.ts"), "could not be read"),
        (cut_off, "no JSON object"),
        (call("Write", file_path="a.css", content=".a {}"), "not checked as code"),
        (call("Write", file_path="docs/a.ts", content=WRONG), "not checked as code"),
        (call("Write", file_path="../a.py", content="x = 1"), "not known to be in the repository"),
    ):
        model.tool_calls = [made]
        assert said in unknowns(gateway.ask())


@pytest.mark.parametrize("numbering", [(0, 1), (0, 0), (None, None)])
def test_streamed_calls_are_told_apart_however_a_server_numbers_them(numbering):
    transcript = Transcript()
    for name, index in zip("ab", numbering, strict=True):
        place = {} if index is None else {"index": index}
        for part in ({"id": name, "function": {"name": name}}, {"function": {"arguments": name}}):
            transcript.add(chunk({"tool_calls": [place | part]}))
    assert transcript.answers()[0].calls == (ToolCall("a", "a"), ToolCall("b", "b"))


def test_a_custom_tools_text_and_an_older_function_call_are_read():
    custom = {"type": "custom", "custom": {"name": "apply_patch", "input": update(SOUND)}}
    older = {"name": "write", "arguments": {"path": NEW, "content": SOUND}}
    transcript = Transcript()
    transcript.add({"choices": [{"message": {"tool_calls": [custom], "function_call": older}}]})
    effects = [effect for made in transcript.answers()[0].calls for effect in effects_of(made)]
    assert [(each.path, each.text.strip()) for each in effects] == [(OLD, SOUND), (NEW, SOUND)]


ROWS = st.lists(st.sampled_from(["a", "b", "c", "d e", ""]), min_size=1, max_size=30)


@given(ROWS, ROWS, st.integers(0, 3))
def test_a_unified_diff_gives_the_file_that_it_was_made_from(old, new, context):
    before, after = ([f"{row}\n" for row in rows] for rows in (old, new))
    content = "".join(before)
    for edit in edits_in_patch("".join(unified_diff(before, after, "a/f", "b/f", n=context))):
        content = edit.applied(content)
    assert content == "".join(after)


WORDS = ["cat", "tee", "echo", "printf", "cd", "mv", "apply_patch", "sh -c", "sudo", "a.ts", "EOF"]


@given(st.lists(st.sampled_from([*WORDS, *"<>|&;()'\"\\\n#2", "<<", ">>"])), st.sampled_from(" ;"))
def test_any_command_is_read_or_said_to_be_unread(words, glue):
    for command in (glue.join(words), words):
        effects = effects_of(ToolCall("shell", json.dumps({"command": command})))
        assert effects
        assert all(isinstance(each, Unread) or isinstance(each.path, str) for each in effects)
