"""The command that agents run. Whatever happens, it answers in time with valid JSON or nothing."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bot.agents.formats import AGENTS, GUARDING_EVENTS, Agent
from bot.agents.hook_input import HookInput
from bot.config_file import find_config_file
from bot.services.code.briefing import ReadBriefing
from bot.services.hooks.agent_delivery import GRACE_SECONDS, AgentDelivery
from bot.services.hooks.agent_memory import SessionFile
from bot.services.hooks.checkout import WorkTree, find_checkout
from bot.services.hooks.detached import explained
from bot.services.hooks.reply import HookReply
from bot.services.hooks.turn import note_turn
from intents.git import GitError, git
from intents.model import utc_now

if TYPE_CHECKING:
    from bot.services.hooks.agent_guard import Guard

# For the pack. From the start of the process, leaving time to print and exit within two seconds.
ANSWER_SECONDS = 1.7
# Starts a line on stderr, which `doctor` looks for.
FAILURE = "anchors: "
# Counted from the field after the name; see proc_pid_stat(5).
_START_TIME_FIELD = 19

# Given the settings file and the work tree, which are known only once the input is read.
_ReaderFor = Callable[[Path | None, Path], ReadBriefing]


def run_hook(
    agent: Agent, event: str, given_config: Path | None, reader_for: _ReaderFor, only_advises: bool
) -> None:
    deadline = time.monotonic() - _process_age() + ANSWER_SECONDS
    try:
        if event not in agent.events:
            return
        sent = HookInput.read()
        reply = _reply(agent, event, sent, given_config, reader_for, deadline, only_advises)
        if reply.text:
            answer = agent.answer(event, reply.text, blocks=reply.blocks, sent=sent.fields)
            print(json.dumps(answer), flush=True)
    except Exception as error:
        reply = HookReply(failure=str(explained(error)))
    if reply.failure:
        print(f"{FAILURE}{reply.failure}", file=sys.stderr)


def _process_age() -> float:
    """On a busy machine, starting Python takes far longer than the CPU time that it uses."""
    if sys.platform == "linux":
        with suppress(OSError):
            fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
            started = int(fields[_START_TIME_FIELD]) / os.sysconf("SC_CLK_TCK")
            age = time.clock_gettime(time.CLOCK_BOOTTIME) - started
            # Some containers give the two clocks different origins.
            if 0 < age < ANSWER_SECONDS:
                return age
    return time.process_time()


def _reply(
    agent: Agent,
    event: str,
    sent: HookInput,
    given_config: Path | None,
    reader_for: _ReaderFor,
    deadline: float,
    only_advises: bool,
) -> HookReply:
    given_config, directory = given_config and given_config.absolute(), sent.directory
    latest = deadline + GRACE_SECONDS
    checkout = _checkout(directory, latest)
    if _is_left_to_cursor(agent, checkout):
        return HookReply()
    os.chdir(directory if directory.is_relative_to(checkout.top) else checkout.top)
    branch = git(checkout.top, "branch", "--show-current", timeout=latest - time.monotonic())
    config = find_config_file(given_config)
    place, read = (checkout, config, branch or None, utc_now()), reader_for(config, checkout.top)
    delivery = AgentDelivery(*place, deadline, read)
    if event == "subagent":
        return HookReply(delivery.for_subagent())
    if not sent.session:
        return HookReply(delivery.at_start(None) if event == "start" else "")
    session = f"{agent.name} {sent.session}"
    file = SessionFile(checkout.agents_directory(), session)
    if event in GUARDING_EVENTS:
        from bot.services.hooks.agent_guard import Guard

        guard = Guard(*place, latest, read, file, sent.subagent, only_advises)
        return _guarded(guard, agent, event, sent, directory)
    if sent.subagent:
        # The turn and the news are the session's, whatever other hooks a subagent sets off.
        return HookReply(delivery.for_subagent() if event == "start" else "")
    is_start = event == "start"
    text = delivery.at_start(session) if is_start else delivery.at_prompt(session, sent.prompt)
    seconds_left = latest - time.monotonic()
    note_turn(checkout.top, file.turn_file(checkout.top), seconds_left, is_new=not is_start)
    return HookReply(text)


def _guarded(
    guard: "Guard", agent: Agent, event: str, sent: HookInput, directory: Path
) -> HookReply:
    from bot.services.edits.tool_calls import ToolCall

    if event == "stop":
        return HookReply() if sent.must_end else guard.at_stop()
    if event == "edited":
        return guard.after_edit(ToolCall(*sent.tool), directory)
    return guard.before_edit(ToolCall(*sent.tool), directory, can_remark=agent.remarks_before_edit)


def _checkout(directory: Path, deadline: float) -> WorkTree:
    """Follows the agent into a worktree, but not into another repository and its settings."""
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR", directory))
    found = []
    for place in dict.fromkeys((project, directory)):
        try:
            found.append(find_checkout(place, deadline - time.monotonic()))
        except GitError:
            if place == directory and not found:
                raise
    return found[-1] if found[-1].git_directory == found[0].git_directory else found[0]


def _is_left_to_cursor(agent: Agent, checkout: WorkTree) -> bool:
    """Cursor runs Claude Code's hooks as well as its own."""
    if agent.name != "claude" or "CURSOR_VERSION" not in os.environ:
        return False
    from bot.agents.installation import is_installed

    return is_installed(AGENTS["cursor"], checkout)
