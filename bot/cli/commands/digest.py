from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.services.chat.catalog import Catalog
    from bot.services.digest.schedule import DigestDelivery


@click.command()
@config_option
@click.option("--send", is_flag=True, help="Send today's digests, except those that have gone.")
@json_option
def digest_command(send: bool, as_json: bool) -> None:
    """Preview the digest of what needs a person. With --send, exits 1 if one was not delivered."""
    from bot.resources import Resources
    from bot.services.digest.destinations import audiences
    from bot.services.digest.digest_json import digests_to_json
    from bot.services.digest.gathering import gather
    from bot.services.digest.writing import DigestWriter
    from bot.services.reports.report import plain_text
    from bot.wiring import make_catalog

    with Resources(config_path()) as resources:
        store = resources.existing_store()
        catalog, now = make_catalog(resources, binds=False), resources.clock()
        catalog.refresh()
        everyone = audiences(resources.settings.digest, store)
        digests = [gather(store, catalog, audience, now) for audience in everyone]
        deliveries = _send(resources, catalog) if send else []
        found = digests_to_json(store, digests, deliveries, now)
    for each in deliveries:
        if each.withheld:
            click.echo(f"#{each.channel.name}: {each.withheld}", err=True)
    if as_json:
        print_json(found)
    elif send:
        for each in deliveries:
            click.echo(
                f"#{each.channel.name}: {each.problem or each.outcome}", err=bool(each.problem)
            )
    else:
        reports = [
            DigestWriter(digest, catalog, digest.audience.schedule.language or "en", now).report()
            for digest in digests
            if not digest.is_empty
        ]
        click.echo("\n\n\n".join(map(plain_text, reports)) or "Nothing to report.")
    if any(each.problem for each in deliveries):
        raise SystemExit(1)


def _send(resources: "Resources", catalog: "Catalog") -> list["DigestDelivery"]:
    from bot.services.digest.schedule import DigestSender
    from bot.wiring import posters

    sender = DigestSender(resources.settings.digest, resources.store, resources.clock, catalog)
    deliveries = sender.send_now(posters(resources))
    if not deliveries:
        raise AnchorsError("no watched channel to send to; `anchors doctor` says what is missing")
    return deliveries
