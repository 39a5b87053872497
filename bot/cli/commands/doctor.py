import click

from bot.cli.options import config_option, given_config_path
from bot.config_file import find_config_file


@click.command()
@config_option
def command() -> None:
    """Check tokens, scopes, channels, the store and the repositories. Exits 1 on a problem."""
    from bot.services.code.briefing import is_remote
    from bot.services.operations.doctor import NO_CHAT, local_checks
    from bot.services.workspace import Workspace
    from bot.wiring import chat_checks

    with Workspace(find_config_file(given_config_path()), erases=False) as workspace:
        # A laptop that reads through the API has no use for chat tokens.
        without_chat = [] if is_remote(workspace.settings.store) else [NO_CHAT]
        checks = [*local_checks(workspace), *(chat_checks(workspace) or without_chat)]
    for check in checks:
        mark = click.style("ok  ", fg="green") if check.ok else click.style("FAIL", fg="red")
        click.echo(f"{mark}  {check.subject}: {check.detail}")
    if not all(check.ok for check in checks):
        raise SystemExit(1)
