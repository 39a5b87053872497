"""`anchors compress`."""

from pathlib import Path

import click

from bot.cli.options import branch_option, config_option, config_path
from bot.cli.scope import (
    pause_garbage_collector,
    refresh_with_progress,
    scope_options,
    write_result,
)


@click.command()
@config_option
@scope_options
@branch_option(help="Whose intents to carry. Default: the checked-out branch's.")
@click.option("--budget", type=int, default=3000, show_default=True, help="The ceiling, in tokens.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["json", "markdown"], case_sensitive=False),
    default="json",
    show_default=True,
)
@click.option("--json", "as_json", is_flag=True, hidden=True)
def compress_command(
    base: str | None,
    files: tuple[str, ...],
    output: Path | None,
    branch: str | None,
    budget: int,
    format_name: str,
    as_json: bool,
) -> None:
    """Print the context pack for this branch and work tree, or for the named files."""
    pause_garbage_collector()
    from anchors.pack.model import Mode
    from bot.resources import briefing_reader
    from bot.services.code.context import PackRequest, compress
    from intents.model import utc_now

    request = PackRequest(
        Path.cwd(),
        config=config_path(),
        base=base,
        files=files,
        output=output,
        refresh=refresh_with_progress,
        branch=branch,
        budget=budget,
        format="json" if as_json else format_name,
        measure_raw=True,
    )
    result = compress(request, utc_now(), briefing_reader(request.config, request.directory))
    write_result(result.text, output)
    if result.pack.mode is Mode.SAFE:
        click.echo(f"Safe mode, structure only: {result.pack.reason}", err=True)
    summary = f"{result.tokens:,} of {budget:,} tokens"
    if raw := result.raw:
        files_text = f"{raw.files:,} file{'s' * (raw.files != 1)}"
        summary += f", from {'about ' * raw.is_estimate}{raw.tokens:,} in {files_text}"
        if raw.tokens > result.tokens:
            summary += f": {1 - result.tokens / raw.tokens:.1%} compression"
    click.echo(summary, err=True)
