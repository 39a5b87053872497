"""The commands that write decisions into the repository."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.resources import Resources
    from intents.model import Intent


@click.command()
@config_option
@click.argument("target", metavar="ID")
def record_command(target: str) -> None:
    """Print a commit trailer that records a chat decision.

    For example: git commit --trailer "$(anchors record 12)"
    """
    from bot.resources import Resources, stored_briefing
    from bot.services.code.briefing import PATIENT_SECONDS
    from bot.services.records import trailer_for
    from bot.services.repositories import local_data_directory
    from intents.git import current_branch

    with Resources(config_path()) as resources:
        here, now = resources.directory, resources.clock()
        is_in_clone = local_data_directory(here) is not None
        branch, repository = current_branch(here) if is_in_clone else None, None
        if resources.has_database:
            intents = _stored(resources)
            if is_in_clone:
                repository = resources.place.name_among(resources.store.following.registered())
        else:
            told = stored_briefing(resources.config, here, branch, now, PATIENT_SECONDS)
            intents = list(told.intents)
    trailer = trailer_for(target, intents, branch, repository)
    if trailer is None:
        raise AnchorsError("no chat decision here has that number or tag; see `anchors intents`")
    click.echo(trailer.line)
    for caution in trailer.cautions:
        click.echo(caution, err=True)


@click.command()
@config_option
def export_command() -> None:
    """Write the standing rules to anchors-rules.toml, for use with no daemon."""
    from bot.resources import Resources, stored_briefing
    from bot.services.code.briefing import PATIENT_SECONDS
    from bot.services.hooks.checkout import find_checkout
    from bot.services.records import export_rules
    from intents.model import RULES_FILE

    top = find_checkout(Path.cwd()).top
    with Resources(config_path()) as resources:
        # With none, every exported rule would seem to have ended.
        if not resources.has_store:
            raise AnchorsError("there is no store of decisions here to export from")
        told = stored_briefing(resources.config, top, None, resources.clock(), PATIENT_SECONDS)
        # Any command may have created one in a clone that nobody has connected.
        ever_held = _stored(resources) if resources.place.is_clones_own else None
    export = export_rules(top, told.intents, ever_held)
    for verb, tags in (("Added", export.added), ("Removed", export.removed)):
        for tag in tags:
            click.echo(f"{verb} {tag}")
    if export.total or export.removed:
        rules = "1 rule" if export.total == 1 else f"{export.total} rules"
        click.echo(f"{RULES_FILE} has {rules}. Commit any change to it, for review.")
    else:
        click.echo("This repository has no standing rule. `anchors keep ID --standing` makes one.")


def _stored(resources: "Resources") -> list["Intent"]:
    from intents.model import Source
    from intents.store.queries import Scope

    return resources.store.queries.every(Scope(sources=(Source.CHAT,)), resources.clock())
