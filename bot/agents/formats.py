"""Where each coding agent keeps its hooks, and the JSON that it takes from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# `edit` comes before the tool runs. `edited` is for agents that read remarks only afterwards.
EVENTS = ("start", "prompt", "subagent", "edit", "edited", "stop")
GUARDING_EVENTS = ("edit", "edited", "stop")
# A backstop only: the hook keeps its own, shorter deadline.
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    settings_file: str
    # The agent's own names for our events.
    events: Mapping[str, str]
    # A pattern of the tools that edit files.
    edit_tools: str
    # The settings entry that runs a shell command, given that and any `matcher` field.
    entry: Callable[[str, Json], Json]
    # The output that adds text to the context, given the agent's name for the event and its input.
    context: Callable[[str, str, Json], Json]
    # No output ever approves a call: without a refusal, the user's own permissions decide.
    refusal: Callable[[str], Json]
    # The output that makes the agent carry on with this text, in place of ending its turn.
    continuation: Callable[[str], Json] = lambda text: {"decision": "block", "reason": text}
    mcp_file: str
    required_settings: Json = field(default_factory=dict)
    # A file that the agent reads by itself, even after compaction.
    rule_file: str | None = None
    rule_header: str = ""
    next_step: str = "It applies from the next session."

    @property
    def remarks_before_edit(self) -> bool:
        return "edited" not in self.events

    def events_used(self, *, only_advises: bool) -> list[str]:
        can_only_block = ("edit", "stop") if only_advises and not self.remarks_before_edit else ()
        return [event for event in self.events if event not in can_only_block]

    def answer(self, event: str, text: str, *, blocks: bool, sent: Json) -> Json:
        if blocks:
            return self.continuation(text) if event == "stop" else self.refusal(text)
        if event == "stop":
            # Shown to the user. Any word to the model would start another turn.
            return {"systemMessage": text}
        return self.context(self.events[event], text, sent)


def _group(command: str, matcher: Json) -> Json:
    # With no matcher it runs for every source, `compact` and any future one included.
    hook = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
    return {**matcher, "hooks": [hook]}


def _hook_specific(event: str, text: str, _: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _denial(text: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": text}


def _hook_specific_denial(text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **_denial(text)}}


def _for_cursor(event: str, text: str, _: Json) -> Json:
    carry_on = {"continue": True} if event == "beforeSubmitPrompt" else {}
    return {**carry_on, "additional_context": text}


def _for_copilot(event: str, text: str, sent: Json) -> Json:
    if event != "userPromptTransformed":
        return {"additionalContext": text}
    prompt = sent.get("transformedPrompt")
    return {"modifiedTransformedPrompt": f"{prompt}\n\n{text}"} if isinstance(prompt, str) else {}


_CLAUDE_EVENTS = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "subagent": "SubagentStart",
    "edit": "PreToolUse",
    "stop": "Stop",
}

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            name="claude",
            settings_file=".claude/settings.json",
            events=_CLAUDE_EVENTS,
            edit_tools="Edit|Write|MultiEdit|NotebookEdit",
            entry=_group,
            context=_hook_specific,
            refusal=_hook_specific_denial,
            mcp_file=".mcp.json",
            rule_file=".claude/rules/intent-anchors.md",
        ),
        Agent(
            name="codex",
            settings_file=".codex/hooks.json",
            events=_CLAUDE_EVENTS,
            edit_tools="apply_patch",
            entry=_group,
            context=_hook_specific,
            refusal=_hook_specific_denial,
            mcp_file=".codex/config.toml",
            next_step="Codex runs it once you trust the project, and the hooks under /hooks.",
        ),
        Agent(
            name="cursor",
            settings_file=".cursor/hooks.json",
            # Its `subagentStart` can only allow or deny.
            events={
                "start": "sessionStart",
                "prompt": "beforeSubmitPrompt",
                "edit": "preToolUse",
                "edited": "postToolUse",
                "stop": "stop",
            },
            edit_tools="Write|Delete",
            entry=lambda line, matcher: {"command": line, **matcher, "timeout": _TIMEOUT_SECONDS},
            context=_for_cursor,
            refusal=lambda text: {
                "permission": "deny",
                "user_message": text,
                "agent_message": text,
            },
            continuation=lambda text: {"followup_message": text},
            mcp_file=".cursor/mcp.json",
            required_settings={"version": 1},
            rule_file=".cursor/rules/intent-anchors.mdc",
            rule_header="---\ndescription: The context pack\nalwaysApply: true\n---\n",
        ),
        Agent(
            name="copilot",
            settings_file=".github/hooks/intent-anchors.json",
            events={
                "start": "sessionStart",
                # It drops the output of `userPromptSubmitted`.
                "prompt": "userPromptTransformed",
                "subagent": "subagentStart",
                "edit": "preToolUse",
                "edited": "postToolUse",
                "stop": "agentStop",
            },
            edit_tools="create|edit|str_replace_editor|apply_patch",
            entry=lambda line, matcher: {
                "type": "command",
                **matcher,
                "bash": line,
                "timeoutSec": _TIMEOUT_SECONDS,
            },
            context=_for_copilot,
            refusal=_denial,
            mcp_file=".github/mcp.json",
            required_settings={"version": 1},
            rule_file=".github/instructions/intent-anchors.instructions.md",
            rule_header='---\napplyTo: "**"\n---\n',
        ),
    )
}
