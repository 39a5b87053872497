"""For a CI job, where a store that was never set up must not look like a team without decisions."""

from collections.abc import Sequence
from pathlib import Path

from anchors.verify.report import NEGATIVE, Finding, Status
from bot.services.workspace import Workspace

_NO_STORE = Finding(
    NEGATIVE,
    Status.UNKNOWN,
    "there is no store of intents here, so no decision was checked",
    "Give this job ANCHORS_STORE and ANCHORS_STORE_TOKEN.",
)


def with_missing_store(
    findings: Sequence[Finding], config: Path | None, directory: Path
) -> Sequence[Finding]:
    if missed_intents(findings) or Workspace(config, directory).has_store:
        return findings
    return [*(each for each in findings if each.kind != NEGATIVE), _NO_STORE]


def missed_intents(findings: Sequence[Finding]) -> bool:
    """Whether the intents could not be had, as against a doubt about some line."""
    return any(
        (each.kind, each.status, each.file, each.line) == (NEGATIVE, Status.UNKNOWN, None, None)
        for each in findings
    )
