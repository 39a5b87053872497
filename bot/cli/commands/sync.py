import gc
from dataclasses import asdict

import click

from bot.cli.options import config_option, config_path, json_option, print_json

_WORDING = {
    "added": "new from git",
    "recorded": "recorded",
    "attached": "given a branch",
    "archived": "archived",
    "merged_silent": "merged while silent",
}


@click.command()
@config_option
@json_option
def sync_command(as_json: bool) -> None:
    """Read new commits and pull requests, and merge them with decisions from chat.

    Exits 1 if a repository could not be read; the others are still synced.
    """
    # Imports are most of an idle run, and they leave no garbage to collect.
    gc.disable()
    import bot.services.sync.job  # noqa: F401
    from bot.resources import Resources
    from bot.wiring import sync_all

    gc.enable()
    with Resources(config_path()) as resources:
        outcomes = sync_all(resources)
    if as_json:
        print_json(
            [
                {
                    "repository": each.repository,
                    **asdict(each.tally),
                    "problem": each.problem,
                    "notices": each.notices,
                }
                for each in outcomes
            ]
        )
    for outcome in outcomes:
        counts = asdict(outcome.tally)
        changes = [f"{counts[key]} {words}" for key, words in _WORDING.items() if counts[key]]
        if not as_json and (changes or not outcome.problem):
            click.echo(f"{outcome.repository}: {', '.join(changes) or 'nothing new'}")
        for remark in filter(None, [*outcome.notices, outcome.problem]):
            click.echo(f"{outcome.repository}: {remark}", err=True)
    if any(outcome.problem for outcome in outcomes):
        raise SystemExit(1)
