import click

from bot.cli.options import config_option, config_path


def _not_blank(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    # An unset shell variable must not turn one message into a whole channel.
    if value is not None and not (value.strip() and value.strip().isprintable()):
        raise click.BadParameter("is empty, or holds control characters")
    return value and value.strip()


@click.command()
@config_option
@click.option("--channel", callback=_not_blank, help="Name or id. Alone: all that was said there.")
@click.option("--message", callback=_not_blank, help="A message's id (on Slack, its ts).")
@click.option("--link", callback=_not_blank, help="A Slack message's link.")
@click.option("--user", callback=_not_blank, help="A person's id: their `link` and `replies off`.")
def forget_command(
    channel: str | None, message: str | None, link: str | None, user: str | None
) -> None:
    """Erase the intents of a channel or a message, kept ones too. This cannot be undone."""
    from bot.resources import Resources
    from bot.services.chat.forget import Eraser

    if sum(map(bool, (link, user, channel or message))) != 1:
        raise click.UsageError(
            "give --channel, --message or both; or --link alone; or --user alone"
        )
    with Resources(config_path()) as resources:
        eraser = Eraser(resources.existing_store(), resources.clock(), resources.erase_copies)
        if user:
            erased = eraser.person(user)
        elif link:
            erased = eraser.link(link)
        elif message:
            erased = eraser.message(message, channel)
        else:
            erased = eraser.channel(channel or "")
    click.echo(f"Erased {erased} {'setting' if user else 'intent'}{'' if erased == 1 else 's'}.")
