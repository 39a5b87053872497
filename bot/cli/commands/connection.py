"""The commands that connect this user's clones to the team's daemon."""

import sys
from pathlib import Path

import click

from bot.cli.options import config_option, given_config_path
from bot.config_file import find_config_file
from intents.errors import AnchorsError

MAX_TOKEN_BYTES = 1024


@click.command(context_settings={"allow_extra_args": True})
@config_option
@click.argument("url")
def connect_command(url: str) -> None:
    """Read the team's decisions from the daemon at URL, in every clone that it knows.

    The token is asked for, or read from stdin, and kept in your own config folder.
    """
    from bot.cli.connection_checks import clone_check, token_check
    from bot.services.code.briefing import PATIENT_SECONDS
    from bot.services.connection import Connection, connection_file, save_connection
    from bot.store_settings import StoreSettings
    from intents.model import utc_now
    from intents.store.remote import checked_url

    # Click's own refusal would print the word, which is likely the token.
    if click.get_current_context().args or url.startswith("anchors_"):
        raise AnchorsError("give only the URL, since others can see a command's arguments")
    address = checked_url(url if "://" in url else f"https://{url}", is_saved=True)
    connection = Connection(address, _read_token())
    access = connection.daemon().access(PATIENT_SECONDS)
    save_connection(connection, access)
    click.echo(f"Connected to {address}. The token is in {connection_file()}.")
    place = StoreSettings.read(find_config_file(given_config_path()), Path.cwd())
    for check in filter(None, (token_check(access, utc_now()), clone_check(place, access))):
        click.echo(f"{check.subject.capitalize()}: {check.detail}.")


@click.command()
def disconnect_command() -> None:
    """Delete the daemon's address and token from this machine."""
    from bot.services.connection import forget_connection

    if forget_connection():
        click.echo("Disconnected. `anchors token revoke`, beside the daemon, ends the token too.")
    else:
        click.echo("No daemon was connected.")


def _read_token() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Token", hide_input=True, err=True)).strip()
    token = sys.stdin.buffer.read(MAX_TOKEN_BYTES).decode("utf-8-sig", "replace").strip()
    if not token:
        raise AnchorsError("stdin holds no token; pipe it in, or run this on a terminal")
    return token
