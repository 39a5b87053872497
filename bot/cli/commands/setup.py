"""The commands for trying it and setting it up."""

import json
import os
import re
import sys
import textwrap
from itertools import chain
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
_EXISTS = "{} exists already; edit it, or remove it first"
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
@click.option("--defaults", is_flag=True, help="Ask nothing, as without a terminal.")
def init_command(defaults: bool) -> None:
    """Ask a few questions, write anchors.toml and check it. An existing one is left alone.

    Without a terminal, write a starter file with the defaults.
    """
    from intents.git import GitError, git

    try:
        top = Path(git(Path.cwd(), "rev-parse", "--show-toplevel"))
    except GitError:
        top = Path.cwd()
    target = given_config_path() or top / FILE_NAME
    if defaults or not (sys.stdin.isatty() and sys.stdout.isatty()):
        _write_new(target, _TEMPLATE.read_bytes())
        click.echo(f"Wrote {target}. Set your chat platform's tokens, then run: anchors doctor")
        return
    from bot.cli.questions import ask
    from bot.wiring import installation_steps

    # Before the questions, so that no answer is typed in vain.
    if os.path.lexists(target):
        raise AnchorsError(_EXISTS.format(target))
    if not os.access(target.parent, os.W_OK):
        raise AnchorsError(f"cannot write {target}: its folder is missing or read-only")
    answers = ask(target.parent)
    _write_new(target, answers.as_toml().encode())
    trust_config_file(target)
    click.echo(f"\nWrote {target}, and trusted your answers. Next:\n")
    steps = [
        *(installation_steps(answers.platform) if answers.platform else ()),
        *answers.forge_steps(),
        "Run `anchors doctor` again, then `anchors serve`.",
    ]
    for number, step in enumerate(steps, start=1):
        click.echo(f"{number}. {step}")
    click.echo("\nanchors doctor")
    _examine(find_config_file(given_config_path()) if given_config_path() else target)


def _write_new(target: Path, content: bytes) -> None:
    try:
        with target.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise AnchorsError(_EXISTS.format(target)) from None
    except OSError as error:
        raise AnchorsError(f"cannot write {target}: {error.strerror}") from None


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
    _examine(find_config_file(given_config_path()))


def _examine(config: Path | None) -> None:
    from bot.cli.checks import all_checks
    from bot.cli.marks import mark_of
    from bot.resources import Resources
    from bot.wiring import agent_checks

    has_failed = False
    with Resources(config, erases=False) as resources:
        for check in chain(all_checks(resources), agent_checks(Path.cwd())):
            click.echo(f"{mark_of(check)}  {check.subject}: {check.detail}")
            has_failed |= not check.ok
    if has_failed:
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
