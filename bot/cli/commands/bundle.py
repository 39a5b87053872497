"""`anchors bundle`."""

import json
from pathlib import Path

import click

from bot.cli.options import config_option, config_path
from bot.cli.scope import (
    pause_garbage_collector,
    refresh_with_progress,
    scope_options,
    write_result,
)


@click.command()
@config_option
@scope_options
@click.option(
    "--ci",
    "ci_reports",
    metavar="FILE",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A failed CI run's JUnit XML or log, to summarise. Repeatable.",
)
def bundle_command(
    base: str | None, files: tuple[str, ...], output: Path | None, ci_reports: tuple[Path, ...]
) -> None:
    """Print the raw context that a pack is made from, in three shards with token counts."""
    pause_garbage_collector()
    from anchors.markup import visible
    from bot.services.code.bundle import collect_bundle
    from bot.services.code.context import CodeScope

    scope = CodeScope(
        Path.cwd(),
        config=config_path(),
        base=base,
        files=files,
        output=output,
        refresh=refresh_with_progress,
    )
    text = json.dumps(collect_bundle(scope, ci_reports), ensure_ascii=False)
    write_result(f"{visible(text)}\n", output)
