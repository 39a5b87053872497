import click

from bot.cli.correcting import correct
from bot.cli.options import config_option


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("words", nargs=-1, required=True)
def command(target: str, words: tuple[str, ...]) -> None:
    """Say, in known words, what a chat decision is about."""
    correct(lambda corrector: corrector.name(target, " ".join(words)), binds=True)
