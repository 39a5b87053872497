"""Finds Go packages through go.mod, and the files that define a name within one."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from anchors.languages.go.names import go_directives
from anchors.languages.shared.resolver import Resolver, Search
from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.workspace import remembered
from anchors.paths import folder_of, joined

_TEST_ENDING = "_test.go"


class GoResolver(Resolver):
    @remembered
    def find(self, folder: str, module: str) -> Target | None:
        owners = [(n, home) for n, home in self._modules() if f"{module}/".startswith(f"{n}/")]
        if not owners:
            return EXTERNAL
        # The longest module path wins; among copies of one module, the importer's own.
        name, home = max(owners, key=lambda o: (len(o[0]), f"{folder}/".startswith(f"{o[1]}/")))
        package = Target(joined(home, module[len(name) + 1 :]) + "/")
        return package if self.files(package) else None

    def module_member(self, module: Target, name: str, search: Search) -> Target | None:
        files = self.files(module)
        return self._defined(files[0], name) if files else None

    def in_package(self, path: str, name: str) -> Target | None:
        if found := self._defined(path, name):
            return found
        # An import goes by the name in its package clause.
        for module in self.workspace.surface(path).unnamed:
            package = self.module(path, module)
            if package and package != EXTERNAL and self.name_of(package) == name:
                return package
        return None

    def imported_files(self, folder: Target, used: Collection[str]) -> Sequence[str]:
        files = self.files(folder)
        return [path for path in files if path in used] or files[:1]

    def definitions(self, symbol: Target) -> Sequence[Target]:
        return [Target(path, symbol.symbol) for path in self._definers(*symbol)]

    @remembered
    def files(self, package: Target) -> list[str]:
        """The files that an importer gets, the one named after the folder first."""
        folder = folder_of(package.path)
        sources = [path for path in self._sources(folder) if not path.endswith(_TEST_ENDING)]
        # A `package main` beside a library is a script that the build ignores.
        library = [path for path in sources if self.workspace.package(path) != "main"]
        namesake = f"/{folder.rpartition('/')[2]}.go"
        return sorted(library or sources, key=lambda path: not path.endswith(namesake))

    def name_of(self, package: Target) -> str:
        return self.workspace.package(self.files(package)[0])

    def _defined(self, path: str, name: str) -> Target | None:
        return next((Target(definer, name) for definer in self._definers(path, name)), None)

    def _definers(self, path: str, name: str) -> list[str]:
        """The files of this file's package that define the name: several, under build tags."""
        package = self.workspace.surface(path, name).package
        found = self._definitions(folder_of(path), package).get(name, [])
        visible = (p for p in found if path.endswith(_TEST_ENDING) or not p.endswith(_TEST_ENDING))
        return sorted(visible, key=lambda definer: definer != path)

    @remembered
    def _definitions(self, folder: str, package: str) -> dict[str, list[str]]:
        definitions = defaultdict(list)
        for path in self._sources(folder):
            surface = self.workspace.surface(path)
            for name in surface.kinds if surface.package == package else ():
                definitions[name].append(path)
        return definitions

    def _sources(self, folder: str) -> list[str]:
        return [path for path in self.workspace.files_in(folder) if path.endswith(".go")]

    @remembered
    def _modules(self) -> list[tuple[str, str]]:
        """Each module path that lives in the repository, with its folder."""
        modules = []
        for path, content in self.workspace.read_named("go.mod").items():
            for keyword, words in go_directives(content):
                if keyword == "module":
                    modules.append((words[0], folder_of(path)))
                elif keyword == "replace" and words[-1].startswith("."):
                    modules.append((words[0], joined(folder_of(path), words[-1])))
        return [(name, home) for name, home in modules if not home.startswith("..")]
