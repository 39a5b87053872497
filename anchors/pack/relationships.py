"""The relationship section: the related files, then the edges around the change, heaviest first."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from anchors import weights
from anchors.graph.edges import IMPORT, REFERENCE, Edge
from anchors.pack.budget import PackSection
from anchors.pack.code import Code, Focus
from anchors.pack.model import Pack, Relationship
from anchors.pack.tagging import Tags
from anchors.roles.rules import is_test

CO_CHANGE = "co-change"
MAX_EDGES = 400
MIN_COMMITS_TOGETHER = 2
MIN_CO_CHANGE = 0.2
# What an edge to a file of no relevance keeps, against 1 for the most relevant.
_MIN_PULL = 0.25
# A lighter edge is noise, even with tokens to spare.
_MIN_WEIGHT = 0.05
MAX_USERS_READ = 60


def usual_companions(code: Code, path: str) -> dict[str, float]:
    """The files that change with this one too often for chance."""
    commits = len(code.history.positions.get(path, ()))
    return {
        other: share
        for other, share in code.history.co_changes(path).items()
        if share >= MIN_CO_CHANGE and round(share * commits) >= MIN_COMMITS_TOGETHER
        if code.has(other)
    }


def possible_users(code: Code, focus: Focus, related: Sequence[str]) -> list[str]:
    """The files whose edges are read: the related ones, and the edited files' main dependents."""
    uses: Counter[str] = Counter()
    for path in filter(focus.touched.get, focus.seeds):
        uses.update(code.dependents(path))
    main = sorted(uses, key=lambda path: (is_test(path), -uses[path], path))[:MAX_USERS_READ]
    return list(dict.fromkeys([*related, *main]))


class Relationships:
    def __init__(
        self,
        code: Code,
        focus: Focus,
        related: Sequence[str],
        relevance: Mapping[str, float],
        tags: Tags,
    ) -> None:
        self._code, self._focus, self._related, self._tags = code, focus, related, tags
        self._centre = dict.fromkeys([*focus.seeds, *tags.pulled_files()] or related)
        most = max(relevance.values(), default=1.0)
        self._pull = {path: math.sqrt(share / most) for path, share in relevance.items()}
        self._pull |= dict.fromkeys(self._centre, 1.0)
        self._heat: dict[tuple[str, str], float] = {}
        self._edges = _spread(self._code_edges() | dict(self._history_edges()))

    def section(self) -> PackSection:
        return PackSection(len(self._related) + min(len(self._edges), MAX_EDGES), self._add)

    def _code_edges(self) -> dict[Edge, float]:
        """A file's imports from another are one edge. A test is named only if it is one to run."""
        users = possible_users(self._code, self._focus, self._related)
        weighed: dict[Edge, float] = {}
        for path in dict.fromkeys([*self._centre, *users]):
            in_test = is_test(path)
            for edge in filter(self._is_wanted, self._code.edges_from(path)):
                weight = self._weight(edge) * (weights.TEST_EDGE_SHARE if in_test else 1.0)
                if not self._is_at_work(edge):
                    weight *= weights.UNEDITED_EDGE_SHARE
                shown = edge._replace(line=0)
                if edge.kind == IMPORT:
                    shown = shown._replace(source_symbol="", target_symbol="")
                elif in_test and not self._is_to_an_edit(edge):
                    shown = shown._replace(source_symbol="")
                weighed[shown] = max(weight, weighed.get(shown, 0.0))
        # A call says all that the import does.
        used = {(edge.source, edge.target) for edge in weighed if edge.kind != IMPORT}
        return {
            edge: weight
            for edge, weight in weighed.items()
            if edge.kind != IMPORT or (edge.source, edge.target) not in used
        }

    def _is_wanted(self, edge: Edge) -> bool:
        """Mere mentions, and a file's uses of itself, matter only for what the branch edited."""
        if edge.kind == REFERENCE or edge.source == edge.target:
            return not is_test(edge.source) and self._is_to_an_edit(edge)
        return edge.source in self._centre or edge.target in self._centre

    def _is_to_an_edit(self, edge: Edge) -> bool:
        return self._focus.is_edited(edge.target, edge.target_symbol)

    def _is_at_work(self, edge: Edge) -> bool:
        """With nothing changed, or where a decision would land, every symbol counts."""
        focus = self._focus
        return (
            not focus.seeds
            or (edge.source in focus.leads and focus.is_at_work(edge.source, edge.source_symbol))
            or focus.is_at_work(edge.target, edge.target_symbol)
            or bool(self._intents(edge))
        )

    def _history_edges(self) -> Iterator[tuple[Edge, float]]:
        """To the companions that the branch has not changed yet."""
        changed = self._focus.paths if self._focus.from_git else ()
        for seed in self._focus.leads:
            for other, share in usual_companions(self._code, seed).items():
                if other not in changed:
                    edge = Edge(seed, "", other, "", CO_CHANGE, 0)
                    yield edge, self._weight(edge) * math.sqrt(share)

    def _weight(self, edge: Edge) -> float:
        outward = edge.source in self._centre
        far = (edge.target, edge.target_symbol) if outward else (edge.source, edge.source_symbol)
        if far not in self._heat:
            self._heat[far] = self._code.heat.of(*far)
        return (
            weights.EDGE_KIND[edge.kind]
            * weights.warmth(self._heat[far])
            * max(self._pull.get(far[0], 0.0), _MIN_PULL)
            * (weights.INTENT_EDGE_BOOST if self._intents(edge) else 1.0)
        )

    def _intents(self, edge: Edge) -> tuple[str, ...]:
        return self._tags.of_symbol(edge.target, edge.target_symbol) or (
            self._tags.of_symbol(edge.source, edge.source_symbol) if edge.source_symbol else ()
        )

    def _add(self, pack: Pack, level: int) -> Pack:
        edges = self._edges[: max(level - len(self._related), 0)]
        groups: dict[tuple[str, str, tuple[str, ...]], Relationship] = {}
        for edge, weight in edges:
            source, intents = _label(edge.source, edge.source_symbol), self._intents(edge)
            first = Relationship(source, edge.kind, (), round(weight, 1), intents)
            group = groups.get(key := (source, edge.kind, intents), first)
            target = _label(edge.target, edge.target_symbol)
            groups[key] = replace(group, targets=(*group.targets, target))
        omitted = {
            "related_files": max(len(self._related) - level, 0),
            "edges": len(self._edges) - len(edges),
        }
        return replace(
            pack,
            related_files=tuple(self._related[:level]),
            relationship_anchors=tuple(groups.values()),
            omitted={**pack.omitted, **omitted},
        )


def _spread(weighed: Mapping[Edge, float]) -> list[tuple[Edge, float]]:
    """Heaviest first, after lightening each repeat between the same two files."""
    seen: Counter[tuple[str, str]] = Counter()
    spread = []
    for edge in sorted(weighed, key=lambda edge: (-weighed[edge], edge)):
        pair = (edge.source, edge.target)
        spread.append((edge, weighed[edge] * weights.REPEATED_EDGE_SHARE ** seen[pair]))
        seen[pair] += 1
    heavy = (item for item in spread if item[1] > _MIN_WEIGHT)
    return sorted(heavy, key=lambda item: (-item[1], item[0]))


def _label(path: str, symbol: str) -> str:
    return f"{path}::{symbol}" if symbol else path
