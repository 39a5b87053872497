"""`anchors agent`."""

from pathlib import Path

import click

from bot.cli.options import config_option, given_config_path
from bot.wiring import agent_names, install_agent, run_agent_hook, uninstall_agent

_agent_argument = click.argument("agent", type=click.Choice(agent_names(), case_sensitive=False))


@click.group()
def agent_command() -> None:
    """Hand the context pack to a coding agent through its hooks."""


@agent_command.command()
@_agent_argument
def install(agent: str) -> None:
    """Add the hook to that agent's settings in this repository."""
    click.echo("\n".join(install_agent(agent, Path.cwd())))


@agent_command.command()
@_agent_argument
def uninstall(agent: str) -> None:
    """Take the hook out, leaving the other settings."""
    click.echo("\n".join(uninstall_agent(agent, Path.cwd())))


@agent_command.command()
@config_option
@_agent_argument
@click.argument("event", type=click.Choice(["start", "prompt"]))
def hook(agent: str, event: str) -> None:
    """What the agent runs: prints the pack at the start, and changed decisions at a prompt."""
    run_agent_hook(agent, event, given_config_path())
