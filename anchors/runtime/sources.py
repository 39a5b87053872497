"""A tree's TypeScript: its declarations, and which of them a name in a file means."""

from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from anchors.languages.ecmascript.modules import EcmascriptModules
from anchors.languages.facts import STAR, FileFacts
from anchors.languages.parse import parse_facts, parse_tree
from anchors.languages.registry import dialect_of
from anchors.languages.shared.workspace import Workspace
from anchors.paths import folder_of
from anchors.runtime.declarations import Declaration, declarations_in
from anchors.runtime.recordings import Tree
from anchors.runtime.types import Field, Type
from anchors.text import text_of

MAX_FILES_SEARCHED = 100
_TYPE_KINDS = ("interface", "type", "class")


def is_typescript(path: str) -> bool:
    return dialect_of(path) in ("typescript", "tsx")


def _grammar(path: str) -> str:
    return "tsx" if dialect_of(path) == "tsx" else "typescript"


class NameInFile(NamedTuple):
    path: str
    name: str


class Flat(NamedTuple):
    """A type with its names followed. Each part has the file in which it is written."""

    fields: dict[str, tuple[str, Field]]
    elements: list[tuple[str, Type]]
    values: list[tuple[str, Type]]
    may_be_empty: bool


class TreeWorkspace(Workspace):
    """Lets the module finder, which needs no facts, search a tree that may have no index yet."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree.paths, tree.read, lambda _: FileFacts())
        self.tree = tree


class Sources:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules = EcmascriptModules(TreeWorkspace(tree))
        self.root = cache(self._root)
        self.facts = cache(self._facts)
        self.declarations = cache(self._declarations)
        self.resolve = cache(self._resolve)
        self.flat = cache(self._flatten)

    def types_at(self, place: NameInFile) -> list[Declaration]:
        """An interface may be declared in several parts."""
        types = [each for each in self.declarations(place.path) if each.kind in _TYPE_KINDS]
        return [each for each in types if each.name == place.name] or [
            each for each in types if each.name.endswith(f".{place.name}")
        ]

    def type_named(self, path: str, name: str) -> NameInFile | None:
        own = self.types_at(NameInFile(path, name))
        return self.resolve(path, name) or (NameInFile(path, own[0].name) if own else None)

    def _flatten(self, path: str, declared: Type) -> Flat:
        fields: dict[str, tuple[str, Field]] = {}
        layers = [(path, declared)]
        seen: set[NameInFile] = set()
        for home, layer in layers:
            for member in layer.fields:
                fields.setdefault(member.name, (home, member))
            for place in filter(None, (self.type_named(home, name) for name in layer.names)):
                if place not in seen:
                    seen.add(place)
                    layers += [(place.path, each.type) for each in self.types_at(place)]
        return Flat(
            fields,
            [(home, layer.element) for home, layer in layers if layer.element],
            [(home, layer.value) for home, layer in layers if layer.value],
            any(layer.may_be_empty for _, layer in layers),
        )

    def _resolve(self, path: str, name: str) -> NameInFile | None:
        """Where a name that the file uses is declared, through imports and barrel files."""
        waiting = [NameInFile(path, name)]
        seen: set[NameInFile] = set()
        while waiting and len(seen) < MAX_FILES_SEARCHED:
            place = waiting.pop(0)
            if place in seen:
                continue
            seen.add(place)
            facts = self.facts(place.path)
            local = dict(facts.exports).get(place.name, place.name)
            if any(each.name == local for each in self.declarations(place.path)):
                return NameInFile(place.path, local)
            head, _, rest = local.partition(".")
            named = [item for item in facts.imports if item.alias == head]
            for item in named or [item for item in facts.imports if item.name == STAR]:
                target = self._modules.find(folder_of(place.path), item.module)
                there = ".".join(filter(None, (item.name, rest))) if named else local
                waiting += [NameInFile(target.path, there)] if target else []
        return None

    def _source(self, path: str) -> bytes:
        known = is_typescript(path) and path in self._tree.paths
        return text_of(self._tree.read(path) if known else None).encode()

    def _root(self, path: str) -> Node:
        return parse_tree(_grammar(path), self._source(path)).root_node

    def _facts(self, path: str) -> FileFacts:
        return parse_facts(_grammar(path), self._source(path))

    def _declarations(self, path: str) -> list[Declaration]:
        is_ambient = path.lower().endswith((".d.ts", ".d.mts", ".d.cts"))
        return declarations_in(self.root(path), is_ambient)
