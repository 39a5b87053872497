"""`anchors impact`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.options import config_option, config_path, json_option, print_json

if TYPE_CHECKING:
    from bot.services.code.impact import ImpactEntry

_LEVELS = ("in its own file", "direct users", "through those users")
_FILES_SHOWN = 15
_SYMBOLS_SHOWN = 4


@click.command()
@click.argument("subject", metavar="PATH[::SYMBOL]")
@click.option("--all", "show_all", is_flag=True, help="List everything, not only the heaviest.")
@click.option("--calls", is_flag=True, help="The other way: what the symbol calls, three deep.")
@config_option
@json_option
def impact_command(subject: str, show_all: bool, calls: bool, as_json: bool) -> None:
    """Show who is affected by a change to a file or a symbol."""
    from bot.cli.indexing import indexed_repository
    from bot.services.code.impact import calls_of, weighted_impact

    directory, config = Path.cwd(), config_path()
    with indexed_repository(directory, config) as (graph, _):
        if calls:
            _print_calls(calls_of(graph, subject, directory), as_json)
            return
        entries, related = weighted_impact(graph, subject, directory, config, datetime.now(UTC))
        if as_json:
            print_json({"impact": [entry._asdict() for entry in entries], "related_files": related})
        else:
            likely = ["Likely to change with it", *_branches(related)] if related else []
            click.echo("\n".join([*_tree(entries, show_all), *likely]))


def _print_calls(calls: dict[str, list[str]], as_json: bool) -> None:
    if as_json:
        print_json({"calls": [{"from": caller, "to": calls[caller]} for caller in calls]})
        return
    lines = [line for caller in calls for line in (caller, *_branches(calls[caller]))]
    click.echo("\n".join(lines) or "It calls nothing that the index can resolve.")


def _branches(rows: list[str]) -> list[str]:
    return [*(f"├─ {row}" for row in rows[:-1]), f"└─ {rows[-1]}"]


def _tree(entries: Sequence["ImpactEntry"], show_all: bool) -> Iterator[str]:
    subject = entries[0]
    yield "::".join(filter(None, (subject.file, subject.symbol))) + f"  {subject.weight:.2f}"
    if len(entries) == 1:
        yield "Nothing that the index can resolve depends on it."
    for level, title in enumerate(_LEVELS):
        files: dict[str, list[ImpactEntry]] = {}
        for entry in entries[1:]:
            if entry.level == level:
                files.setdefault(entry.file, []).append(entry)
        rows = [_row(group, show_all) for group in files.values()]
        rows = _cut(rows, None if show_all else _FILES_SHOWN, "{:,} more files (see --all)")
        if rows:
            yield f"Level {level}: {title}"
            yield from _branches(rows)


def _row(group: list["ImpactEntry"], show_all: bool) -> str:
    names = [entry.symbol for entry in group if entry.symbol]
    symbols = ", ".join(_cut(names, None if show_all else _SYMBOLS_SHOWN, "{:,} more"))
    return f"{group[0].weight:.2f}  {group[0].file}  {symbols}".rstrip()


def _cut(items: list[str], limit: int | None, rest: str) -> list[str]:
    if limit is None or len(items) <= limit + 1:
        return items
    return [*items[:limit], rest.format(len(items) - limit)]
