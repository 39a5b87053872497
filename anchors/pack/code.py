"""What a pack knows about the code, and the change that it is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from anchors.changes.files import ChangedFile
from anchors.graph.edges import SETTING, Edge
from anchors.graph.graph import Graph
from anchors.history.heat import Heat
from anchors.history.log import CommitLog
from anchors.index.index import Index
from anchors.languages.registry import is_code
from anchors.pack.touched import How, Touch
from anchors.pack.words import Edit
from anchors.roles.rules import RoleRules, is_test

_BYSTANDER_ROLES = frozenset(
    {"asset", "benchmark", "documentation", "example", "fixture", "generated", "lockfile"}
)


def is_source(path: str) -> bool:
    return is_code(path) and not is_test(path)


@dataclass(frozen=True)
class Code:
    index: Index
    # None when there was no time, or no way, to bring it up to date.
    graph: Graph | None
    history: CommitLog
    heat: Heat
    roles: RoleRules
    # The team's terms, each with its other spellings.
    terms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    _edges: dict[str, list[Edge]] = field(default_factory=dict)

    def has(self, path: str) -> bool:
        """Lock files and other generated ones are not indexed, but they do change with others."""
        if path in self.index.paths:
            return True
        return self.graph is not None and self.index.skipped_paths.get(path) == "generated"

    def is_bystander(self, path: str) -> bool:
        """Whether the file only tests, shows or describes the product."""
        return is_test(path) or self.roles.role_of(path).name in _BYSTANDER_ROLES

    def dependencies(self, path: str) -> Mapping[str, int]:
        return self.graph.dependencies(path) if self.graph else {}

    def dependents(self, path: str) -> Mapping[str, int]:
        return self.graph.dependents(path) if self.graph else {}

    def edges_from(self, path: str) -> list[Edge]:
        if path not in self._edges:
            self._edges[path] = self.graph.edges_from(path) if self.graph else []
        return self._edges[path]

    def readers_of(self, path: str, key: str) -> list[tuple[str, str]]:
        """The files and symbols that are given this config key, or a section that holds it."""
        edges = self.graph.edges_to(path) if self.graph and not is_code(path) else []
        return [
            (edge.source, edge.source_symbol)
            for edge in edges
            if edge.kind == SETTING and f"{key}.".startswith(f"{edge.target_symbol}.")
        ]

    def packages(self, path: str) -> list[str]:
        """The outside modules that a file imports; with no graph, all but the relative ones."""
        if self.graph:
            return list(self.graph.external(path))
        modules = dict.fromkeys(entry.module for entry in self.index.facts(path).imports)
        return [module for module in modules if not module.startswith(".")]


@dataclass(frozen=True)
class Focus:
    """The files that the agent is working on."""

    # Most important first.
    changed: tuple[ChangedFile, ...]
    # The first of them that still exist: those whose surroundings are explored.
    seeds: tuple[str, ...]
    # Of the seeds that the base has too.
    touched: Mapping[str, list[Touch]] = field(default_factory=dict)
    edits: Mapping[str, Edit] = field(default_factory=dict)
    # False when the files were named by the caller and may well be unchanged.
    from_git: bool = True
    missing_base: str = ""

    @property
    def paths(self) -> frozenset[str]:
        return frozenset(file.path for file in self.changed)

    @cached_property
    def leads(self) -> tuple[str, ...]:
        """The seeds that say what the change is about: its source files, if it has any."""
        return tuple(filter(is_source, self.seeds)) or self.seeds

    def is_edited(self, path: str, name: str) -> bool:
        """Whether the branch is known to have written this symbol or key."""
        how = self._touches.get((path, name))
        while not how and (name := name.rpartition(".")[0]):
            how = How.ADDED if self._touches.get((path, name)) is How.ADDED else None
        return how in (How.ADDED, How.EDITED)

    def is_at_work(self, path: str, name: str) -> bool:
        """Edited, or in a file where any symbol may be: a new one, or one that the caller named."""
        return self.is_edited(path, name) or (path in self.seeds and path not in self.touched)

    @cached_property
    def _touches(self) -> dict[tuple[str, str], How]:
        return {(path, t.name): t.how for path, found in self.touched.items() for t in found}
