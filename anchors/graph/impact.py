"""Who is affected by a change to a file or a symbol, and what a symbol goes on to call."""

from collections import defaultdict
from typing import NamedTuple

from anchors.graph.edges import CALL, EXTENDS, IMPORT, REFERENCE, SETTING, Edge
from anchors.graph.graph import Graph, is_within
from anchors.languages.registry import constructors_of

# When one symbol is reached in several ways, the first of these is reported.
_KIND_ORDER = {EXTENDS: 0, CALL: 1, REFERENCE: 2, SETTING: 3, IMPORT: 4}


class Affected(NamedTuple):
    file: str
    # Empty for the file itself.
    symbol: str
    level: int
    # How it depends on `via`; empty for the subject.
    kind: str
    via: tuple[str, str] | None


def impact(graph: Graph, path: str, symbol: str | None = None) -> list[Affected]:
    """Level 0: the subject and its users in its own file. Level 1: their users in other files.

    Level 2: the files that depend on a level 1 file, by symbol where they use an affected one.
    """
    inside = _level_zero(graph, path, symbol)
    names = {entry.symbol for entry in inside if entry.symbol}
    edges = [edge for edge in graph.edges_to(path) if edge.source != path]
    direct = _entries([e for e in edges if symbol is None or _hits(e, names)], 1)
    return inside + direct + _level_two(graph, path, direct)


def _hits(edge: Edge, affected: set[str]) -> bool:
    """A class stands for its methods, and a call of a class runs its constructor."""
    name = edge.target_symbol
    if name in affected or ("." in name and name.rpartition(".")[0] in affected):
        return True
    return not affected.isdisjoint(constructors_of(edge.target, name))


def _level_zero(graph: Graph, path: str, symbol: str | None) -> list[Affected]:
    subject = Affected(path, symbol or "", 0, "", None)
    if symbol is None:
        return [subject]
    own = [edge for edge in graph.edges_from(path) if edge.target == path and edge.source_symbol]
    users = [e for e in own if _hits(e, {symbol}) and not is_within(e.source_symbol, symbol)]
    return [subject, *_entries(users, 0)]


def _level_two(graph: Graph, path: str, direct: list[Affected]) -> list[Affected]:
    affected: defaultdict[str, set[str]] = defaultdict(set)
    for entry in direct:
        affected[entry.file].add(entry.symbol)
    importers: dict[str, str] = {}
    for file in affected:
        for dependent in graph.dependents(file):
            if dependent != path and dependent not in affected:
                importers.setdefault(dependent, file)
    entries = []
    for file, imported in sorted(importers.items()):
        uses = [
            edge
            for edge in graph.edges_from(file)
            if edge.target_symbol and edge.target in affected and _hits(edge, affected[edge.target])
        ]
        entries += _entries(uses, 2) or [Affected(file, "", 2, IMPORT, (imported, ""))]
    return entries


def _entries(edges: list[Edge], level: int) -> list[Affected]:
    """One entry for each using symbol, and for a file only if none of its symbols is named."""
    entries: dict[tuple[str, str], Affected] = {}
    for edge in sorted(edges, key=lambda edge: _KIND_ORDER[edge.kind]):
        via = edge.target, edge.target_symbol
        entries.setdefault(
            edge[:2], Affected(edge.source, edge.source_symbol, level, edge.kind, via)
        )
    named = {file for file, symbol in entries if symbol}
    return sorted(entry for entry in entries.values() if entry.symbol or entry.file not in named)


def call_chain(graph: Graph, path: str, symbol: str, depth: int = 3) -> list[Edge]:
    """The calls that the symbol makes, then theirs, breadth first."""
    chain: list[Edge] = []
    seen = {(path, symbol)}
    frontier = [(path, symbol)]
    for _ in range(depth):
        calls = [call for caller in frontier for call in graph.calls_from(*caller)]
        chain += calls
        frontier = list(
            dict.fromkeys(c[2:4] for c in calls if c.target_symbol and c[2:4] not in seen)
        )
        seen.update(frontier)
    return chain
