from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from bot.services.operations.counts import KEPT_DAYS, Counts

if TYPE_CHECKING:
    from bot.services.operations.metrics import Figure


@click.command()
@config_option
@json_option
@click.option(
    "--days",
    type=click.IntRange(1, KEPT_DAYS),
    default=7,
    show_default=True,
    help="The period, today included.",
)
def metrics_command(as_json: bool, days: int) -> None:
    """Show how well the anchors work, and what people made of the decisions that were read."""
    from bot.resources import Resources
    from bot.services.operations.metrics import measure

    with Resources(config_path()) as resources:
        store, counts = resources.store_if_any(), Counts(resources.data_directory)
        metrics = measure(
            resources.repositories, resources.config, store, counts, days, resources.clock()
        )
    if as_json:
        figures = [
            asdict(each) | {"value": each.value, "met": each.met} for each in metrics.figures
        ]
        print_json({"days": days, "metrics": figures, "unread_files": metrics.unread_files})
        return
    for figure in metrics.figures:
        click.echo(_line(figure))
    if metrics.unread_files:
        click.echo(f"Source files too large or unreadable, not in coverage: {metrics.unread_files}")


def _line(figure: "Figure") -> str:
    value, counts = "no data", ""
    if figure.value is not None:
        value, counts = f"{figure.value:.1%}", f"{figure.count:,} of {figure.total:,} {figure.unit}"
    name = figure.name.replace("_", " ").capitalize()
    return f"{name:<23}{value:>8}  {counts}".rstrip()
