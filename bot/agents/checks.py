"""For `anchors doctor`: runs each installed hook as its agent would."""

import json
import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bot.agents.codex_trust import untrusted_events
from bot.agents.formats import AGENTS, Agent
from bot.agents.hook import FAILURE
from bot.agents.installation import advises, installed_hooks, is_as_we_write_it
from bot.agents.mcp_settings import open_mcp_settings
from bot.agents.settings_file import SettingsFile
from bot.services.chat.door import DoctorCheck
from bot.services.hooks.checkout import WorkTree, find_checkout, own_program
from intents.errors import AnchorsError
from intents.git import GitError

HOOK_SECONDS = 30
# What a program that is started from the desktop can count on, and what our command adds.
_DESKTOP_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "~/.local/bin")


def check_agents(directory: Path) -> Iterator[DoctorCheck]:
    try:
        checkout = find_checkout(directory)
    except GitError:
        return
    for agent in AGENTS.values():
        path = checkout.top / agent.settings_file
        try:
            if path.is_file() and b" agent hook " in path.read_bytes():
                yield from _check(agent, SettingsFile(path), checkout)
        except (AnchorsError, OSError) as error:
            yield DoctorCheck(f"{agent.name} hooks", ok=False, detail=str(error))


def _check(agent: Agent, file: SettingsFile, checkout: WorkTree) -> Iterator[DoctorCheck]:
    top = checkout.top
    hooks, subject = list(installed_hooks(agent, file)), f"{agent.name} hooks"
    if not hooks:
        return
    reinstall = f"run `anchors agent install {agent.name}`"
    used = agent.events_used(only_advises=advises(agent, file))
    # Any branch can write these settings, so no other command is run.
    runnable = [(event, line) for event, line in hooks if is_as_we_write_it(agent, event, line)]
    faults = []
    if stale := [event for event in used if event not in dict(runnable)]:
        faults.append(
            f"missing, or not as this version writes them: {', '.join(stale)}; {reinstall}"
        )
    if file.value.get("disableAllHooks"):
        faults.append(f"all are switched off; take disableAllHooks out of {agent.settings_file}")
    if agent.name == "codex" and (untrusted := untrusted_events(file, checkout)):
        faults.append(
            f"Codex skips {', '.join(untrusted)}; start `codex`, and trust them in /hooks"
        )
    session = f"doctor-{secrets.token_hex(8)}"
    failures = (_failure(line, top, session) for _, line in runnable)
    faults += dict.fromkeys(filter(None, failures))
    yield from (DoctorCheck(subject, ok=False, detail=fault) for fault in faults)
    if not faults:
        ran = ", ".join(event for event, _ in runnable)
        yield DoctorCheck(subject, ok=True, detail=f"ran {ran}{_path_caveat(runnable[0][1])}")
    if open_mcp_settings(top / agent.mcp_file).entry is None:
        detail = f"the server is not in {agent.mcp_file}; {reinstall}"
        yield DoctorCheck(f"{agent.name} MCP", ok=False, detail=detail)


def _failure(command: str, top: Path, session: str) -> str:
    # Nothing is written: the hook only judges the call.
    edit = {"file_path": str(top / session), "content": "trial\n"}
    sent = {"session_id": session, "cwd": str(top), "tool_name": "Write", "tool_input": edit}
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps(sent),
            cwd=top,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=HOOK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"no answer within {HOOK_SECONDS} s"
    complaint = done.stderr.strip().rpartition("\n")[2]
    if complaint.startswith(FAILURE):
        return complaint.removeprefix(FAILURE)
    if complaint.endswith("not found"):
        return f"the shell finds no anchors; {_link_advice()}"
    return complaint


def _path_caveat(command: str) -> str:
    folders = os.pathsep.join(str(Path(folder).expanduser()) for folder in _DESKTOP_PATH)
    if not command.startswith("PATH=") or shutil.which("anchors", path=folders):
        return ""
    return f"; an agent that is not started from this shell finds no anchors, so {_link_advice()}"


def _link_advice() -> str:
    return f"link it with `ln -s {own_program()} ~/.local/bin/`"
