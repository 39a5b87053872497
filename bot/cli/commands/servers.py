"""The commands that run until they are stopped."""

from pathlib import Path

import click

from bot.cli.options import config_option, config_path, given_config_path
from bot.config_file import find_config_file, ignored_notice
from intents.errors import SettingsError


@click.command()
@config_option
def serve_command() -> None:
    """Run the daemon: listen to chat, sync git, send digests and serve the API.

    One daemon is active per store; any others stand by. SIGTERM or Ctrl-C stops it.
    """
    from bot.resources import Resources
    from bot.wiring import serve_daemon

    config = find_config_file(given_config_path())
    # With half of its settings it would acknowledge chat into the wrong store.
    if notice := ignored_notice(config):
        raise SettingsError(f"not started: {notice}")
    with Resources(config, owns_schema=True) as resources:
        serve_daemon(resources)


@click.command()
@config_option
@click.option(
    "--upstream",
    required=True,
    metavar="URL",
    help="The model server's base URL, such as http://127.0.0.1:8000/v1.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option(
    "--port",
    type=click.IntRange(0, 65_535),
    default=8378,
    show_default=True,
    help="0 takes any free port.",
)
@click.option("--budget", type=int, default=3000, show_default=True, help="For packs, in tokens.")
def gateway_command(upstream: str, host: str, port: int, budget: int) -> None:
    """Stand in front of an OpenAI-compatible server: add the pack, and verify the replies.

    Clients give ANCHORS_GATEWAY_TOKEN as their API key. The server is given
    ANCHORS_UPSTREAM_KEY, if that is set. SIGTERM or Ctrl-C stops it.
    """
    from bot.resources import Resources
    from bot.wiring import serve_gateway

    with Resources(config_path()) as resources:
        serve_gateway(resources, upstream, host, port, budget)


@click.command()
@config_option
def mcp_command() -> None:
    """Serve the pack, intents, impact and symbol look-up to an MCP client, over stdio."""
    from bot.wiring import serve_mcp

    serve_mcp(Path.cwd(), config_path())
