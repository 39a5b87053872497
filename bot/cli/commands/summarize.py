"""`anchors summarize`."""

from pathlib import Path

import click

from bot.cli.options import config_option, config_path, json_option, print_json


@click.command()
@click.argument("commit", required=False)
@click.option("--base", metavar="REF", help="Default: the default branch, or COMMIT's parent.")
@click.option(
    "--model",
    metavar="NAME|FOLDER",
    envvar="ANCHORS_SUMMARY_MODEL",
    help="Let a model write the first line: one that --endpoint serves, or one in a folder.",
)
@click.option(
    "--endpoint",
    metavar="URL",
    envvar="ANCHORS_SUMMARY_ENDPOINT",
    help="An OpenAI-compatible API, such as http://localhost:11434/v1.",
)
@config_option
@json_option
def summarize_command(
    commit: str | None, base: str | None, model: str | None, endpoint: str | None, as_json: bool
) -> None:
    """Say what this branch and work tree changed, or what COMMIT did."""
    from bot.services.code.summaries import summarize_change
    from bot.services.code.summary_models import choose_model

    chosen = choose_model(model, endpoint)
    outcome = summarize_change(Path.cwd(), config_path(), base, commit, chosen)
    summary = outcome.summary
    if outcome.objection:
        click.echo(f"The model's line was not used: {outcome.objection}.", err=True)
    for notice in outcome.notices:
        click.echo(notice, err=True)
    if as_json:
        print_json(
            {
                "summary": summary.headline,
                "details": summary.details,
                "omitted": summary.omitted,
                "written_by": "model" if outcome.by_model else "syntax",
                "files": [path.encode(errors="replace").decode() for path in outcome.files],
                "notices": outcome.notices,
            }
        )
    elif outcome.files:
        click.echo(summary.markdown())
    elif not outcome.notices:
        click.echo("Nothing has changed. For the last commit: anchors summarize HEAD", err=True)
