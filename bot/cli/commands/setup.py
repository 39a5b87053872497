"""The commands for trying it and setting it up."""

import json
import re
import textwrap
from pathlib import Path

import click

from bot.cli.options import config_option, config_path, given_config_path
from bot.config_file import (
    FILE_NAME,
    distrust_config_file,
    find_config_file,
    shown_key,
    trust_config_file,
)
from intents.errors import AnchorsError, SettingsError
from intents.git import without_credentials

_TEMPLATE = Path(__file__).parents[1] / "starter.toml"

_PASSWORD_IN_QUERY = re.compile(r"(?<=password=)[^&\"]*")


@click.command()
def demo_command() -> None:
    """Tell the whole story on a scratch repository. Needs no credentials."""
    from bot.services.demo import tell_story

    for number, scene in enumerate(tell_story(), start=1):
        click.secho(f"{number}. {scene.heading}\n", bold=True)
        click.echo(textwrap.indent(scene.body, "   ") + "\n")


@click.command()
@config_option
def init_command() -> None:
    """Write a starter anchors.toml. An existing one is left alone."""
    from intents.git import GitError, git

    try:
        top = Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
    except GitError:
        top = Path.cwd()
    target = given_config_path() or top / FILE_NAME
    try:
        with target.open("xb") as file:
            file.write(_TEMPLATE.read_bytes())
    except FileExistsError:
        raise AnchorsError(f"{target} exists already; edit it, or remove it first") from None
    except OSError as error:
        raise AnchorsError(f"cannot write {target}: {error.strerror}") from None
    click.echo(f"Wrote {target}. Set your chat platform's tokens, then run: anchors doctor")


@click.command()
@config_option
@click.option("--revoke", is_flag=True, help="Ignore those settings again.")
def trust_command(revoke: bool) -> None:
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


@click.command()
@config_option
def doctor_command() -> None:
    """Check tokens, scopes, channels, the store, repositories and hooks. Exits 1 on a problem."""
    from bot.cli.checks import NO_CHAT, local_checks
    from bot.resources import Resources
    from bot.services.code.briefing import is_remote
    from bot.wiring import agent_checks, chat_checks

    with Resources(find_config_file(given_config_path()), erases=False) as resources:
        # A laptop that reads through the API has no use for chat tokens.
        without_chat = [] if is_remote(resources.settings.store) else [NO_CHAT]
        checks = [*local_checks(resources), *(chat_checks(resources) or without_chat)]
    checks += agent_checks(Path.cwd())
    for check in checks:
        mark = click.style("ok  ", fg="green") if check.ok else click.style("FAIL", fg="red")
        click.echo(f"{mark}  {check.subject}: {check.detail}")
    if not all(check.ok for check in checks):
        raise SystemExit(1)


@click.command()
@config_option
def migrate_command() -> None:
    """Create the store's tables, or bring them up to this version. Safe to repeat."""
    from bot.resources import Resources
    from intents.store.versions import stored_revision

    with Resources(config_path(), owns_schema=True) as resources:
        database = resources.store.database
        click.echo(f"{database.name} is at schema {stored_revision(database)}.")
