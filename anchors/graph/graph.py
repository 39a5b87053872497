"""Who depends on whom. Files are in memory; edges between symbols are read when asked for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from anchors.graph.build import GraphFile, has_stored_graph, load_links, load_nodes
from anchors.graph.edges import CALL, Edge
from anchors.graph.linker import Links, StoredEdge
from anchors.index.index import MAX_WARM_BYTES, Index, Progress
from anchors.languages.registry import constructors_of

_NO_NODE = GraphFile("")
_NO_LINKS = Links({}, [], [], [], 0)
# Resolving a file takes about a fifth of the time of parsing it.
_MAX_WARM_UNRESOLVED_BYTES = 5 * MAX_WARM_BYTES


def open_graph(index: Index, progress: Progress | None = None) -> "Graph":
    return Graph(index, load_nodes(index, progress))


def graph_is_cold(index: Index) -> bool:
    """Whether `open_graph` would take more than about a second."""
    if index.is_cold:
        return True
    if has_stored_graph(index):
        return False
    return (
        sum(file.size for file in index.files.values() if file.language)
        > _MAX_WARM_UNRESOLVED_BYTES
    )


def is_within(name: str, symbol: str | None) -> bool:
    """A class stands for its methods too, and None for everything."""
    return symbol is None or name == symbol or name.startswith(f"{symbol}.")


class Graph:
    def __init__(self, index: Index, nodes: dict[str, GraphFile]) -> None:
        self.index = index
        self._nodes = nodes
        self._loaded: dict[str, Links] = {}
        self._calls: dict[str, defaultdict[str, list[tuple[str, StoredEdge]]]] = {}

    def imports(self, path: str) -> Sequence[str]:
        return self._nodes.get(path, _NO_NODE).imports

    def dependencies(self, path: str) -> Mapping[str, int]:
        return self._nodes.get(path, _NO_NODE).dependencies

    def dependents(self, path: str) -> Mapping[str, int]:
        return self._dependents.get(path, {})

    def edges_from(self, path: str, symbol: str | None = None) -> list[Edge]:
        return [
            Edge(path, source_symbol, target, target_symbol, kind, line)
            for target, edges in self._links(path).edges.items()
            for source_symbol, target_symbol, kind, line in edges
            if is_within(source_symbol, symbol)
        ]

    def edges_to(self, path: str, symbol: str | None = None) -> list[Edge]:
        return [
            Edge(source, source_symbol, path, target_symbol, kind, line)
            for source in (path, *self.dependents(path))
            for source_symbol, target_symbol, kind, line in self._links(source).edges.get(path, ())
            if is_within(target_symbol, symbol)
        ]

    def calls_from(self, path: str, symbol: str) -> Sequence[Edge]:
        """The calls of exactly this symbol; for a class, those of its constructor too."""
        if path not in self._calls:
            calls = self._calls[path] = defaultdict(list)
            for target, edges in self._links(path).edges.items():
                for edge in edges:
                    calls[edge[0]].append((target, edge))
        callers = (symbol, *constructors_of(path, symbol))
        return [
            Edge(path, caller, target, target_symbol, kind, line)
            for caller in callers
            for target, (_, target_symbol, kind, line) in self._calls[path].get(caller, ())
            if kind == CALL
        ]

    def external(self, path: str) -> Sequence[str]:
        return self._links(path).external

    def unresolved_imports(self, path: str) -> Sequence[str]:
        """Modules that should be in the repository, but are missing or skipped."""
        return self._links(path).unresolved_imports

    @property
    def unresolved(self) -> Mapping[str, int]:
        return {
            "imports": sum(node.unresolved_imports for node in self._nodes.values()),
            "calls": sum(node.unresolved_calls for node in self._nodes.values()),
        }

    @cached_property
    def _dependents(self) -> dict[str, dict[str, int]]:
        dependents: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for source, node in self._nodes.items():
            for target, count in node.dependencies.items():
                dependents[target][source] = count
        return dependents

    def _links(self, path: str) -> Links:
        node = self._nodes.get(path, _NO_NODE)
        if node.links and path not in self._loaded:
            self._loaded[path] = load_links(self.index, path, node)
        return self._loaded.get(path, _NO_LINKS)
