"""What git's hooks do. All of it runs in the background, one job of each kind at a time."""

import os
from pathlib import Path

from bot.config_file import ignored_notice, missed_intents_notice
from bot.services.hooks.checkout import Checkout, find_checkout
from bot.services.hooks.detached import start_job
from intents.errors import AnchorsError
from intents.git import git_environment


def run_git_hook(name: str, directory: Path, config: Path | None) -> None:
    # GitPython would follow GIT_DIR and GIT_INDEX_FILE, which names a file about to vanish.
    for variable in os.environ.keys() - git_environment().keys():
        del os.environ[variable]
    checkout = find_checkout(directory)
    start_indexing(checkout, config)
    if name == "post-merge":
        start_job(checkout.data_directory / "sync.log", lambda: _sync_local_store(checkout, config))


def start_indexing(checkout: Checkout, config: Path | None) -> None:
    start_job(checkout.data_directory / "index.log", lambda: _index(checkout, config))


def _index(checkout: Checkout, config: Path | None) -> None:
    """Everything that a pack reads: symbols, relationships, history and heat."""
    from bot.services.code.context import Scope, open_scope

    with open_scope(Scope(checkout.top, config=config)) as (_, _, failure):
        if failure:
            raise AnchorsError(failure)


def _sync_local_store(checkout: Checkout, config: Path | None) -> None:
    """A team's store, and every other repository, is the daemon's to sync."""
    from bot.services.repositories import local_data_directory
    from bot.services.sync.job import sync_all
    from bot.services.workspace import Workspace

    if notice := missed_intents_notice(config):
        raise AnchorsError(notice)
    configured = Workspace(config, checkout.top)
    if not configured.store_url.startswith("sqlite:"):
        return
    here = tuple(
        repository.settings
        for repository in configured.repositories
        if repository.settings.path
        and local_data_directory(repository.directory) == checkout.data_directory
    )
    if not here:
        return
    settings = configured.settings.model_copy(update={"repositories": here})
    with Workspace(config, checkout.top, settings=settings) as workspace:
        (outcome, *_) = sync_all(workspace)
    if problem := outcome.problem or ignored_notice(config) or "; ".join(outcome.notices):
        raise AnchorsError(problem)
