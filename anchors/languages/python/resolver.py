"""Finds the file behind a Python import, the way the project's own interpreter would."""

import sys
from collections.abc import Iterator
from itertools import chain

from anchors.languages.facts import STAR
from anchors.languages.shared.resolver import Resolver, Search
from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.workspace import remembered
from anchors.manifests import dig, items, strings, toml_manifest
from anchors.paths import folder_of, folders_above, joined

_OLDER_PROJECT_FILES = ("setup.py", "setup.cfg")
_PACKAGE_FILES = ("__init__.py", "__init__.pyi")
_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonResolver(Resolver):
    @remembered
    def find(self, folder: str, module: str) -> Target | None:
        """The module that a file in the folder means."""
        name = module.lstrip(".")
        if dots := len(module) - len(name):
            above = folders_above(folder)
            return (
                self._at(joined(above[dots - 1], *name.split("."))) if dots <= len(above) else None
            )
        if name.partition(".")[0] in sys.stdlib_module_names:
            return EXTERNAL
        for root in self._near_roots(folder):
            if (found := self._under(root, name)) != EXTERNAL:
                return found
        return self._in_other_project(name)

    @remembered
    def submodule(self, package: Target, name: str) -> Target | None:
        if package.is_folder or package.path.rpartition("/")[2] in _PACKAGE_FILES:
            return self._at(joined(folder_of(package.path), name))
        return None

    def module_member(self, module: Target, name: str, search: Search) -> Target | None:
        found = None if module.is_folder else self.find_global(module.path, name, search.deeper())
        return found or self.submodule(module, name)

    def star_gives(self, module: Target, name: str) -> bool:
        if module.is_folder:
            return True
        listed = self.workspace.surface(module.path, name, STAR).exports
        return name in listed or (not name.startswith("_") and (not listed or STAR in listed))

    def _at(self, stem: str) -> Target | None:
        for ending in _MODULE_ENDINGS:
            if self.workspace.exists(path := (stem + ending).lstrip("/")):
                return Target(path)
        is_namespace = any(path.endswith(".py") for path in self.workspace.files_in(stem))
        return Target(f"{stem}/") if is_namespace else None

    @remembered
    def _under(self, root: str, name: str) -> Target | None:
        found = self._at(joined(root, *name.split(".")))
        if found:
            return found
        top = self._at(joined(root, name.partition(".")[0]))
        return None if top and top.path.endswith(_PACKAGE_FILES) else EXTERNAL

    @remembered
    def _near_roots(self, folder: str) -> list[str]:
        roots = []
        for above in folders_above(folder):
            if not above or not self.workspace.exists(f"{above}/__init__.py"):
                roots += [above, *self._source_folders(above)]
        return roots

    @remembered
    def _in_other_project(self, name: str) -> Target | None:
        roots = self._project_roots().intersection(self._possible_roots(name))
        found = {self._under(root, name) for root in roots} - {EXTERNAL}
        if not found:
            return EXTERNAL
        found.discard(None)
        return found.pop() if len(found) == 1 else None

    def _possible_roots(self, name: str) -> Iterator[str]:
        """Trying every project for every name would take quadratic time."""
        words = name.split(".")
        files = (self.workspace.files_named(words[-1] + ending) for ending in (".py", ".pyi"))
        for path in chain(*files, self.workspace.folders_named(words[-1])):
            yield "/".join(path.split("/")[: -len(words)])
        yield from map(folder_of, self.workspace.folders_named(words[0]))

    @remembered
    def _project_roots(self) -> set[str]:
        older = (path for name in _OLDER_PROJECT_FILES for path in self.workspace.files_named(name))
        manifests = dict.fromkeys(older) | self.workspace.read_named("pyproject.toml")
        return {
            root
            for path, content in manifests.items()
            for root in (folder_of(path), *_declared_folders(folder_of(path), content))
        }

    @remembered
    def _source_folders(self, project: str) -> list[str]:
        return _declared_folders(project, self.workspace.read(joined(project, "pyproject.toml")))


def _declared_folders(project: str, pyproject: bytes | None) -> list[str]:
    tool = dig(toml_manifest(pyproject), "tool")
    declared = [
        "src",
        *strings(tool, "setuptools", "package-dir", ""),
        *strings(tool, "setuptools", "packages", "find", "where"),
        *strings(tool, "pytest", "ini_options", "pythonpath"),
        *(f for package in items(tool, "poetry", "packages") for f in strings(package, "from")),
        *map(folder_of, strings(tool, "hatch", "build", "targets", "wheel", "packages")),
    ]
    return [joined(project, folder) for folder in dict.fromkeys(declared)]
