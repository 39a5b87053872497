"""Brings the stored graph up to date, starting from the latest one and redoing what changed."""

import hashlib
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from anchors.graph.linker import Linker, Links
from anchors.index.cache import packed, unpacked
from anchors.index.index import Index, Progress
from anchors.languages.registry import is_code, language_for
from anchors.languages.shared.workspace import Workspace, changed_probes

_MAX_GRAPHS = 8
_MAX_ROWS_PER_WRITE = 200


class GraphFile(NamedTuple):
    """What is kept in memory about every file. Its edges wait in the cache."""

    blob: str
    # The key of its row of links; empty unless it is code.
    links: str = ""
    # Other files, with the number of edges to each.
    dependencies: dict[str, int] = {}  # noqa: RUF012
    imports: list[str] = []  # noqa: RUF012
    unresolved_imports: int = 0
    unresolved_calls: int = 0


def has_stored_graph(index: Index) -> bool:
    return bool(index.cache.select("SELECT 1 FROM graphs LIMIT 1"))


def load_nodes(index: Index, progress: Progress | None = None) -> dict[str, GraphFile]:
    files = index.files
    nodes = _stored_nodes(index)
    changed = [
        path
        for path in sorted(nodes.keys() | files.keys())
        if path not in nodes or path not in files or nodes[path].blob != files[path].blob
    ]
    if not changed and files:
        return nodes
    stale = sorted(files.keys() & {*changed, *_affected(index, nodes, changed)})
    nodes |= _resolve(index, stale, progress)
    nodes = {path: nodes[path] for path in files}
    _store(index, nodes)
    return nodes


def load_links(index: Index, path: str, node: GraphFile) -> Links:
    if fields := index.cache.load("links", node.links):
        return Links(*fields)
    return _linked(index, Workspace(index.files, index.read, index.facts), path)


def _linked(index: Index, workspace: Workspace, path: str) -> Links:
    language = language_for(path)
    assert language is not None
    return Linker(language.resolver(workspace), path, index.facts(path)).links()


def _stored_nodes(index: Index) -> dict[str, GraphFile]:
    stored = index.cache.load("graphs", index.version)
    if stored is None:
        latest = index.cache.select("SELECT data FROM graphs ORDER BY rowid DESC LIMIT 1")
        stored = unpacked(latest[0][0]) if latest else None
    return {path: GraphFile(*fields) for path, fields in (stored or {}).items()}


def _affected(index: Index, nodes: dict[str, GraphFile], changed: list[str]) -> Iterator[str]:
    probes: set[int] = set()
    for path in changed if nodes else ():
        is_edit = path in nodes and path in index.files and is_code(path)
        before = index.cached_facts(path, nodes[path].blob) if is_edit else None
        probes |= changed_probes(path, before, index.facts(path) if is_edit else None)
    if not probes:
        return
    asked = dict(index.cache.select("SELECT key, probes FROM links"))
    for path, node in nodes.items():
        if node.links and not _is_untouched(asked.get(node.links), probes):
            yield path


def _is_untouched(asked: bytes | None, changed: set[int]) -> bool:
    size = array("I").itemsize
    return bool(asked and len(asked) % size == 0 and changed.isdisjoint(array("I", asked)))


def _resolve(index: Index, paths: list[str], progress: Progress | None) -> dict[str, GraphFile]:
    workspace = Workspace(index.files, index.read, index.facts)
    nodes = {}
    for start in range(0, len(paths), _MAX_ROWS_PER_WRITE):
        rows = []
        for file in (index.files[path] for path in paths[start : start + _MAX_ROWS_PER_WRITE]):
            if not is_code(file.path):
                nodes[file.path] = GraphFile(file.blob)
                continue
            workspace.probes = set()
            workspace.exists(file.path)
            links = _linked(index, workspace, file.path)
            probes, data = array("I", sorted(workspace.probes)).tobytes(), packed(tuple(links))
            key = hashlib.sha256(probes + data).hexdigest()[:24]
            rows.append((key, probes, data))
            counts = {path: len(edges) for path, edges in links.edges.items() if path != file.path}
            unresolved = len(links.unresolved_imports), links.unresolved_calls
            nodes[file.path] = GraphFile(file.blob, key, counts, links.imports, *unresolved)
        index.cache.save("links", rows)
        if progress:
            progress(len(nodes), len(paths))
    return nodes


def _store(index: Index, nodes: dict[str, GraphFile]) -> None:
    cache = index.cache
    cache.save(
        "graphs", [(index.version, packed({path: tuple(node) for path, node in nodes.items()}))]
    )
    newest_first = cache.select("SELECT key FROM graphs ORDER BY rowid DESC")
    cache.delete("graphs", (key for (key,) in newest_first[_MAX_GRAPHS:]))
    cache.prune("links", {node.links for node in nodes.values()})
