import click

from bot.cli.correcting import channel_option, correct
from bot.cli.options import config_option


@click.command()
@config_option
@click.argument("words", nargs=-1, required=True, metavar="DECISION")
@channel_option
def command(words: tuple[str, ...], channel: str) -> None:
    """Add a decision that was missed, such as: raise the redis pool on feat/session."""
    correct(lambda corrector: corrector.add(" ".join(words)), channel=channel, binds=True)
