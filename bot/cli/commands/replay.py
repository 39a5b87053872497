import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from bot.cli.options import config_option, config_path, json_option, print_json
from intents.errors import AnchorsError

if TYPE_CHECKING:
    from bot.resources import Resources
    from bot.services.chat.events import Message, ThumbsUp
    from bot.services.chat.message_lines import BadLine
    from bot.services.chat.replay import Summary

MAX_TAGS_SHOWN = 15

Step = TypeVar("Step")


@click.command()
@config_option
@click.argument("path", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--channel", "channels", multiple=True, help="Only this channel. May be repeated.")
@click.option("--store", is_flag=True, help="Store what a Slack export holds, too.")
@json_option
def replay_command(path: Path, channels: tuple[str, ...], store: bool, as_json: bool) -> None:
    """Run past messages through the live pipeline.

    PATH is a file of message lines (- for stdin), which are stored, or a Slack export (zip or
    folder), which is only summarised.
    """
    from bot.resources import Resources

    try:
        with Resources(config_path(), erases=False) as resources:
            is_export = _is_export(path)
            if is_export:
                summary = _replay_export(resources, path, channels, store)
            else:
                summary = _replay_lines(resources, path, channels)
    except OSError as error:
        raise AnchorsError(f"cannot read {path}: {error.strerror}") from None
    (_print_json if as_json else _print_text)(summary, stored=store or not is_export)
    if summary.bad_lines:
        raise AnchorsError(_complaint(summary))


def _is_export(path: Path) -> bool:
    import zipfile

    is_zip = path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path))
    return is_zip or path.is_dir()


def _replay_lines(resources: "Resources", path: Path, channels: tuple[str, ...]) -> "Summary":
    from bot.services.chat.listening import matches
    from bot.services.chat.message_lines import BadLine, read_message_lines

    patterns = [name.removeprefix("#") for name in channels] or ["*"]
    with click.open_file(str(path), "rb") as stream:
        chosen = (
            line
            for line in _with_progress(read_message_lines(stream, resources.clock))
            if isinstance(line, BadLine) or matches(patterns, "", line.pointer.channel.name)
        )
        return _replay(resources, chosen, store=True)


def _replay_export(
    resources: "Resources", path: Path, channels: tuple[str, ...], store: bool
) -> "Summary":
    from bot.services.chat.replay import choose_channels
    from bot.wiring import slack_export

    with slack_export(path) as export:
        days = export.days(choose_channels(export, channels, resources.settings.channels))

        def events() -> Iterator["Message | ThumbsUp"]:
            for read_day in _with_progress(days):
                yield from read_day()

        return _replay(resources, events(), store=store)


def _with_progress(steps: Iterable[Step]) -> Iterable[Step]:
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        steps, label="Reading", show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        yield from bar


def _complaint(summary: "Summary") -> str:
    from bot.services.chat.replay import MAX_BAD_LINES

    first, *others = summary.bad_lines
    complaint = str(first)
    if others:
        complaint += f"; also bad: {', '.join(str(line.number) for line in others)}"
    if len(summary.bad_lines) == MAX_BAD_LINES:
        complaint += ", where reading stopped"
    return f"{complaint}. Good lines replayed: {summary.messages.total():,}."


def _replay(
    resources: "Resources", events: Iterable["Message | ThumbsUp | BadLine"], *, store: bool
) -> "Summary":
    from bot.services.chat.interpreter import Interpreter
    from bot.services.chat.replay import preview, replay
    from bot.wiring import make_catalog

    if store:
        resources.require_repositories()
    catalog = make_catalog(resources)
    catalog.refresh()
    if store:
        return replay(events, resources.store, resources.clock, catalog)
    return preview(events, Interpreter(resources.store_if_any(), resources.clock, catalog))


def _print_json(summary: "Summary", *, stored: bool) -> None:
    print_json(
        {
            "stored": stored,
            "messages": summary.messages.total(),
            "decisions": summary.decisions.total(),
            "unnamed": summary.unnamed,
            "channels": {
                name: {"messages": count, "decisions": summary.decisions[name]}
                for name, count in summary.messages.items()
            },
            "tags": dict(summary.tags.most_common()),
            "bad_lines": [{"line": bad.number, "cause": bad.cause} for bad in summary.bad_lines],
        }
    )


def _print_text(summary: "Summary", *, stored: bool) -> None:
    verb = "Stored" if stored else "Would have captured"
    click.echo(
        f"Messages: {summary.messages.total():,}. {verb}: {summary.decisions.total():,}, "
        f"of which unnamed: {summary.unnamed:,}."
    )
    if len(summary.messages) > 1:
        click.echo("\nmessages  decisions  channel")
        for name, count in summary.messages.most_common():
            click.echo(f"{count:8,}  {summary.decisions[name]:9,}  #{name}")
    if summary.tags:
        click.echo("\n   times  tag")
        for tag, count in summary.tags.most_common(MAX_TAGS_SHOWN):
            click.echo(f"{count:8,}  {tag}")
    if not stored:
        click.echo("\nNothing was stored. --store stores it; --json lists every tag.")
