"""`anchors hooks`."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from bot.cli.options import config_option, given_config_path
from bot.config_file import find_config_file
from bot.services.hooks.checkout import WorkTree
from bot.services.hooks.git_hooks import HOOKS, install_hooks, uninstall_hooks
from intents.errors import AnchorsError


@click.group()
def hooks_command() -> None:
    """Keep the code index and a local store fresh from git's hooks."""


@hooks_command.command()
def install() -> None:
    """Add a line to the pre-commit, post-merge and pre-push hooks. Git never waits for it."""
    click.echo("\n".join(install_hooks(Path.cwd())))


@hooks_command.command()
def uninstall() -> None:
    """Put the hooks back as they were."""
    click.echo("\n".join(uninstall_hooks(Path.cwd())))


@hooks_command.command()
@config_option
@click.argument("hook", type=click.Choice(HOOKS))
def run(hook: str) -> None:
    """Start that hook's work in the background, and exit 0."""
    from bot.services.hooks.refresh import run_git_hook

    with suppress(AnchorsError, OSError):
        config = find_config_file(given_config_path())
        run_git_hook(hook, Path.cwd(), config, partial(_sync, config))


def _sync(config: Path | None, checkout: WorkTree) -> None:
    from bot.wiring import sync_local_store

    sync_local_store(config, checkout)
