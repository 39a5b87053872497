"""Follows a name through imports, barrels, base classes and known types to its definition.

A language subclasses `Resolver` to say what its imports mean. It must ask everything of the
workspace, or the graph will not notice when an answer changes.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple

from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.workspace import Origin, Workspace, remembered
from anchors.paths import folder_of

# Far past any real chain, and short of Python's recursion limit.
_MAX_STEPS = 150


class Search(NamedTuple):
    """One query. Imports and base classes can form cycles."""

    # The look-ups under way or already failed.
    seen: set[tuple[str, ...]]
    depth: int = 0

    def deeper(self) -> "Search":
        return Search(self.seen, self.depth + 1)

    def enters(self, *step: str) -> bool:
        if step in self.seen or self.depth > _MAX_STEPS:
            return False
        self.seen.add(step)
        return True


class Resolver(ABC):
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @abstractmethod
    def find(self, folder: str, module: str) -> Target | None:
        """What `Import.module` means to a file in the folder."""

    @abstractmethod
    def module_member(self, module: Target, name: str, search: Search) -> Target | None:
        """What an importer gets by this name from a file or a folder."""

    def in_package(self, path: str, name: str) -> Target | None:
        """A name, or `Type.method`, that a file with a package sees without importing it."""
        return None

    def star_gives(self, module: Target, name: str) -> bool:
        """Whether importing `*` from the module would bring the name, if it has it."""
        return True

    def submodule(self, package: Target, name: str) -> Target | None:
        """The module that taking this name from a package imports, if there is one."""
        return None

    def imported_files(self, folder: Target, used: Collection[str]) -> Sequence[str]:
        """What an import of a folder stands for, given the files whose names the importer uses."""
        return ()

    def definitions(self, symbol: Target) -> Sequence[Target]:
        """Several, where a build chooses among files."""
        return (symbol,)

    def as_value(self, module: Target) -> Target:
        """What is meant when a module itself is called or passed on."""
        return module

    def config_files(self, path: str) -> Sequence[str]:
        """Where the framework looks for the keys that this file reads."""
        return ()

    def key_form(self, key: str) -> str:
        """The same for all spellings that the framework takes for one key."""
        return key

    def module(self, path: str, module: str) -> Target | None:
        found = self.find(folder_of(path), module)
        # `import redis` in a file of that name means the library.
        return EXTERNAL if found == (path, "") and not module.startswith(".") else found

    @remembered
    def taken(self, module: Target, name: str) -> tuple[Target, Target | None]:
        """The module that taking a name from this one really imports, and what it binds."""
        return self.submodule(module, name) or module, self.member(module, name)

    def global_name(self, path: str, name: str) -> Target | None:
        """What the name means at the top level of the file."""
        return self.find_global(path, name, Search(set()))

    @remembered
    def member(self, holder: Target, name: str) -> Target | None:
        return self.find_member(holder, name, Search(set()))

    def keys(self, path: str, key: str) -> list[Target]:
        """Where a config key that the file reads is written."""
        form = self.key_form(key)
        written = ((file, self._keys_by_form(file).get(form)) for file in self.config_files(path))
        return [Target(file, name) for file, name in written if name]

    def find_global(self, path: str, name: str, search: Search) -> Target | None:
        if not search.enters("global", path, name):
            return None
        surface = self.workspace.surface(path, name)
        kind = surface.kinds.get(name)
        # After `try: import x` comes `except ImportError: x = None`.
        if name in surface.imported and kind in (None, "variable", "constant"):
            found = self.follow(path, surface.imported[name], search)
            if not kind or (found and found != EXTERNAL):
                return found
        if kind:
            return Target(path, name)
        return self.unlisted(path, name, search)

    def unlisted(self, path: str, name: str, search: Search) -> Target | None:
        """A name that the file neither defines nor imports by name."""
        found = self.in_package(path, name) if self.workspace.package(path) else None
        return found or self.from_stars(path, name, search)

    def follow(self, path: str, origin: Origin, search: Search) -> Target | None:
        module = self.module(path, origin[0])
        return (
            self.find_member(module, origin[1], search.deeper()) if module and origin[1] else module
        )

    def from_stars(self, path: str, name: str, search: Search) -> Target | None:
        for written in reversed(self.workspace.surface(path).stars):
            module = self.module(path, written)
            if not module or module == EXTERNAL or not self.star_gives(module, name):
                continue
            if found := self.find_member(module, name, search.deeper()):
                return found
        return None

    def find_member(self, holder: Target, name: str, search: Search) -> Target | None:
        if holder == EXTERNAL:
            return EXTERNAL
        if not search.enters("member", *holder, name):
            return None
        if holder.symbol:
            return self._symbol_member(holder, name, search)
        return self.module_member(holder, name, search)

    def _symbol_member(self, holder: Target, name: str, search: Search) -> Target | None:
        path, full_name = holder.path, f"{holder.symbol}.{name}"
        surface = self.workspace.surface(path, holder.symbol, full_name)
        if full_name in surface.kinds or full_name in surface.types:
            return Target(path, full_name)
        if surface.package and (elsewhere := self.in_package(path, full_name)):
            return elsewhere
        parents = surface.bases.get(holder.symbol, [])
        if holder.symbol in surface.types:
            parents = [surface.types[holder.symbol]]
        outside = None
        for written in parents:
            parent = self._dotted(path, written, search.deeper())
            found = parent and self.find_member(parent, name, search.deeper())
            if found and found != EXTERNAL:
                return found
            outside = outside or found
        return outside

    def _dotted(self, path: str, written: str, search: Search) -> Target | None:
        head, *rest = written.split(".")
        # With a record of its own, since one query can rightly meet the same name twice.
        found = self.find_global(path, head, Search(set(), search.depth + 1))
        for name in rest:
            found = found and self.find_member(found, name, search.deeper())
        return found

    @remembered
    def _keys_by_form(self, file: str) -> dict[str, str]:
        return {self.key_form(name): name for name in self.workspace.keys_in(file)}
