from typing import TYPE_CHECKING, Any

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.services.chat.catalog import Catalog
    from bot.services.digest.gathering import Digest
    from bot.services.digest.schedule import DigestDelivery


@click.command()
@config_option
@click.option("--send", is_flag=True, help="Send today's digests, except those that have gone.")
@json_option
def digest_command(send: bool, as_json: bool) -> None:
    """Preview the digest of silent decisions. With --send, exits 1 if one was not delivered."""
    from bot.resources import Resources
    from bot.services.digest.destinations import audiences
    from bot.services.digest.gathering import digest_report, gather
    from bot.services.reports.report import plain_text
    from bot.wiring import make_catalog

    with Resources(config_path()) as resources:
        store = resources.existing_store()
        catalog, now = make_catalog(resources, binds=False), resources.clock()
        catalog.refresh()
        everyone = audiences(resources.settings.digest, store)
        digests = [gather(store, catalog, audience, now) for audience in everyone]
        deliveries = _send(resources, catalog) if send else []
    for each in deliveries:
        if each.withheld:
            click.echo(f"#{each.channel.name}: {each.withheld}", err=True)
    if as_json:
        print_json(_to_json(digests, deliveries))
    elif send:
        for each in deliveries:
            click.echo(
                f"#{each.channel.name}: {each.problem or each.outcome}", err=bool(each.problem)
            )
    else:
        reports = [
            digest_report(digest, catalog, digest.audience.schedule.language or "en", now)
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


def _to_json(digests: list["Digest"], deliveries: list["DigestDelivery"]) -> dict[str, Any]:
    """One channel may be covered by several digests, so repeats are folded."""
    from intents.store.briefing_json import intent_to_json
    from intents.store.placed_json import placed_to_json

    silent = dict.fromkeys(i for digest in digests for i in (*digest.merged_silent, *digest.silent))
    decisions = {d.id: d for digest in digests for d in digest.decisions}.values()
    return {
        "silent": [placed_to_json(each) for each in silent],
        "conflicts": [
            {"silent": intent_to_json(each.silent), "settled": intent_to_json(each.settled)}
            for each in dict.fromkeys(each for digest in digests for each in digest.conflicts)
        ],
        "unnamed": [*map(placed_to_json, dict.fromkeys(i for d in digests for i in d.unnamed))],
        "gaps": [
            {
                "platform": gap.platform,
                "starts_at": gap.starts_at.isoformat(),
                "ends_at": gap.ends_at.isoformat(),
            }
            for gap in dict.fromkeys(gap for digest in digests for gap in digest.gaps)
        ],
        "decisions": len(decisions),
        "recorded": sum(bool(decision.done) for decision in decisions),
        "deliveries": [
            {
                "channel": each.channel.name,
                "outcome": each.outcome,
                "problem": each.problem,
                "withheld": each.withheld,
            }
            for each in deliveries
        ],
    }
