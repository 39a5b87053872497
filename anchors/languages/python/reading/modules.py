"""What a Python import brings."""

import re
import sys
from functools import partial

from anchors.languages.python.resolver import PythonResolver
from anchors.languages.shared.reader import ProjectView
from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.values import UNKNOWN, Members, Missing, Outside, Value
from anchors.paths import folder_of, folders_above, joined

_BUILT_ENDINGS = (".py", "/__init__.py")
_SOURCE = re.compile(r"(\w+)\.(?:pyi?|pyx|pxd|c|cc|cpp|rs|proto|(?:[\w-]+\.)*(?:so|pyd|in|tp))")
_NATIVE_BUILDS = frozenset({"Cargo.toml", "CMakeLists.txt", "meson.build"})
_DYNAMIC_PACKAGE = re.compile(r"sys\.modules\[|__path__|sys\.meta_path|declare_namespace")


def imported_module(project: ProjectView, path: str, written: str) -> Value:
    found = project.module(path, written)
    name = written.lstrip(".")
    is_absolute = name == written
    top = project.module(path, name.partition(".")[0]) if is_absolute else None
    if is_absolute and _is_library(project, name.partition(".")[0], top):
        return Outside(name) if found in (None, EXTERNAL) else UNKNOWN
    if found and found != EXTERNAL:
        return module_at(project, found)
    # One step at a time, to name the part that is wrong.
    parent, dot, last = name.rpartition(".")
    if not dot and is_absolute:
        if project.was_own(path, name):
            known = partial(_module_names, project, folder_of(path))
            return Missing(name, "is not a module of this repository", known, is_module=True)
        holder = _top_folder(project, path, name)
        return Outside(name) if holder is None else module_at(project, Target(f"{holder}/"))
    if not name:
        above = folders_above(folder_of(path))[len(written) - 1 :]
        return module_at(project, Target(f"{above[0]}/")) if above else UNKNOWN
    outer = imported_module(project, path, written[: len(written) - len(name)] + parent)
    if isinstance(outer, Outside):
        return Outside(name)
    if not isinstance(outer, Members):
        return outer
    return submodule(project, outer.path, last) or _missing(project, outer, last)


def module_at(project: ProjectView, target: Target) -> Value:
    if target.is_folder:
        return project.once(target, lambda: package_members(project, target.path))
    reader = project.reader(target.path)
    return reader.module if reader else UNKNOWN


def package_members(project: ProjectView, path: str) -> Members:
    """The modules in the folder of this `__init__.py`, or in this folder."""
    names = _module_names(project, folder_of(path))
    return Members(
        path,
        path,
        names,
        lambda name: submodule(project, path, name) or UNKNOWN,
        built_in=lambda name: name.startswith("__") or _may_be_built(project, path, name),
        complaint=f"is not a module in {path}",
    )


def is_package(path: str) -> bool:
    return path.endswith("/") or path.rpartition("/")[2].startswith("__init__.")


def submodule(project: ProjectView, package: str, name: str) -> Value | None:
    if not is_package(package):
        return None
    folder = folder_of(package)
    if found := PythonResolver(project.workspace).submodule(Target(f"{folder}/"), name):
        return module_at(project, found)
    if name not in _module_names(project, folder):
        return None
    inner = joined(folder, name)
    return module_at(project, Target(f"{inner}/")) if inner in _folders(project) else UNKNOWN


def _missing(project: ProjectView, outer: Members, name: str) -> Value:
    if not is_package(outer.path):
        # `os.path` is such a module, and `six.moves`.
        return UNKNOWN
    if _DYNAMIC_PACKAGE.search(project.files.text(outer.path)):
        return UNKNOWN
    folder = folder_of(outer.path)
    return Missing(
        name,
        f"is not a module in {folder or '.'}/",
        lambda: _module_names(project, folder),
        is_module=True,
        doubt="a build may make it" if _may_be_built(project, outer.path, name) else "",
    )


def _may_be_built(project: ProjectView, package: str, name: str) -> bool:
    stem = joined(folder_of(package), name)
    is_native = name.startswith("_") and any(
        path.rpartition("/")[2] in _NATIVE_BUILDS or path.endswith((".c", ".cpp", ".pyx"))
        for path in project.files.paths
    )
    return (
        is_native
        or name.endswith(("_pb2", "_pb2_grpc", "_version"))
        or any(project.files.may_be_hidden(stem + ending) for ending in _BUILT_ENDINGS)
    )


def _module_names(project: ProjectView, folder: str) -> set[str]:
    def read() -> set[str]:
        names = (path.rpartition("/")[2] for path in project.files.folders.get(folder, ()))
        modules = {match[1] for name in names if (match := _SOURCE.fullmatch(name))}
        inner = (each for each in _folders(project) if each and folder_of(each) == folder)
        return modules - {"__init__"} | {each.rpartition("/")[2] for each in inner}

    return project.once(("modules", folder), read)


def _folders(project: ProjectView) -> set[str]:
    """Every folder with Python somewhere below it."""

    def read() -> set[str]:
        own = {folder_of(path) for path in project.files.paths if path.endswith((".py", ".pyi"))}
        return {above for folder in own for above in folders_above(folder)}

    return project.once("python folders", read)


def _top_folder(project: ProjectView, path: str, name: str) -> str | None:
    """A package with no `__init__.py` and no module of its own, that the importer lies in."""
    folders = (joined(root, name) for root in ("", "src"))
    return next((folder for folder in folders if path.startswith(f"{folder}/")), None)


def _is_library(project: ProjectView, name: str, found: Target | None) -> bool:
    """A lone `celery.py`, or a folder `docker/`, does not hide the library of its name."""
    if name in sys.stdlib_module_names:
        return True
    if found is None or found == EXTERNAL or "/__init__." in found.path:
        return False
    plain = re.escape(name.lower().replace("_", "-"))
    # Several distributions share a namespace, as `google-auth` and `google-cloud-storage` do.
    named = re.compile(rf"(?:py|python-)?{plain}{'(?:-.*)?' if found.is_folder else '(?:-?py)?'}")
    return any(map(named.fullmatch, project.dependencies))
