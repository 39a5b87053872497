"""The commands that show what is stored."""

from typing import TYPE_CHECKING

import click

from bot.cli.options import branch_option, config_option, config_path, json_option, print_json

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.services.chat.status_query import StatusQuery
    from bot.services.reports.report import Report
    from intents.model import Intent


@click.command()
@config_option
@click.argument("words", nargs=-1, metavar="[BRANCH]")
@click.option("--repository", "--repo", metavar="NAME", help="Only decisions that apply there.")
@click.option("--channel", metavar="NAME", help="Only this channel's, by name or id.")
@click.option("--page", metavar="N", help="Older decisions, 50 to a page.")
@json_option
def status_command(
    words: tuple[str, ...],
    repository: str | None,
    channel: str | None,
    page: str | None,
    as_json: bool,
) -> None:
    """Show what `/anchors status` shows in chat, for every channel that can be read here."""
    from bot.resources import Resources
    from bot.services.chat.status_query import STATUS_USAGE, StatusQuery, parse_page, parse_status
    from bot.services.code.briefing import is_remote

    # As in chat, so that `#ops` is not taken for a branch that has no decisions.
    if (typed := parse_status(words)) is None:
        raise click.UsageError(f"give it as: {STATUS_USAGE}")
    query = StatusQuery(
        branch=typed.branch,
        repository=repository or typed.repository,
        channel=channel or typed.channel,
        page=typed.page if page is None else parse_page(page),
    )
    with Resources(config_path()) as resources:
        show = _show_remote_status if is_remote(resources.store_url) else _show_status
        show(resources, query, as_json=as_json)


def _show_status(resources: "Resources", query: "StatusQuery", *, as_json: bool) -> None:
    from bot.services.chat.caller import operator
    from bot.services.chat.status import MAX_ON_LONG_PAGE, status_page, status_report
    from intents.attribution.place import KnownRepository
    from intents.store.queries import Scope

    store, now = resources.existing_store(), resources.clock()
    names = list(store.team.repositories())
    if as_json:
        query = query.understood(Scope(), store, names, now)
        print_json(status_page(store, Scope(), names, query, now).to_json())
    else:
        places = [KnownRepository(name=name) for name in names]
        _print_status(status_report(store, places, operator(), query, now, MAX_ON_LONG_PAGE))


def _show_remote_status(resources: "Resources", query: "StatusQuery", *, as_json: bool) -> None:
    from bot.services.chat.status_sections import remote_report
    from bot.services.code.briefing import PATIENT_SECONDS, daemon_at
    from bot.services.reports.wording import Wording

    filters = {"name": query.branch, "repository": query.repository, "channel": query.channel}
    page = daemon_at(resources.store_url).status(
        filters | {"page": str(query.page)}, PATIENT_SECONDS
    )
    if as_json:
        print_json(page.to_json())
    else:
        _print_status(remote_report(page, query, Wording("en", resources.clock())))


def _print_status(report: "Report") -> None:
    from bot.services.reports.report import plain_text

    click.echo(plain_text(report).replace(" /anchors ", " anchors "))


@click.command()
@config_option
@branch_option(help="Only this branch's.")
@click.option("--all", "every_state", is_flag=True, help="In every state, not only those in force.")
@json_option
def intents_command(branch: str | None, every_state: bool, as_json: bool) -> None:
    """List the intents now in force, oldest first."""
    from bot.resources import Resources
    from bot.services.reports.listing import intents_report
    from bot.services.reports.report import plain_text
    from bot.services.reports.wording import Wording
    from intents.store.briefing_json import intent_to_json

    with Resources(config_path(), erases=False) as resources:
        found = _listed(resources, branch, every_state=every_state)
        if as_json:
            print_json([intent_to_json(intent) for intent in found])
        else:
            say = Wording("en", resources.clock())
            click.echo(plain_text(intents_report("" if found else "No intents.", found, say)))


def _listed(resources: "Resources", branch: str | None, *, every_state: bool) -> list["Intent"]:
    """The API gives only what a pack of one branch may carry."""
    from bot.services.code.briefing import PATIENT_SECONDS, ask_daemon, is_remote
    from intents.git import current_branch

    settings, directory = resources.settings, resources.directory
    if is_remote(resources.store_url) and not every_state:
        asked = branch or current_branch(directory)
        briefing = ask_daemon(
            resources.store_url, directory, settings.repository, asked, PATIENT_SECONDS
        )
        found = [intent for intent in briefing.intents if branch in (None, intent.branch)]
    elif not resources.has_store:
        return []
    else:
        from intents.store.queries import Scope

        queries, scope, now = resources.store.queries, Scope(branch=branch), resources.clock()
        found = queries.every(scope, now) if every_state else queries.in_force(scope, now).intents
    return sorted(found, key=lambda intent: (intent.decided_at, intent.id or 0))
