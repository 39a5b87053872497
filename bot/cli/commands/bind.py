import click

from bot.cli.correcting import correct
from bot.cli.options import config_option


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("choice", metavar="PATH::KEY")
def command(target: str, choice: str) -> None:
    """Say which setting a chat decision is about. Also takes a candidate's number, or `none`."""
    correct(lambda corrector: corrector.bind(target, choice), binds=True)
