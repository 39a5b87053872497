"""Who is affected by a change to a file or a symbol, and how much each of them matters."""

import difflib
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from anchors.graph.graph import Graph
from anchors.graph.impact import call_chain, impact
from anchors.graph.services import Services
from anchors.history.heat import load_heat
from anchors.history.log import load_history
from anchors.index.index import Index, symbols_named
from anchors.pack.code import Code
from anchors.pack.related import MAX_RELATED_FILES, related_files, seed_at
from anchors.weights import impact_weight
from bot.services.code.settings import load_code_settings
from intents.errors import AnchorsError
from intents.git import git

_MAX_CHOICES = 5


class ImpactEntry(NamedTuple):
    file: str
    # None for the file as a whole.
    symbol: str | None
    level: int
    weight: float
    # How it depends on `via`, which is written PATH or PATH::SYMBOL; both None for the subject.
    kind: str | None
    via: str | None


class Impact(NamedTuple):
    entries: list[ImpactEntry]
    # Those likely to change with the subject, whether or not they depend on it. Best first.
    related_files: list[str]


def weighted_impact(
    graph: Graph, subject: str, directory: Path, config_file: Path | None, now: datetime
) -> Impact:
    """`subject` is PATH[::SYMBOL], from `directory` or from the repository's top.

    The subject comes first; then each level, heaviest first.
    """
    index = graph.index
    path, symbol = _find_subject(index, subject, directory)
    head = index.commit or git(index.root, "rev-list", "-1", "--ignore-missing", "HEAD") or None
    history = load_history(index.root, head, index.cache_directory)
    settings = load_code_settings(config_file)
    heat = load_heat(
        history,
        index.paths,
        lambda name: index.read(name) or b"",
        settings.calls_file,
        index.cache_directory,
    )
    recent, services = history.recently_changed(now), Services(graph)
    affected = impact(graph, path, symbol)
    importing = {file: services.importing(file) for file in {entry.file for entry in affected}}
    entries = []
    for file, name, level, kind, via in affected:
        weight = impact_weight(
            level,
            heat.of(file, name or None),
            changed_recently=file in recent,
            importing_services=importing[file],
        )
        source = "::".join(filter(None, via)) if via else None
        entries.append(
            ImpactEntry(file, name or None, level, round(weight, 3), kind or None, source)
        )
    entries.sort(key=lambda e: (e.level, e.via is not None, -e.weight, e.file))
    code = Code(index, graph, history, heat, settings.roles)
    related = related_files(code, [seed_at(code, path, symbol)])
    return Impact(entries, list(related)[:MAX_RELATED_FILES])


def calls_of(graph: Graph, subject: str, directory: Path) -> dict[str, list[str]]:
    """What the symbol calls, then what those call, by caller. Each is written PATH::SYMBOL."""
    path, symbol = _find_subject(graph.index, subject, directory)
    if symbol is None:
        raise AnchorsError(f"a call chain starts at a symbol; give it as {path}::SYMBOL")
    calls: dict[str, list[str]] = {}
    for edge in call_chain(graph, path, symbol):
        callee = "::".join(filter(None, (edge.target, edge.target_symbol)))
        calls.setdefault(f"{edge.source}::{edge.source_symbol}", []).append(callee)
    return {caller: list(dict.fromkeys(callees)) for caller, callees in calls.items()}


def _find_subject(index: Index, subject: str, directory: Path) -> tuple[str, str | None]:
    written_path, _, written_symbol = subject.partition("::")
    path = _find_file(index, written_path, directory)
    return path, _find_symbol(index, path, written_symbol) if written_symbol else None


def _find_file(index: Index, written: str, directory: Path) -> str:
    given = written.replace("\\", "/")
    places = [
        (base / given).parent.resolve() / Path(given).name for base in (directory, index.root)
    ]
    for path in (os.path.relpath(place, index.root) for place in places):
        if path in index.files:
            return path
        if path in index.skipped_paths:
            raise AnchorsError(f"{path} is not indexed ({index.skipped_paths[path]})")
        if (index.root / path).is_dir():
            raise AnchorsError(
                f"{written or '.'} is a folder; give a file, as PATH or PATH::SYMBOL"
            )
    defining = [f"{path}::{symbol.name}" for path, symbol in index.find_symbol(written)]
    same_name = [path for path in index.files if path.lower().endswith(f"/{given.lower()}")]
    hint = _hint(given, defining or same_name, index.files)
    raise AnchorsError(f"{written} is not a file of this repository, or git ignores it{hint}")


def _find_symbol(index: Index, path: str, written: str) -> str:
    facts, written = index.facts(path), written.removesuffix("()").replace("::", ".")
    names = [symbol.name for symbol in symbols_named(facts, written)]
    if written in names:
        return written
    if len(names) == 1:
        return names[0]
    elsewhere = [] if names else [f"{p}::{symbol.name}" for p, symbol in index.find_symbol(written)]
    hint = _hint(written, names or elsewhere, (symbol.name for symbol in facts.definitions))
    raise AnchorsError(f"{path} defines {'more than one' if names else 'no'} {written}{hint}")


def _hint(written: str, likely: list[str], known: Iterable[str]) -> str:
    choices = likely[:_MAX_CHOICES] or difflib.get_close_matches(written, list(known), 1)
    return f"; try {' or '.join(choices)}" if choices else ""
