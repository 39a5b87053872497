"""`anchors index`. Git hooks run it on every commit, so it imports next to nothing."""

from collections.abc import Mapping
from pathlib import Path

import click

from bot.cli.options import config_option, config_path, json_option, print_json


@click.command()
@config_option
@json_option
def index_command(as_json: bool) -> None:
    """Bring the code index up to date with the work tree."""
    from bot.cli.indexing import indexed_repository

    with indexed_repository(Path.cwd(), config_path()) as (_, report):
        pass
    if as_json:
        print_json(report._asdict())
        return
    click.echo(f"Indexed {report.files:,} files, {report.parsed:,} of them new: {report.version}")
    for title, counts in [
        ("Languages", report.languages),
        ("Skipped", report.skipped),
        ("Unresolved", report.unresolved),
    ]:
        if listed := _listed(counts):
            click.echo(f"{title}: {listed}")


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
