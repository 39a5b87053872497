import click

from bot.cli.options import branch_option, config_option, config_path, json_option, print_json


@click.command()
@config_option
@branch_option(help="Only this branch's.")
@click.option("--all", "every_state", is_flag=True, help="In every state, not only those in force.")
@json_option
def command(branch: str | None, every_state: bool, as_json: bool) -> None:
    """List the intents now in force, oldest first."""
    from bot.services.chat.status import intents_report
    from bot.services.reports.listing import list_intents
    from bot.services.reports.report import plain_text
    from bot.services.reports.wording import Wording
    from bot.services.workspace import Workspace
    from intents.store.briefing_json import intent_to_json

    with Workspace(config_path(), erases=False) as workspace:
        found = list_intents(workspace, branch, every_state=every_state)
        if as_json:
            print_json([intent_to_json(intent) for intent in found])
        else:
            say = Wording("en", workspace.clock())
            click.echo(plain_text(intents_report("" if found else "No intents.", found, say)))
