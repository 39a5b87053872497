"""What `anchors verify` would say against a change, of the decisions alone.

A finding counts only if the agent's own step causes it and the whole branch has it too. So neither
an older fault nor putting one right is held against the agent.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from anchors.changes.change import Change
from anchors.changes.files import resolve_commit
from anchors.config.moves import setting_changes
from anchors.index.snapshot import Snapshot
from anchors.verify.checks import Checks
from anchors.verify.report import Finding, Status
from bot.services.code.indexing import read_index_settings
from bot.services.code.settings import load_code_settings
from bot.services.edits.draft import Draft
from bot.services.hooks.turn import AgentTurn
from intents.merge.keyed import has_direction
from intents.model import Intent, Key


def against_edit(
    top: Path, config: Path | None, intents: Sequence[Intent], draft: Draft
) -> list[Finding]:
    now = Snapshot.open(top)

    def is_seen_by_git(path: str) -> bool:
        return path in now.paths or not (os.path.lexists(top / path) or now.may_be_hidden(path))

    contents = {path: each for path, each in draft.contents().items() if is_seen_by_git(path)}
    origins = {path: draft.origins.get(path, path) for path in contents}
    step = Change(now, now.with_files(contents), origins)
    if not (caused := _against(step, config, intents)):
        return []
    branch = Change.up_to(now, None)
    first = {path: branch.origins.get(origin, origin) for path, origin in origins.items()}
    whole = replace(branch, after=step.after, origins={**branch.origins, **first})
    undoings = (replace(each, status=Status.UNKNOWN) for each in caused if _undoes(each, whole))
    return _also_in(_against(whole, config, intents), caused) or list(undoings)


def _undoes(finding: Finding, branch: Change) -> bool:
    """The step takes back all that the branch had done for a decision, before any sync saw it."""
    intent = finding.opposes
    if not (intent and intent.keys and finding.file and has_direction(intent.decision)):
        return False
    changes = setting_changes([branch.file(finding.file)]).changes
    return all(Key(each.path, each.entry.key) not in intent.keys for each in changes)


def against_turn(
    top: Path, config: Path | None, intents: Sequence[Intent], turn: AgentTurn
) -> list[Finding]:
    now, base = Snapshot.open(top), turn.base(top)
    caused = [
        each
        for each in _against(Change.up_to(now, base), config, intents)
        if turn.wrote(top, each.file or "", None if each.is_removal else each.line)
    ]
    if not caused:
        return []
    branch = Change.up_to(now, None)
    # On the default branch with no remote, a commit leaves nothing to compare with.
    if branch.before.commit == resolve_commit(top, "HEAD") != base:
        return caused
    return _also_in(_against(branch, config, intents), caused)


def _against(change: Change, config: Path | None, intents: Sequence[Intent]) -> list[Finding]:
    checks = Checks(intents)
    checks.check_decisions(change, read_index_settings(config), load_code_settings(config).roles)
    return [each for each in checks.findings() if each.opposes]


def _also_in(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """A fix names the key or import and the decision, whichever way the value went."""
    known = {(each.file, each.fix) for each in others}
    return [each for each in findings if (each.file, each.fix) in known]
