"""The modules of a Maven or Gradle build, and which of them see which."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

from anchors.languages.shared.workspace import Workspace, remembered
from anchors.paths import folder_of, folders_above, joined
from anchors.text import text_of

_GRADLE_FILES = ("build.gradle", "build.gradle.kts")
# `project(":shop:core")`, `project(path: ':core')` and `projects.shop.core`.
_GRADLE_PROJECT = re.compile(r"""\bproject\s*\([^)"']*["']([\w:.-]+)|\bprojects\.([\w.]+)""")


class _Module(NamedTuple):
    name: str
    # The names of its parent and its dependencies, whether ours or not.
    needs: frozenset[str]


class Modules:
    """A module goes by its folder."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @remembered
    def home(self, folder: str) -> str:
        modules = self._declared()
        # A project with no build file still keeps its sources under `src`.
        unbuilt = f"/{folder}/".rpartition("/src/")[0][1:]
        return next((each for each in folders_above(folder) if each in modules), unbuilt)

    @remembered
    def seen_from(self, home: str) -> list[str]:
        """Itself, then what it depends on, the nearest first."""
        modules, seen = self._declared(), [home]
        for each in seen:
            for name in sorted(modules[each].needs) if each in modules else ():
                seen += [found for found in self._named(name, each) if found not in seen]
        return seen

    @remembered
    def users_of(self, home: str) -> list[str]:
        return [each for each in self._declared() if home in self.seen_from(each)[1:]]

    def build_files(self, folder: str) -> list[str]:
        """Those that may decide what is compiled for the code in a folder."""
        homes = {*self.seen_from(self.home(folder)), *folders_above(folder)}
        paths = (joined(home, name) for home in homes for name in ("pom.xml", *_GRADLE_FILES))
        return sorted(filter(self.workspace.exists, paths))

    def is_own(self, artifact: str) -> bool:
        return _plain(artifact) in self._by_name()

    def _named(self, name: str, user: str) -> list[str]:
        """One repository may hold several builds, each with a module of this name."""
        found = self._by_name().get(name, [])
        return sorted(found, key=lambda each: -shared_folders(each, user))[:1]

    @remembered
    def _by_name(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for folder, module in self._declared().items():
            folders.setdefault(module.name, []).append(folder)
        return folders

    @remembered
    def _declared(self) -> dict[str, _Module]:
        read = self.workspace.read_named
        scripts = (script for name in _GRADLE_FILES for script in read(name).items())
        modules = {folder_of(path): _gradle(folder_of(path), content) for path, content in scripts}
        modules |= {folder_of(path): _maven(content) for path, content in read("pom.xml").items()}
        return dict(sorted(modules.items()))


def shared_folders(one: str, other: str) -> int:
    return len(set(folders_above(one)).intersection(folders_above(other)))


def _maven(content: bytes | None) -> _Module:
    try:
        project = ElementTree.fromstring(text_of(content).strip())
    except ElementTree.ParseError:
        return _Module("", frozenset())
    needs = (
        *project.iterfind("{*}parent/{*}artifactId"),
        *project.iterfind("{*}dependencies/{*}dependency/{*}artifactId"),
        *project.iterfind("{*}profiles/*/{*}dependencies/{*}dependency/{*}artifactId"),
    )
    name = _plain(project.findtext("{*}artifactId", ""))
    return _Module(name, frozenset(_plain(each.text) for each in needs if each.text))


def _gradle(folder: str, content: bytes | None) -> _Module:
    needs = (
        path.rpartition(":")[2] or accessor.rpartition(".")[2]
        for path, accessor in _GRADLE_PROJECT.findall(text_of(content))
    )
    return _Module(_plain(folder.rpartition("/")[2]), frozenset(map(_plain, needs)))


def _plain(name: str) -> str:
    """Gradle's accessor for `order-api` is `orderApi`."""
    return re.sub(r"[\W_]", "", name).lower()
