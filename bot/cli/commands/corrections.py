"""The commands that correct what was captured, as `/anchors` does in chat."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.services.chat.caller import CommandReply
    from bot.services.chat.corrections import Corrector
    from intents.model import Channel
    from intents.store.store import Store

channel_option = click.option(
    "--channel", default="infra", show_default=True, help="The channel's name or id."
)


@click.command()
@config_option
@click.argument("words", nargs=-1, required=True, metavar="DECISION")
@channel_option
def add_command(words: tuple[str, ...], channel: str) -> None:
    """Add a decision that was missed, such as: raise the redis pool on feat/session."""
    _correct(lambda corrector: corrector.add(" ".join(words)), channel=channel, binds=True)


@click.command()
@config_option
@click.argument("target", metavar="[ID]", required=False)
@click.option("--since", metavar="TIME", help="All unsettled decisions this recent, such as 1h.")
@click.option("--channel", help="With --since: only this channel's.")
def drop_command(target: str | None, since: str | None, channel: str | None) -> None:
    """Dismiss a chat decision, by its number or tag, or all recent ones."""
    from bot.services.chat.durations import parse_duration

    if target and not since:
        _correct(lambda corrector: corrector.drop(target))
    elif since and not target:
        _correct(lambda corrector: corrector.drop_since(parse_duration(since)), channel=channel)
    else:
        raise click.UsageError("give either ID or --since")


@click.command()
@config_option
@click.argument("target", metavar="ID")
def confirm_command(target: str) -> None:
    """Say that a chat decision was understood rightly. It gains no time."""
    _correct(lambda corrector: corrector.confirm(target))


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.option("--standing", is_flag=True, help="As a rule of the whole repository, for good.")
@click.option("--until", metavar="DATE", help="Such as Monday, 'Jan 5 9am', 2027-01-05 or 3d.")
@click.argument("more", nargs=-1, metavar="")
def keep_command(target: str, standing: bool, until: str | None, more: tuple[str, ...]) -> None:
    """Keep a chat decision past its 24 hours."""
    if until is not None:
        # A date of several words needs no quotes.
        end = " ".join([until, *more])
        _correct(lambda corrector: corrector.keep_until(target, end, standing=standing))
    elif more:
        raise click.UsageError("give one ID, and a date after --until")
    else:
        _correct(lambda corrector: corrector.keep(target, standing=standing))


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("branch")
def move_command(target: str, branch: str) -> None:
    """Give a chat decision another branch, or `none`."""
    _correct(lambda corrector: corrector.move(target, branch), binds=True)


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("words", nargs=-1, required=True)
def name_command(target: str, words: tuple[str, ...]) -> None:
    """Say, in known words, what a chat decision is about."""
    _correct(lambda corrector: corrector.name(target, " ".join(words)), binds=True)


@click.command()
@config_option
@click.argument("target", metavar="ID")
@click.argument("choice", metavar="PATH::KEY")
def bind_command(target: str, choice: str) -> None:
    """Say which setting a chat decision is about. Also takes a candidate's number, or `none`."""
    _correct(lambda corrector: corrector.bind(target, choice), binds=True)


@click.command()
@config_option
@click.argument("branch")
@click.option("--user", required=True, help="The person's id on the chat platform.")
def link_command(branch: str, user: str) -> None:
    """Send a person's decisions to this branch by default; `none` undoes it."""
    _correct(lambda corrector: corrector.link(branch), user=user)


@click.command()
@config_option
@click.argument("span", metavar="TIME")
@channel_option
def pause_command(span: str, channel: str) -> None:
    """Stop listening in a channel for a time such as 2h."""
    from bot.services.chat.durations import parse_duration

    _correct(lambda corrector: corrector.pause(parse_duration(span)), channel=channel)


@click.command()
@config_option
@channel_option
def resume_command(channel: str) -> None:
    """End a channel's pause."""
    _correct(lambda corrector: corrector.resume(), channel=channel)


@click.command()
@config_option
@click.argument("words", nargs=-1, required=True, metavar="TERM")
def teach_command(words: tuple[str, ...]) -> None:
    """Add a term to the known words."""
    _correct(lambda corrector: corrector.teach(" ".join(words)))


def _correct(
    change: Callable[["Corrector"], "CommandReply"],
    *,
    channel: str | None = None,
    user: str = "",
    binds: bool = False,
) -> None:
    from bot.resources import Resources
    from bot.services.chat.caller import operator
    from bot.services.chat.corrections import Corrector
    from bot.services.reports.report import plain_text
    from bot.wiring import make_catalog

    with Resources(config_path()) as resources:
        resources.require_repositories()
        catalog = make_catalog(resources, binds=binds)
        catalog.refresh()
        where = _find_channel(resources.store, channel) if channel else None
        reply = change(
            Corrector(resources.store, catalog, operator(where, user), resources.clock())
        )
        click.echo(plain_text(reply.report))
        _announce(resources, reply)


def _find_channel(store: "Store", typed: str) -> "Channel":
    from bot.services.chat.caller import LOCAL_PLATFORM, local_channel
    from bot.services.chat.listening import matches

    known = [channel for channel in store.channels.known() if channel.platform != LOCAL_PLATFORM]
    found = [c for c in known if matches([typed.removeprefix("#")], c.id, c.name)]
    if len(found) > 1:
        raise AnchorsError(f"several channels fit; give one id: {', '.join(c.id for c in found)}")
    if known and not found:
        names = ", ".join(channel.name for channel in known)
        raise AnchorsError(f"the bot knows no channel {typed}; give --channel one of: {names}")
    return found[0] if found else local_channel(typed)


def _announce(resources: "Resources", reply: "CommandReply") -> None:
    from bot.services.chat.caller import LOCAL_PLATFORM
    from bot.wiring import posters

    for channel, report in reply.announcements:
        poster = next((p for p in posters(resources) if p.platform == channel.platform), None)
        if poster:
            poster.post(channel, report)
        elif channel.platform != LOCAL_PLATFORM:
            click.echo(f"Not announced in #{channel.name}: no chat credentials here.", err=True)
