"""Adds our hook to an agent's settings in a repository, and takes it out again."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from bot.agents.formats import Agent
from bot.agents.settings_file import SettingsFile
from bot.services.hooks.checkout import (
    WorkTree,
    find_checkout,
    launcher,
    read_file,
    refuse_committed_link_out,
    replace_file,
)
from intents.errors import AnchorsError

_OUR_COMMAND = re.compile(r"\banchors'? agent hook ")
# The pack itself is not kept in a file, where a chat intent would outlive its 24 hours.
_RULE = """\
The team's recent decisions and a map of the code around this branch are in a context pack, which
begins with the heading "Context pack". A hook usually supplies it. When the conversation holds
none, as can happen after compaction, `anchors compress --format markdown` prints the current one.
"""


def install(agent: Agent, directory: Path) -> list[str]:
    """Returns lines that say what was done."""
    checkout = find_checkout(directory)
    _refuse_links_out(checkout, agent)
    file = SettingsFile(checkout.top / agent.settings_file)
    program, changed = launcher(), False
    for ours, event in agent.events.items():
        # A teammate may lack the command, and exit status 2 would block the prompt.
        entry = agent.entry(f"{program} agent hook {agent.name} {ours} || true")
        entries = file.entries(event)
        if entry not in entries:
            file.value = agent.required_settings | file.value
            file.value.setdefault("hooks", {})[event] = [*_without_ours(entries), entry]
            changed = True
    if changed:
        file.save()
    done = "Installed" if changed else "Already"
    report = [f"{done} in {file.path.resolve()}. {agent.next_step}"]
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
    report = []
    if _take_out(agent, file):
        if file.value in ({}, agent.required_settings) and not file.path.is_symlink():
            _delete(checkout, file.path)
        else:
            file.save()
        report.append(f"Removed from {file.path}.")
    if agent.rule_file and read_file(checkout.top / agent.rule_file) == _rule(agent):
        _delete(checkout, checkout.top / agent.rule_file)
        _exclude(checkout, agent.rule_file, False)
        report.append(f"Removed {agent.rule_file}.")
    return report or [f"It was not installed for {agent.name}."]


def is_installed(agent: Agent, checkout: WorkTree) -> bool:
    return _take_out(agent, SettingsFile(checkout.top / agent.settings_file))


def _refuse_links_out(checkout: WorkTree, agent: Agent) -> None:
    for name in filter(None, (agent.settings_file, agent.rule_file)):
        refuse_committed_link_out(checkout, name)


def _take_out(agent: Agent, file: SettingsFile) -> bool:
    events = [e for e in agent.events.values() if _without_ours(file.entries(e)) != file.entries(e)]
    for event in events:
        file.value["hooks"][event] = _without_ours(file.entries(event))
        if not file.entries(event):
            del file.value["hooks"][event]
    if events and not file.value["hooks"]:
        del file.value["hooks"]
    return bool(events)


def _without_ours(entries: list[Any]) -> list[Any]:
    """Someone may have added a hook of their own to our group."""
    kept = []
    for entry in entries:
        group = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(group, list) and any(map(_is_ours, group)):
            if others := [hook for hook in group if not _is_ours(hook)]:
                kept.append(entry | {"hooks": others})
        elif not _is_ours(entry):
            kept.append(entry)
    return kept


def _is_ours(hook: object) -> bool:
    command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else None
    return isinstance(command, str) and bool(_OUR_COMMAND.search(command))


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
