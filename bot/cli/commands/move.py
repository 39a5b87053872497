import click

from bot.cli.correcting import correct
from bot.cli.options import config_option


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("branch")
def command(target: str, branch: str) -> None:
    """Give a chat decision another branch, or `none`."""
    correct(lambda corrector: corrector.move(target, branch), binds=True)
