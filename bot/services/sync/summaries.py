"""Reads from git what a pull request does, when its description does not say."""

from collections.abc import Sequence
from pathlib import Path

from anchors.changes.files import resolve_commit
from intents.errors import AnchorsError, SettingsError
from intents.history.forges.forge import PullRequest
from intents.history.records import MergeStatus
from intents.keys import Diff
from intents.model import Action
from intents.vocabulary.tokens import parts_of

MAX_SYMBOLS = 3


class PullRequestSummaries:
    """For one sync of one repository. No model is asked."""

    def __init__(self, directory: Path, config: Path | None) -> None:
        self._directory = directory
        self._config = config
        # Of the open pull requests that were read, by number.
        self.texts: dict[int, str] = {}

    def read_diff(self, pull: PullRequest, paths: Sequence[str]) -> Diff:
        """What it does to settings and symbols. Its summary is left in `texts`."""
        # An idle sync needs no parser.
        from anchors.changes.comparison import compare
        from anchors.changes.edits import EditKind
        from anchors.changes.summary import summarize
        from anchors.config.moves import setting_changes
        from bot.services.code.indexing import read_index_settings

        head = pull.tracked.head
        # A clone's own copy of the base may be far behind.
        base = resolve_commit(self._directory, f"refs/remotes/origin/{pull.base}") or pull.base
        try:
            compared = compare(self._directory, base, head, read_index_settings(self._config))
        except SettingsError:
            raise
        except AnchorsError:
            # Git has not fetched these commits yet; the forge's list of files still gives intents.
            return Diff()
        compared = [file for file in compared if file.path in paths]
        summary = summarize(compared)
        if summary.headline and pull.tracked.status is MergeStatus.OPEN:
            heading = f"**What this changes, read from the diff at {head[:8]}:**"
            self.texts[pull.tracked.number] = f"{heading}\n\n{summary.markdown()}"
        actions = {EditKind.ADD: Action.ADD, EditKind.REMOVE: Action.REMOVE}
        lone = (edit for edit in summary.edits if edit.kind in actions)
        # "No new use of get" would be the wrong lesson from the removal of one class's `get`.
        telling = (edit for edit in lone if len(parts_of(edit.name)) > 1)
        symbols = [(actions[edit.kind], edit.name) for edit in telling][:MAX_SYMBOLS]
        return Diff(settings=setting_changes(compared).changes, symbols=symbols)
