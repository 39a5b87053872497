"""Options and output that several commands share."""

import json
from functools import partial
from pathlib import Path

import click

from bot.config_file import find_config_file, ignored_notice
from intents.git import branch_name

_CONFIG_KEY = "anchors.config"


def _remember_config(context: click.Context, _: click.Parameter, value: Path | None) -> None:
    if value is not None:
        context.meta[_CONFIG_KEY] = value


# Accepted both before and after the subcommand's name.
config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_remember_config,
    expose_value=False,
    help="Settings file, trusted whole. Default: the nearest anchors.toml.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def _plain_branch(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    return value and branch_name(value).removeprefix("origin/")


# CI systems name a branch as `refs/heads/x` or `origin/x`.
branch_option = partial(click.option, "--branch", callback=_plain_branch)


def given_config_path() -> Path | None:
    given: Path | None = click.get_current_context().meta.get(_CONFIG_KEY)
    return given


def config_path() -> Path | None:
    """Tells the user of any settings there that will be ignored."""
    path = find_config_file(given_config_path())
    if notice := ignored_notice(path):
        click.echo(f"Warning: {notice}", err=True)
    return path


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))
