"""Where each coding agent keeps its hooks, and the JSON that it takes from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# Only a last resort: the hook keeps its own, shorter deadline.
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    settings_file: str
    # The agent's own names for our events, `start` and `prompt`.
    events: Mapping[str, str]
    # The settings entry that runs a shell command.
    entry: Callable[[str], Json]
    # The output that adds text to the context, given the agent's name for the event.
    answer: Callable[[str, str], Json]
    required_settings: Json = field(default_factory=dict)
    # A file that the agent reads by itself, even after compaction.
    rule_file: str | None = None
    rule_header: str = ""
    next_step: str = "It applies from the next session."


def _group(command: str) -> Json:
    # With no matcher it runs for every source, `compact` and any future one included.
    return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}


def _hook_specific(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _for_cursor(event: str, text: str) -> Json:
    carry_on = {"continue": True} if event == "beforeSubmitPrompt" else {}
    return {**carry_on, "additional_context": text}


_CLAUDE_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit"}

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            name="claude",
            settings_file=".claude/settings.json",
            events=_CLAUDE_EVENTS,
            entry=_group,
            answer=_hook_specific,
            rule_file=".claude/rules/intent-anchors.md",
        ),
        Agent(
            name="codex",
            settings_file=".codex/hooks.json",
            events=_CLAUDE_EVENTS,
            entry=_group,
            answer=_hook_specific,
            next_step="Codex runs it once you trust the project, and the hooks under /hooks.",
        ),
        Agent(
            name="cursor",
            settings_file=".cursor/hooks.json",
            events={"start": "sessionStart", "prompt": "beforeSubmitPrompt"},
            entry=lambda command: {"command": command, "timeout": _TIMEOUT_SECONDS},
            answer=_for_cursor,
            required_settings={"version": 1},
            rule_file=".cursor/rules/intent-anchors.mdc",
            rule_header="---\ndescription: The context pack\nalwaysApply: true\n---\n",
        ),
        Agent(
            name="copilot",
            settings_file=".github/hooks/intent-anchors.json",
            # This agent ignores the output of a prompt's hook.
            events={"start": "sessionStart"},
            entry=lambda bash: {"type": "command", "bash": bash, "timeoutSec": _TIMEOUT_SECONDS},
            answer=lambda _, text: {"additionalContext": text},
            required_settings={"version": 1},
            rule_file=".github/instructions/intent-anchors.instructions.md",
            rule_header='---\napplyTo: "**"\n---\n',
        ),
    )
}
