"""The `anchors` command. A subcommand's module is imported only when it is used."""

import importlib
from typing import Any

import click

from bot.cli.options import config_option
from intents.errors import AnchorsError
from intents.release import VERSION

# The headings of `--help`. Under each, a module in commands/ and its `NAME_command` functions.
_TASKS: dict[str, dict[str, tuple[str, ...]]] = {
    "Try it and set it up": {
        "setup": ("demo", "init", "trust", "doctor", "migrate"),
        "connection": ("connect", "disconnect"),
        "detect": ("detect",),
        "replay": ("replay",),
        "agent": ("agent",),
        "hooks": ("hooks",),
    },
    "See decisions": {"listing": ("status", "intents"), "digest": ("digest",)},
    "Correct decisions": {
        "corrections": (
            *("add", "drop", "confirm", "keep", "move", "name", "bind"),
            *("link", "pause", "resume", "teach"),
        ),
        "forget": ("forget",),
    },
    "Write decisions into git": {"records": ("record", "export")},
    "Work with code": {
        name: (name,)
        for name in (
            "compress",
            "verify",
            "impact",
            "locate",
            "summarize",
            "runtime",
            "bundle",
            "index",
        )
    },
    "Run it": {
        "servers": ("serve", "gateway", "mcp"),
        "sync": ("sync",),
        "token": ("token",),
        "metrics": ("metrics",),
    },
}
_MODULES = {
    name: module for task in _TASKS.values() for module, names in task.items() for name in names
}
_HELP_MARGINS = 6


def _load(name: str) -> click.Command:
    module = importlib.import_module(f"bot.cli.commands.{_MODULES[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command


class _BadInput(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        column = max(map(len, _MODULES))
        room = formatter.width - column - _HELP_MARGINS
        for heading, modules in _TASKS.items():
            names = [name for each in modules.values() for name in each]
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(column), _load(name).get_short_help_str(room)) for name in names]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AnchorsError as error:
            raise _BadInput(str(error)) from None
        except ModuleNotFoundError as error:
            raise _BadInput(
                f"this needs {error.name}, which is not installed. The small client lacks it: "
                "install intent-anchors in place of intent-anchors-client"
            ) from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
@config_option
def main() -> None:
    """Catch decisions made in chat, and hand them to coding agents in a small context pack."""
