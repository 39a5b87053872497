"""Follows a name through imports, barrels, base classes and known types to its definition."""

from anchors.graph.workspace import Origin, Surface, Workspace, remembered
from anchors.languages.ecmascript.modules import EcmascriptModules
from anchors.languages.facts import DEFAULT, STAR
from anchors.languages.go.modules import GoModules
from anchors.languages.parse import language_of
from anchors.languages.python.modules import PythonModules
from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.paths import folder_of

# The look-ups under way or already failed. Imports and base classes can form cycles.
_Seen = set[tuple[str, ...]]
# Far past any real chain, and short of Python's recursion limit.
_MAX_STEPS = 150


class Resolver:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.python = PythonModules(workspace)
        self.go = GoModules(workspace)
        self._finders = {"python": self.python.find, "go": self.go.find}
        self._ecmascript = EcmascriptModules(workspace).find

    def module(self, path: str, module: str) -> Target | None:
        found = self._finders.get(language_of(path) or "", self._ecmascript)(
            folder_of(path), module
        )
        # `import redis` in redis.py means the library.
        return EXTERNAL if found == (path, "") and not module.startswith(".") else found

    @remembered
    def taken(self, module: Target, name: str) -> tuple[Target, Target | None]:
        """The module that `from module import name` really imports, and what it binds."""
        return self.python.submodule(module, name) or module, self.member(module, name)

    def global_name(self, path: str, name: str) -> Target | None:
        """What the name means at the top level of the file."""
        return self._global(path, name, set(), 0)

    @remembered
    def member(self, holder: Target, name: str) -> Target | None:
        return self._member(holder, name, set(), 0)

    def _global(self, path: str, name: str, seen: _Seen, depth: int) -> Target | None:
        if not _first_visit(seen, depth, "global", path, name):
            return None
        surface = self.workspace.surface(path, name)
        if surface.package and (definers := self.go.definers(path, name)):
            return Target(definers[0], name)
        kind = surface.kinds.get(name)
        # After `try: import x` comes `except ImportError: x = None`.
        if name in surface.imported and kind in (None, "variable", "constant"):
            found = self._follow(path, surface.imported[name], seen, depth)
            if not kind or (found and found != EXTERNAL):
                return found
        if kind:
            return Target(path, name)
        for module in surface.unnamed:
            package = self.module(path, module)
            if package and package != EXTERNAL and self.go.name_of(package) == name:
                return package
        takes_names = surface.stars and (surface.package or language_of(path) == "python")
        return self._from_stars(path, surface, name, seen, depth) if takes_names else None

    def _follow(self, path: str, origin: Origin, seen: _Seen, depth: int) -> Target | None:
        module = self.module(path, origin[0])
        return self._member(module, origin[1], seen, depth + 1) if module and origin[1] else module

    def _from_stars(
        self, path: str, surface: Surface, name: str, seen: _Seen, depth: int
    ) -> Target | None:
        for written in reversed(surface.stars):
            module = self.module(path, written)
            if not module or module == EXTERNAL or not self._star_gives(module, name):
                continue
            if found := self._member(module, name, seen, depth + 1):
                return found
        return None

    def _star_gives(self, module: Target, name: str) -> bool:
        if language_of(module.path) != "python":
            return name != DEFAULT
        listed = self.workspace.surface(module.path, name, STAR).exports
        return name in listed or (not name.startswith("_") and (not listed or STAR in listed))

    def _member(self, holder: Target, name: str, seen: _Seen, depth: int) -> Target | None:
        if holder == EXTERNAL:
            return EXTERNAL
        if not _first_visit(seen, depth, "member", *holder, name):
            return None
        if holder.symbol:
            return self._symbol_member(holder, name, seen, depth)
        if holder.is_folder:
            files = self.go.files(holder)
            if definers := files and self.go.definers(files[0], name):
                return Target(definers[0], name)
            return self.python.submodule(holder, name)
        if language_of(holder.path) == "python":
            found = self._global(holder.path, name, seen, depth + 1)
            return found or self.python.submodule(holder, name)
        return self._export(holder, name, seen, depth)

    def _export(self, module: Target, name: str, seen: _Seen, depth: int) -> Target | None:
        surface = self.workspace.surface(module.path, name, DEFAULT)
        if name in surface.forwarded:
            return self._follow(module.path, surface.forwarded[name], seen, depth)
        if name in surface.exports:
            return self._global(module.path, surface.exports[name], seen, depth + 1)
        if name == DEFAULT:
            # A CommonJS module, or a JSON file, is its own default.
            return module
        if found := self._from_stars(module.path, surface, name, seen, depth):
            return found
        whole = self._member(module, DEFAULT, seen, depth + 1)
        return self._member(whole, name, seen, depth + 1) if whole else None

    def _symbol_member(self, holder: Target, name: str, seen: _Seen, depth: int) -> Target | None:
        path, full_name = holder.path, f"{holder.symbol}.{name}"
        surface = self.workspace.surface(path, holder.symbol, full_name)
        if full_name in surface.kinds or full_name in surface.types:
            return Target(path, full_name)
        if surface.package and (definers := self.go.definers(path, full_name)):
            return Target(definers[0], full_name)
        parents = surface.bases.get(holder.symbol, [])
        if holder.symbol in surface.types:
            parents = [surface.types[holder.symbol]]
        outside = None
        for written in parents:
            parent = self._dotted(path, written, seen, depth + 1)
            found = parent and self._member(parent, name, seen, depth + 1)
            if found and found != EXTERNAL:
                return found
            outside = outside or found
        return outside

    def _dotted(self, path: str, written: str, seen: _Seen, depth: int) -> Target | None:
        head, *rest = written.split(".")
        # With a record of its own, since one query can rightly meet the same name twice.
        found = self._global(path, head, set(), depth + 1)
        for name in rest:
            found = found and self._member(found, name, seen, depth + 1)
        return found


def _first_visit(seen: _Seen, depth: int, *step: str) -> bool:
    if step in seen or depth > _MAX_STEPS:
        return False
    seen.add(step)
    return True
