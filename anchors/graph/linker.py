"""Turns one file's imports and uses into edges. What cannot be resolved is counted, not guessed."""

from collections import defaultdict
from typing import NamedTuple

from anchors.graph.edges import CALL, EXTENDS, IMPORT, REFERENCE, SETTING
from anchors.languages.facts import STAR, FileFacts, Import, Use
from anchors.languages.shared.resolver import Resolver
from anchors.languages.shared.targets import EXTERNAL, Target

_VALUES = ("constant", "variable", "enum", "namespace")


# Source symbol, target symbol, kind and line.
StoredEdge = tuple[str, str, str, int]


class Links(NamedTuple):
    # By target file.
    edges: dict[str, list[StoredEdge]]
    imports: list[str]
    external: list[str]
    unresolved_imports: list[str]
    unresolved_calls: int


class Linker:
    def __init__(self, resolver: Resolver, path: str, facts: FileFacts) -> None:
        self._resolver = resolver
        self._path = path
        self._facts = facts
        self._edges: dict[tuple[Target, str, str], int] = {}
        self._imports: dict[str, None] = {}
        self._external: dict[str, None] = {}
        self._unresolved_imports: dict[str, None] = {}
        self._unresolved_calls = 0
        self._packages: list[tuple[Target, Import]] = []
        # Names bound inside one symbol, and `import a.b` wherever it stands.
        self._scoped: defaultdict[str, dict[str, Target | None]] = defaultdict(dict)
        self._dotted_modules: dict[str, Target | None] = {}
        self._aliases = {item.alias for item in facts.imports}
        self._defined = {symbol.name for symbol in facts.definitions}
        self._has_unlisted_names = bool(facts.package) or any(i.name == STAR for i in facts.imports)
        self._modules: dict[str, Target | None] = {}
        self._globals: dict[str, Target | None] = {}
        self._meanings: dict[str, list[Target] | None] = {}

    def links(self) -> Links:
        for item in self._facts.imports:
            self._link_import(item)
        self._link_uses(self._facts.extends, EXTENDS)
        self._link_uses(self._facts.calls, CALL)
        self._link_uses(self._facts.references, REFERENCE)
        self._link_packages()
        for scope, key, line in self._facts.keys_read:
            for target in self._resolver.keys(self._path, key):
                self._edges.setdefault((target, scope, SETTING), line)
        edges = defaultdict(list)
        for (target, scope, kind), line in self._edges.items():
            edges[target.path].append((scope, target.symbol, kind, line))
        return Links(
            dict(sorted(edges.items())),
            sorted(self._imports.keys() - {self._path}),
            sorted(self._external),
            sorted(self._unresolved_imports),
            self._unresolved_calls,
        )

    def _link_import(self, item: Import) -> None:
        if item.module not in self._modules:
            self._modules[item.module] = self._resolver.module(self._path, item.module)
        module = meaning = self._modules[item.module]
        if module and item.name not in ("", STAR):
            module, meaning = self._resolver.taken(module, item.name)
        if "." in item.alias:
            self._dotted_modules[item.alias] = meaning
        elif item.scope and item.alias:
            self._scoped[item.scope].setdefault(item.alias, meaning)
        elif item.alias not in self._defined and not item.forwarded:
            self._globals.setdefault(item.alias, meaning)
        if module == EXTERNAL:
            self._external[item.module] = None
        elif module is None:
            self._unresolved_imports[item.module] = None
        elif module.is_folder:
            self._packages.append((module, item))
        else:
            self._imports[module.path] = None
            for target in (module, *self._endpoints(meaning)):
                self._edges.setdefault((target, item.scope, IMPORT), item.line)

    def _link_packages(self) -> None:
        used = {target.path for target, _, _ in self._edges}
        for package, item in self._packages:
            for path in self._resolver.imported_files(package, used):
                self._imports[path] = None
                self._edges.setdefault((Target(path), "", IMPORT), item.line)

    def _link_uses(self, uses: tuple[Use, ...], kind: str) -> None:
        meanings, edges = self._meanings, self._edges
        for scope, name, line in uses:
            if scope in self._scoped and name.partition(".")[0] in self._scoped[scope]:
                head, *members = name.split(".")
                targets = self._reached(self._scoped[scope][head], members)
            elif name in meanings:
                targets = meanings[name]
            else:
                targets = meanings[name] = self._meaning(name)
            if targets is None:
                self._unresolved_calls += kind == CALL
                continue
            for target in targets:
                if target.symbol != scope or target.path != self._path:
                    edges.setdefault((target, scope, kind), line)

    def _meaning(self, name: str) -> list[Target] | None:
        """None if unresolved; empty if it is a built-in or comes from outside."""
        head, *members = name.split(".")
        if not head:
            return None
        for module in sorted(self._dotted_modules, key=len, reverse=True) if members else ():
            if name.startswith(f"{module}."):
                return self._reached(self._dotted_modules[module], members[module.count(".") :])
        if head not in self._globals and (head in self._defined or self._has_unlisted_names):
            self._globals[head] = self._resolver.global_name(self._path, head)
        if found := self._globals.get(head):
            return self._reached(found, members)
        return None if head in self._aliases else []

    def _reached(self, found: Target | None, members: list[str]) -> list[Target] | None:
        if found is None:
            return None
        passed = []
        for name in members:
            # Using `pool.get` is using `pool`, whether or not its type is known.
            if found.symbol and self._kind(found) in _VALUES:
                passed.append(found)
            member = self._resolver.member(found, name)
            if member is None:
                return passed or None
            found = member
        if found.path and not found.symbol:
            found = self._resolver.as_value(found)
        return passed + self._endpoints(found)

    def _kind(self, target: Target) -> str | None:
        return self._resolver.workspace.surface(target.path, target.symbol).kinds.get(target.symbol)

    def _endpoints(self, target: Target | None) -> list[Target]:
        if target is None or target == EXTERNAL or target.is_folder:
            return []
        # A field is no symbol of its own, so its class stands in.
        if "." in target.symbol and not self._kind(target):
            return [Target(target.path, target.symbol.rpartition(".")[0])]
        return [target] if target.path == self._path else list(self._resolver.definitions(target))
