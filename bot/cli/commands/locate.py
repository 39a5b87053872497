"""`anchors locate`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from bot.cli.scope import pause_garbage_collector, refresh_with_progress


@click.command()
@click.argument("query")
@click.option(
    "--hit",
    "hits",
    metavar="PATH",
    multiple=True,
    help="A file that your own search found. Repeatable, best first.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    default=10,
    show_default=True,
    help="How many files to list. Hits are listed even past it.",
)
@config_option
@json_option
def locate_command(query: str, hits: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Rank the files that a task is likely to touch. With - as QUERY, read it from stdin."""
    pause_garbage_collector()
    from anchors.markup import visible
    from bot.resources import briefing_reader
    from bot.services.code.context import CodeScope
    from bot.services.code.locate import MAX_QUERY_BYTES, locate
    from intents.model import utc_now

    if query == "-":
        query = sys.stdin.buffer.read(MAX_QUERY_BYTES + 1).decode(errors="replace")
    scope = CodeScope(Path.cwd(), config=config_path(), refresh=refresh_with_progress)
    found = locate(
        scope, query, hits, limit, utc_now(), briefing_reader(scope.config, scope.directory)
    )
    if found.problem:
        click.echo(found.problem, err=True)
    if as_json:
        print_json(asdict(found) | {"files": [entry._asdict() for entry in found.files]})
        return
    if found.tags:
        click.echo(f"Tags: {', '.join(found.tags)}")
    if found.symbols:
        click.echo(visible(f"Symbols: {', '.join(f'{s.file}::{s.symbol}' for s in found.symbols)}"))
    for file, score, distance in found.files:
        hops = f"  ({distance} hop{'s' * (distance > 1)})" if distance else ""
        click.echo(f"{score:.2f}  {visible(file)}{hops}")
