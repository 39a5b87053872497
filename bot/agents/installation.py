"""Adds our hooks to an agent's settings in a repository, and takes them out again."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.agents.formats import GUARDING_EVENTS, Agent, Json
from bot.agents.mcp_settings import open_mcp_settings
from bot.agents.settings_file import SettingsFile
from bot.services.hooks.checkout import (
    WorkTree,
    find_checkout,
    launcher,
    own_program,
    read_file,
    refuse_committed_link_out,
    replace_file,
)
from intents.errors import AnchorsError

_OUR_COMMAND = re.compile(r"\banchors'? agent hook ")
_ADVISE = " --advise"
# Where uv and pipx install. An editor that is started from the desktop often lacks it.
_LONGER_PATH = 'PATH="$PATH:$HOME/.local/bin"'
NOT_RUN = (
    "The team keeps its decisions with the anchors command, which could not be run here."
    " They are missing from this session, and edits are not checked against them."
)
# The pack itself is not kept in a file, where a chat intent would outlive its 24 hours.
_RULE = """\
The team's recent decisions and a map of the code around this branch are in a context pack, which
begins with the heading "Context pack". A hook usually supplies it. When the conversation holds
none, as can happen after compaction, `anchors compress --format markdown` prints the current one.
"""


def install(agent: Agent, directory: Path, only_advises: bool | None = None) -> list[str]:
    """Returns lines that say what was done."""
    checkout = find_checkout(directory)
    _refuse_links_out(checkout, agent)
    file = SettingsFile(checkout.top / agent.settings_file)
    servers = open_mcp_settings(checkout.top / agent.mcp_file)
    program, was_there = launcher(), bool(list(installed_hooks(agent, file)))
    only_advises = advises(agent, file) if only_advises is None else only_advises
    used, changed = agent.events_used(only_advises=only_advises), False
    for ours, event in agent.events.items():
        entries = file.entries(event)
        wanted = [_entry(agent, ours, program, only_advises)] * (ours in used)
        if _with_only(entries, wanted) != entries:
            file.value = agent.required_settings | file.value
            _set_entries(file, event, _with_only(entries, wanted))
            changed = True
    has_new_server = servers.add(shlex.split(program)[0])
    if changed:
        file.save()
    done = ("Updated" if was_there else "Installed") if changed else "Already"
    report = [f"{done} in {file.path.resolve()}. {agent.next_step}"]
    report.append(
        "It only warns of edits that go against a decision; --refuse stops them."
        if only_advises
        else "It refuses edits that go against a decision; --advise only warns."
    )
    if has_new_server:
        servers.save()
        report.append(f"Added the MCP server to {agent.mcp_file}.")
    if program != "anchors":
        report.append(f"anchors is not on PATH, so the hook runs {program}, which teammates lack.")
    if agent.rule_file and not os.path.lexists(checkout.top / agent.rule_file):
        _exclude(checkout, agent.rule_file, True)
        replace_file(checkout.top / agent.rule_file, _rule(agent))
        report.append(f"Wrote {agent.rule_file}, a fallback that git ignores.")
    return report


def uninstall(agent: Agent, directory: Path) -> list[str]:
    checkout = find_checkout(directory)
    _refuse_links_out(checkout, agent)
    file = SettingsFile(checkout.top / agent.settings_file)
    servers = open_mcp_settings(checkout.top / agent.mcp_file)
    report = []
    if _take_out(agent, file):
        if file.value in ({}, agent.required_settings) and not file.path.is_symlink():
            _delete(checkout, file.path)
        else:
            file.save()
        report.append(f"Removed from {file.path}.")
    if servers.remove():
        if servers.is_empty and not servers.path.is_symlink():
            _delete(checkout, servers.path)
        else:
            servers.save()
        report.append(f"Removed the MCP server from {agent.mcp_file}.")
    if agent.rule_file and read_file(checkout.top / agent.rule_file) == _rule(agent):
        _delete(checkout, checkout.top / agent.rule_file)
        _exclude(checkout, agent.rule_file, False)
        report.append(f"Removed {agent.rule_file}.")
    return report or [f"It was not installed for {agent.name}."]


def is_installed(agent: Agent, checkout: WorkTree) -> bool:
    return any(installed_hooks(agent, SettingsFile(checkout.top / agent.settings_file)))


def installed_hooks(agent: Agent, file: SettingsFile) -> Iterator[tuple[str, str]]:
    """Our name for the event, and the command."""
    for ours, event in agent.events.items():
        for entry in file.entries(event):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            hooks = group if isinstance(group, list) else [entry]
            yield from ((ours, our_command(hook)) for hook in hooks if our_command(hook))


def advises(agent: Agent, file: SettingsFile) -> bool:
    return any(_ADVISE in command for _, command in installed_hooks(agent, file))


def our_command(hook: object) -> str:
    """Empty for anyone else's hook."""
    command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else None
    return command if isinstance(command, str) and _OUR_COMMAND.search(command) else ""


def is_as_we_write_it(agent: Agent, event: str, command: str) -> bool:
    programs = ("anchors", shlex.quote(str(own_program())))
    return any(command == _command(agent, event, p, a) for p in programs for a in (False, True))


def _entry(agent: Agent, event: str, program: str, only_advises: bool) -> Json:
    matcher = {"matcher": agent.edit_tools} if event in ("edit", "edited") else {}
    return agent.entry(_command(agent, event, program, only_advises), matcher)


def _command(agent: Agent, event: str, program: str, only_advises: bool) -> str:
    launch = f"{_LONGER_PATH} anchors" if program == "anchors" else program
    option = _ADVISE * (only_advises and event in GUARDING_EVENTS)
    # A teammate may lack the command, and a failed hook would block the prompt or the edit.
    otherwise = "true"
    if event == "start":
        notice = agent.answer(event, NOT_RUN, blocks=False, sent={})
        otherwise = f"echo {shlex.quote(json.dumps(notice))}"
    return f"{launch} agent hook {agent.name} {event}{option} || {otherwise}"


def _with_only(entries: list[Any], wanted: list[Json]) -> list[Any]:
    """In the place of the old one, since Codex trusts other hooks by their position."""
    kept, waiting = [], list(wanted)
    for entry in entries:
        theirs = _without_ours([entry])
        kept += theirs
        if not theirs and waiting:
            kept.append(waiting.pop())
    return kept + waiting


def _set_entries(file: SettingsFile, event: str, entries: list[Any]) -> None:
    file.value.setdefault("hooks", {})[event] = entries
    if not entries:
        del file.value["hooks"][event]


def _refuse_links_out(checkout: WorkTree, agent: Agent) -> None:
    for name in filter(None, (agent.settings_file, agent.mcp_file, agent.rule_file)):
        refuse_committed_link_out(checkout, name)


def _take_out(agent: Agent, file: SettingsFile) -> bool:
    events = [e for e in agent.events.values() if _without_ours(file.entries(e)) != file.entries(e)]
    for event in events:
        _set_entries(file, event, _without_ours(file.entries(event)))
    if events and not file.value["hooks"]:
        del file.value["hooks"]
    return bool(events)


def _without_ours(entries: list[Any]) -> list[Any]:
    """Someone may have added a hook of their own to our group."""
    kept = []
    for entry in entries:
        group = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(group, list) and any(map(our_command, group)):
            if others := [hook for hook in group if not our_command(hook)]:
                kept.append(entry | {"hooks": others})
        elif not our_command(entry):
            kept.append(entry)
    return kept


def _rule(agent: Agent) -> bytes:
    return (agent.rule_header + _RULE).encode()


def _exclude(checkout: WorkTree, path: str, excluded: bool) -> None:
    file, line = checkout.git_directory / "info" / "exclude", f"/{path}\n".encode()
    others = [other for other in read_file(file).splitlines(keepends=True) if other != line]
    replace_file(file, b"".join([line * excluded, *others]))


def _delete(checkout: WorkTree, file: Path) -> None:
    """Also removes the folders that this leaves empty."""
    try:
        file.unlink()
    except OSError as error:
        raise AnchorsError(f"cannot delete {file}: {error.strerror}") from None
    with suppress(OSError):
        for folder in file.relative_to(checkout.top).parents[:-1]:
            (checkout.top / folder).rmdir()
