"""What the correction commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_path
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.services.chat.caller import Reply
    from bot.services.chat.corrections import Corrector
    from bot.services.workspace import Workspace
    from intents.model import Channel
    from intents.store.store import Store

channel_option = click.option(
    "--channel", default="infra", show_default=True, help="The channel's name or id."
)


def correct(
    change: Callable[["Corrector"], "Reply"],
    *,
    channel: str | None = None,
    user: str = "",
    binds: bool = False,
) -> None:
    from bot.services.chat.caller import operator
    from bot.services.chat.catalog import Catalog
    from bot.services.chat.corrections import Corrector
    from bot.services.reports.report import plain_text
    from bot.services.workspace import Workspace

    with Workspace(config_path()) as workspace:
        workspace.require_repositories()
        catalog = Catalog(workspace, binds=binds)
        catalog.refresh()
        where = _find_channel(workspace.store, channel) if channel else None
        reply = change(Corrector(workspace, catalog, operator(where, user)))
        click.echo(plain_text(reply.report))
        _announce(workspace, reply)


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


def _announce(workspace: "Workspace", reply: "Reply") -> None:
    from bot.services.chat.caller import LOCAL_PLATFORM
    from bot.wiring import posters

    for channel, report in reply.announcements:
        poster = next((p for p in posters(workspace) if p.platform == channel.platform), None)
        if poster:
            poster.post(channel, report)
        elif channel.platform != LOCAL_PLATFORM:
            click.echo(f"Not announced in #{channel.name}: no chat credentials here.", err=True)
