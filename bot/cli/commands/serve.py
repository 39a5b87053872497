import click

from bot.cli.options import config_option, given_config_path
from bot.config_file import find_config_file, ignored_notice
from intents.errors import SettingsError


@click.command()
@config_option
def command() -> None:
    """Run the daemon: listen to chat, sync git, send digests and serve the API.

    One daemon is active per store; any others stand by. SIGTERM or Ctrl-C stops it.
    """
    from bot.wiring import serve

    config = find_config_file(given_config_path())
    # With half of its settings it would acknowledge chat into the wrong store.
    if notice := ignored_notice(config):
        raise SettingsError(f"not started: {notice}")
    serve(config)
