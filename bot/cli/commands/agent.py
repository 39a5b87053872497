"""`anchors agent`."""

from pathlib import Path

import click

from bot.cli.options import config_option, given_config_path
from bot.wiring import agent_events, agent_names, install_agent, run_agent_hook, uninstall_agent

_agent_argument = click.argument("agent", type=click.Choice(agent_names(), case_sensitive=False))


@click.group()
def agent_command() -> None:
    """Give a coding agent the team's decisions, and hold its edits to them."""


@agent_command.command()
@_agent_argument
@click.option(
    "--advise/--refuse",
    default=None,
    help="Only warn of edits that go against a decision. Default: as installed, or else refuse.",
)
def install(agent: str, advise: bool | None) -> None:
    """Add the hooks and the MCP server to that agent's settings here, or bring them up to date."""
    click.echo("\n".join(install_agent(agent, Path.cwd(), advise)))


@agent_command.command()
@_agent_argument
def uninstall(agent: str) -> None:
    """Take them out, leaving the other settings."""
    click.echo("\n".join(uninstall_agent(agent, Path.cwd())))


@agent_command.command()
@config_option
@_agent_argument
@click.argument("event", type=click.Choice(agent_events()))
@click.option("--advise", is_flag=True, help="Warn, and refuse nothing.")
def hook(agent: str, event: str, advise: bool) -> None:
    """What the agent runs, with its JSON on stdin."""
    run_agent_hook(agent, event, given_config_path(), advise)
