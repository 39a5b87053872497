"""The command that agents run. Whatever happens, it answers in time with valid JSON or nothing."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bot.agents.formats import AGENTS, Agent
from bot.config_file import find_config_file
from bot.services.code.briefing import ReadBriefing
from bot.services.hooks.agent_delivery import AgentDelivery
from bot.services.hooks.checkout import WorkTree, find_checkout
from bot.services.hooks.detached import explained, read_until
from intents.git import GitError, git
from intents.model import utc_now

# From the start of the process, leaving time to print and exit within two seconds.
ANSWER_SECONDS = 1.7
_INPUT_SECONDS = 0.3
# Counted from the field after the name; see proc_pid_stat(5).
_START_TIME_FIELD = 19

# Given the settings file and the work tree, which are known only once the input is read.
_ReaderFor = Callable[[Path | None, Path], ReadBriefing]


class _HookInput(NamedTuple):
    """All that is kept of the input, which also holds the user's prompt."""

    session: str | None
    directory: Path


def run_hook(agent: Agent, event: str, given_config: Path | None, reader_for: _ReaderFor) -> None:
    deadline = time.monotonic() - _process_age() + ANSWER_SECONDS
    try:
        if event in agent.events and (
            text := _context(agent, event, given_config, deadline, reader_for)
        ):
            print(json.dumps(agent.answer(agent.events[event], text)), flush=True)
    except Exception as error:
        print(f"anchors: no context: {explained(error)}", file=sys.stderr)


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


def _context(
    agent: Agent, event: str, given_config: Path | None, deadline: float, reader_for: _ReaderFor
) -> str:
    given_config = given_config and given_config.absolute()
    call = _read_call()
    checkout = _checkout(call.directory, deadline)
    if _is_left_to_cursor(agent, checkout):
        return ""
    os.chdir(call.directory if call.directory.is_relative_to(checkout.top) else checkout.top)
    branch = git(checkout.top, "branch", "--show-current", timeout=deadline - time.monotonic())
    config = find_config_file(given_config)
    read_briefing = reader_for(config, checkout.top)
    delivery = AgentDelivery(checkout, config, branch or None, utc_now(), deadline, read_briefing)
    session = f"{agent.name} {call.session}" if call.session and "prompt" in agent.events else None
    if event == "start":
        return delivery.at_start(session)
    return delivery.at_prompt(session) if session else ""


def _read_call() -> _HookInput:
    received = bytearray()
    read_until(sys.stdin.fileno(), time.monotonic() + _INPUT_SECONDS, received)
    try:
        fields = dict(json.loads(received))
    except (ValueError, TypeError, RecursionError):
        fields = {}
    session = fields.get("conversation_id") or fields.get("session_id")
    directory = fields.get("cwd")
    is_usable = isinstance(directory, str) and os.path.isdir(directory)  # noqa: PTH112
    return _HookInput(
        session if isinstance(session, str) else None,
        Path(str(directory)).resolve() if is_usable else Path.cwd(),
    )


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
