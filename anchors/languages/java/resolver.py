"""Finds Java's classes by package and module, and the Spring config files that a class reads."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate

from anchors.languages.java.modules import Modules, shared_folders
from anchors.languages.java.names import package_part
from anchors.languages.java.spring import relaxed
from anchors.languages.shared.resolver import Resolver, Search
from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.workspace import Workspace, remembered
from anchors.paths import folder_of, joined

_CONFIG_FILE = re.compile(r"/(?:application|bootstrap)(-[\w.-]+)?\.(?:ya?ml|properties)$")
# In a file of several documents, the keys of a later one stand under its profile or its number.
_DOCUMENT = re.compile(r"(\d+)\.|([^.]+)\.spring\.(?:profiles|config\.activate\.on-profile)$")


class JavaResolver(Resolver):
    """A package may be split over modules, so its target is `IMPORTER'S FOLDER:PACKAGE/`."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.modules = Modules(workspace)

    @remembered
    def find(self, folder: str, module: str) -> Target | None:
        if found := self.class_named(folder, module):
            return found
        if self.folders_of(module):
            return Target(f"{folder}:{module}/")
        return None if self.folders_of(package_part(module)) else EXTERNAL

    def class_named(self, folder: str, name: str) -> Target | None:
        """By its package and its file's name alone, so with no parse."""
        words = name.split(".")
        for place in range(len(words) - 1, 0, -1):
            if files := self.files_of(folder, ".".join(words[:place]), words[place]):
                return Target(files[0], ".".join(words[place:]))
        return None

    def files_of(self, folder: str, package: str, name: str) -> list[str]:
        """Those that are named for the class, first the one that a file in the folder gets."""
        named = self.workspace.files_named(f"{name}.java")
        files = [path for path in named if self.workspace.package(path) == package]
        if len(files) > 1:
            files.sort(key=lambda path: (self.distance(folder, path), path))
        return files

    def distance(self, folder: str, path: str) -> tuple[int, int]:
        seen = self.modules.seen_from(self.modules.home(folder))
        home = self.modules.home(folder_of(path))
        return seen.index(home) if home in seen else len(seen), -shared_folders(folder, path)

    @remembered
    def folders_of(self, package: str) -> list[str]:
        named = self.workspace.folders_named(package.rpartition(".")[2]) if package else ()
        return [
            folder
            for folder in sorted(named)
            if any(self.workspace.package(path) == package for path in self.sources(folder))
        ]

    def sources(self, folder: str) -> list[str]:
        return sorted(path for path in self.workspace.files_in(folder) if path.endswith(".java"))

    def module_member(self, module: Target, name: str, search: Search) -> Target | None:
        folder, _, package = module.path[:-1].rpartition(":")
        return next((Target(path, name) for path in self.files_of(folder, package, name)), None)

    def in_package(self, path: str, name: str) -> Target | None:
        if "." in name:
            return None
        folder, package = folder_of(path), self.workspace.surface(path, name).package
        files = self.files_of(folder, package, name)
        home = files[0] if files else self._lodgers(folder).get(name)
        return Target(home, name) if home else None

    def imported_files(self, folder: Target, used: Collection[str]) -> Sequence[str]:
        package = folder.path[:-1].rpartition(":")[2]
        return sorted(path for path in used if self.workspace.package(path) == package)

    def config_files(self, path: str) -> Sequence[str]:
        """A library module reads the keys of each application that it is built into."""
        home = self.modules.home(folder_of(path))
        homes = [home, *self.modules.users_of(home), *self.modules.seen_from(home)[1:]]
        folders = [joined(home, "src/test/resources")] if "src/test/" in path else []
        folders += [joined(each, "src/main/resources") for each in homes]
        return [file for folder in dict.fromkeys(folders) for file in self._config_in(folder)]

    def key_form(self, key: str) -> str:
        return relaxed(key)

    def keys(self, path: str, key: str) -> list[Target]:
        """A section stands for every key in it."""
        form = relaxed(key)
        return [
            Target(file, name)
            for file in self.config_files(path)
            for name in self._sections(file).get(form, ())
        ]

    @remembered
    def _config_in(self, resources: str) -> list[str]:
        files = (
            *self.workspace.files_in(resources),
            *self.workspace.files_in(f"{resources}/config"),
        )
        found = ((bool(match[1]), path) for path in files if (match := _CONFIG_FILE.search(path)))
        return [path for _, path in sorted(found)]

    @remembered
    def _sections(self, file: str) -> dict[str, list[str]]:
        names = self.workspace.keys_in(file)
        documents = {match[1] or match[2] for name in names if (match := _DOCUMENT.match(name))}
        sections = defaultdict(list)
        for name in names:
            first, _, rest = name.partition(".")
            words = relaxed(rest if first in documents else name).split(".")
            for section in accumulate(words, "{}.{}".format):
                sections[section].append(name)
        return sections

    @remembered
    def _lodgers(self, folder: str) -> dict[str, str]:
        """The top-level classes of a folder, for those that live in another class's file."""
        return {
            name: path
            for path in self.sources(folder)
            for name in self.workspace.surface(path).kinds
            if "." not in name
        }
