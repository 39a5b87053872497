"""What git's hooks do. All of it runs in the background, one job of each kind at a time."""

import os
from collections.abc import Callable
from pathlib import Path

from bot.services.hooks.checkout import WorkTree, find_checkout
from bot.services.hooks.detached import start_job
from intents.errors import AnchorsError
from intents.git import git_environment


def run_git_hook(
    name: str, directory: Path, config: Path | None, sync: Callable[[WorkTree], None]
) -> None:
    # GitPython would follow GIT_DIR and GIT_INDEX_FILE, which names a file about to vanish.
    for variable in os.environ.keys() - git_environment().keys():
        del os.environ[variable]
    checkout = find_checkout(directory)
    start_indexing(checkout, config)
    if name == "post-merge":
        start_job(checkout.data_directory / "sync.log", lambda: sync(checkout))


def start_indexing(checkout: WorkTree, config: Path | None) -> None:
    start_job(checkout.data_directory / "index.log", lambda: _index(checkout, config))


def _index(checkout: WorkTree, config: Path | None) -> None:
    """Everything that a pack reads: symbols, relationships, history and heat."""
    from bot.services.code.context import CodeScope, open_scope

    with open_scope(CodeScope(checkout.top, config=config)) as (_, _, failure):
        if failure:
            raise AnchorsError(failure)
