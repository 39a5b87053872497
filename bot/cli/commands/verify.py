"""`anchors verify`."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.options import branch_option, config_option, config_path, json_option
from bot.cli.scope import refresh_with_progress, write_result


@click.command("verify")
@config_option
@click.argument("source", metavar="[INPUT]", type=click.File("rb"), required=False)
@click.option("--base", metavar="REF", help="Default: the default branch.")
@branch_option(help="Whose intents apply. Default: the checked-out branch's.")
@click.option("--path", default="", help="INPUT is code for this file of the repository.")
@click.option("--language", default="", help="INPUT is code in ts, tsx, js, py or go.")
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
def command(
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
    from anchors.verify.report import Finding, Status
    from bot.services.code.verification import MAX_INPUT_BYTES, VerifyRequest, verify_and_count
    from intents.model import utc_now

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
    findings: Sequence[Finding] = verify_and_count(request, utc_now())
    is_unchecked = False
    if require_intents:
        from bot.services.code.required_intents import missed_intents, with_missing_store

        findings = with_missing_store(findings, request.config, request.directory)
        is_unchecked = missed_intents(findings)
    write_result(FORMATS["json" if as_json else format_name](findings), None)
    if sarif:
        write_result(FORMATS["sarif"](findings), sarif)
    if any(finding.status is Status.FAIL for finding in findings):
        raise SystemExit(1)
    if is_unchecked:
        raise SystemExit(3)
