"""`anchors verify`."""

from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.options import branch_option, config_option, config_path, json_option
from bot.cli.scope import refresh_with_progress, write_result


@click.command()
@config_option
@click.argument("source", metavar="[INPUT]", type=click.File("rb"), required=False)
@click.option("--base", metavar="REF", help="Default: the default branch.")
@branch_option(help="Whose intents apply. Default: the checked-out branch's.")
@click.option("--path", default="", help="INPUT is code for this file of the repository.")
@click.option("--language", default="", help="INPUT is code in ts, tsx, js, py, go or java.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json", "sarif"], case_sensitive=False),
    default="text",
    show_default=True,
)
@click.option(
    "--sarif",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the report to this file, as SARIF.",
)
@click.option(
    "--require-intents",
    is_flag=True,
    help="Exit 3 if nothing failed but the team's intents could not be read. For CI.",
)
@json_option
def verify_command(
    source: BinaryIO | None,
    base: str | None,
    branch: str | None,
    path: str,
    language: str,
    format_name: str,
    sarif: Path | None,
    require_intents: bool,
    as_json: bool,
) -> None:
    """Check this branch and work tree against the code and the team's decisions.

    With INPUT, a file or - for stdin, check that patch or code instead. Exits 1 on a failure.
    """
    from anchors.verify.formats import FORMATS
    from anchors.verify.report import Status
    from bot.resources import Resources
    from bot.services.code.verification import (
        MAX_INPUT_BYTES,
        VerifyRequest,
        missed_intents,
        with_missing_store,
    )
    from bot.wiring import verify_and_count

    request = VerifyRequest(
        Path.cwd(),
        config=config_path(),
        base=base,
        refresh=refresh_with_progress,
        branch=branch,
        given=source.read(MAX_INPUT_BYTES + 1) if source else None,
        language=language,
        path=path,
    )
    findings = verify_and_count(request)
    if require_intents and not (missed_intents(findings) or Resources(request.config).has_store):
        findings = with_missing_store(findings)
    write_result(FORMATS["json" if as_json else format_name](findings), None)
    if sarif:
        write_result(FORMATS["sarif"](findings), sarif)
    if any(finding.status is Status.FAIL for finding in findings):
        raise SystemExit(1)
    if require_intents and missed_intents(findings):
        raise SystemExit(3)
