"""Summarises a branch, a work tree or a commit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from anchors.changes.comparison import ComparedFile, change_to_compare, compared_files
from anchors.changes.files import MISSING_BASE_FIX
from anchors.changes.prompt import chat_messages, first_line, has_code, objection
from anchors.changes.summary import ChangeSummary, summarize
from bot.services.code.indexing import read_index_settings
from bot.services.code.summary_models import Model


class SummaryOutcome(NamedTuple):
    summary: ChangeSummary
    files: tuple[str, ...]
    by_model: bool = False
    # Why the model's answer was not used.
    objection: str | None = None
    # What was not read.
    notices: tuple[str, ...] = ()


def summarize_change(
    directory: Path, config: Path | None, base: str | None, commit: str | None, model: Model | None
) -> SummaryOutcome:
    change = change_to_compare(directory, base, commit)
    files = compared_files(change, read_index_settings(config))
    notices = [f"{change.missing_base}. {MISSING_BASE_FIX}"] if change.missing_base else []
    if only_named := sum(file.before is None and file.after is None for file in files):
        notices.append(f"not read, being skipped or past the limits: {only_named:,} of the files.")
    return summarize_files(files, model)._replace(notices=tuple(notices))


def summarize_files(files: Sequence[ComparedFile], model: Model | None) -> SummaryOutcome:
    """A model writes only the headline, and only if its line passes the checks."""
    summary, paths = summarize(files), tuple(file.path for file in files)
    # Without code, a model would see nothing that the summary does not already say.
    if model is None or not any(map(has_code, files)):
        return SummaryOutcome(summary, paths)
    line = first_line(model(chat_messages(files, summary)))
    if reason := objection(line, files, summary):
        return SummaryOutcome(summary, paths, objection=reason)
    return SummaryOutcome(replace(summary, headline=line), paths, by_model=True)
