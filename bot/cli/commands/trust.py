"""`anchors trust`."""

import json
import re

import click

from bot.cli.options import config_option, given_config_path
from bot.config_file import (
    FILE_NAME,
    distrust_config_file,
    find_config_file,
    shown_key,
    trust_config_file,
)
from intents.errors import SettingsError
from intents.git import without_credentials

_PASSWORD_IN_QUERY = re.compile(r"(?<=password=)[^&\"]*")


@click.command()
@config_option
@click.option("--revoke", is_flag=True, help="Ignore those settings again.")
def command(revoke: bool) -> None:
    """Let this checkout's anchors.toml choose addresses, variables, programs and outside paths.

    Read the file first. The trust lapses when any of those settings changes.
    """
    from bot.settings import load_settings

    path = find_config_file(given_config_path())
    if path is None:
        raise SettingsError(f"there is no {FILE_NAME} here; `anchors init` writes one")
    if revoke:
        distrust_config_file(path)
        click.echo(f"{path} is not trusted.")
        return
    load_settings(path)
    allowed = trust_config_file(path)
    click.echo(f"Trusted in {path}:" if allowed else f"Nothing in {path} needs trust.")
    for key, value in allowed.items():
        shown = without_credentials(json.dumps(value, default=str))
        click.echo(f"  {shown_key(key)} = {_PASSWORD_IN_QUERY.sub('***', shown)}")
