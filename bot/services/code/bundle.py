"""Collects the raw context of a change."""

from collections.abc import Sequence
from pathlib import Path

from anchors.pack.bundle import bundle_of
from anchors.pack.failures import summarise_failures
from bot.services.code.context import CodeScope, open_scope
from intents.errors import AnchorsError


def collect_bundle(scope: CodeScope, ci_reports: Sequence[Path]) -> dict[str, object]:
    with open_scope(scope) as (code, focus, failure):
        if failure:
            raise AnchorsError(failure)
        failures = {str(file): summarise_failures(file, code.index.paths) for file in ci_reports}
        return bundle_of(code, focus, failures)
