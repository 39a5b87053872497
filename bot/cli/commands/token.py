import click

from bot.cli.options import config_option, config_path, json_option, print_json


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
def create(name: str, repositories: tuple[str, ...]) -> None:
    """Print a new token. NAME says who holds it."""
    from bot.resources import Resources
    from bot.services.operations.api_access import create_token

    with Resources(config_path()) as resources:
        watched = [each.name for each in resources.repositories]
        click.echo(create_token(resources.store, watched, name, repositories, resources.clock()))
    click.echo("It is shown only this once. Its holder sets it as ANCHORS_STORE_TOKEN.", err=True)


@token_command.command("list")
@config_option
@json_option
def list_names(as_json: bool) -> None:
    """Show each token's name, date and repositories."""
    from bot.resources import Resources
    from bot.services.operations.api_access import list_tokens

    with Resources(config_path()) as resources:
        grants = list_tokens(resources.existing_store()) if resources.has_store else []
    if as_json:
        print_json([vars(each) | {"created_at": each.created_at.isoformat()} for each in grants])
        return
    for grant in grants:
        reads = ", ".join(grant.repositories) or "every repository"
        click.echo(f"{grant.name}\t{grant.created_at:%Y-%m-%d}\t{reads}")
    if not grants:
        click.echo("No tokens yet; `anchors token create NAME` makes one.", err=True)


@token_command.command()
@config_option
@click.argument("name")
def revoke(name: str) -> None:
    """End a token. Every daemon refuses it from the next request."""
    from bot.resources import Resources
    from bot.services.operations.api_access import revoke_token

    with Resources(config_path()) as resources:
        revoke_token(resources.existing_store(), name)
    click.echo(f"Revoked {name}.")
