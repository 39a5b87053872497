"""The commands that manage the API's tokens. They always use the database, never a connection."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path, json_option, print_json

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.settings import HttpSettings
    from intents.store.tokens import Grant


@click.group()
@config_option
def token_command() -> None:
    """Manage the tokens with which laptops and CI read the daemon's API."""


@token_command.command()
@config_option
@click.argument("name")
@click.option(
    "--repository", "repositories", multiple=True, help="May read only this one. Repeatable."
)
@click.option(
    "--expires",
    default="365d",
    show_default=True,
    metavar="WHEN",
    help="A length such as 90d, a date such as 2030-06-30, or never.",
)
def create(name: str, repositories: tuple[str, ...], expires: str) -> None:
    """Print a new token. NAME says who holds it."""
    from tzlocal import get_localzone

    from bot.services.operations.api_access import create_token, parse_expiry

    with _resources() as resources:
        now = resources.clock()
        expires_at = parse_expiry(expires, now, get_localzone())
        watched = [each.name for each in resources.repositories]
        click.echo(create_token(resources.store, watched, name, repositories, now, expires_at))
        advice = _connecting(resources.settings.http)
    click.echo(f"It is shown only this once, and {_lasting(expires_at, now)}. {advice}", err=True)


@token_command.command("list")
@config_option
@json_option
def list_names(as_json: bool) -> None:
    """Show each token's name, date, repositories and end."""
    from bot.services.operations.api_access import list_tokens

    with _resources() as resources:
        grants = list_tokens(resources.existing_store()) if resources.has_store else []
        now = resources.clock()
    if as_json:
        print_json([_as_json(each, now) for each in grants])
        return
    for grant in grants:
        reads = ", ".join(grant.repositories) or "every repository"
        lasting = _lasting(grant.expires_at, now)
        click.echo(f"{grant.name}\t{grant.created_at:%Y-%m-%d}\t{reads}\t{lasting}")
    if not grants:
        click.echo("No tokens yet; `anchors token create NAME` makes one.", err=True)


@token_command.command()
@config_option
@click.argument("name")
def revoke(name: str) -> None:
    """End a token. Every daemon refuses it from the next request."""
    from bot.services.operations.api_access import revoke_token

    with _resources() as resources:
        revoke_token(resources.existing_store(), name)
    click.echo(f"Revoked {name}.")


def _resources() -> "Resources":
    from bot.resources import Resources

    return Resources(config_path(), connects=False)


def _connecting(http: "HttpSettings") -> str:
    """The daemon does not know the address of the TLS proxy in front of it."""
    host = "[::1]" if ":" in http.host else "127.0.0.1"
    return (
        "Its holder runs one of these, and pastes it:\n\n"
        "  anchors connect https://YOUR-DAEMON\n"
        f"  anchors connect http://{host}:{http.port or 'PORT'}    # on the daemon's machine\n\n"
        "In CI, set ANCHORS_STORE to the URL and ANCHORS_STORE_TOKEN to the token."
    )


def _lasting(expires_at: datetime | None, now: datetime) -> str:
    if expires_at is None:
        return "never expires"
    return f"{'expired' if expires_at <= now else 'expires'} on {expires_at.astimezone():%Y-%m-%d}"


def _as_json(grant: "Grant", now: datetime) -> dict[str, object]:
    return vars(grant) | {
        "created_at": grant.created_at.isoformat(),
        "expires_at": grant.expires_at and grant.expires_at.isoformat(),
        "expired": grant.has_expired(now),
    }
