"""What a JavaScript or TypeScript import brings."""

import posixpath
import re
from collections.abc import Collection
from functools import partial

from anchors.languages.ecmascript.dialects import dialect_of
from anchors.languages.ecmascript.reading.shapes import json_value
from anchors.languages.shared.fragments import is_placed, located
from anchors.languages.shared.reader import ProjectView, Reader
from anchors.languages.shared.targets import EXTERNAL
from anchors.languages.shared.values import UNKNOWN, Missing, Outside, Value
from anchors.manifests import json_manifest, strings, table
from anchors.paths import folder_of, folders_above, joined

_ENDING = re.compile(r"\.[cm]?[jt]sx?$")
_RENAMING = re.compile(r"([\w$]+)(?: as |: *)([\w$]+)")
_IMPORTING = re.compile(r"\b(?:import|require)\b")
_WHOLE_IMPORT = re.compile(r"(?:import|const|let|var) ([\w$]+)(?:,| from| =)")
_CONFIGS = ("tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json")
_BUILT_ENDINGS = ("", ".ts", ".js", "/index.ts", "/index.js")
_USUALLY_BUILT = re.compile(
    r"(?:^|/)(?:dist|build|out|generated|__generated__|node_modules|\+types|\$types)(?:/|$)"
    r"|\.gen\b|\.generated\b|\.node$"
)


def module_for(reader: Reader, written: str) -> Value:
    def find(path: str) -> Value:
        return _imported_module(reader.project, path, written)

    if is_placed(reader) or not written.startswith((".", "@/", "~/", "#")):
        return find(reader.path)
    last = _ENDING.sub("", written).replace("/", ".").rpartition(".")[2]
    return located(reader, written, find, last, written.count("../"))


def aliases_in(row: str, names: Collection[str]) -> list[str]:
    """`a as b`, `{ a: b }`, and any name that a whole module is given."""
    aliases = [alias for name, alias in _RENAMING.findall(row) if name in names]
    return aliases + (_WHOLE_IMPORT.findall(row) if _IMPORTING.search(row) else [])


def _imported_module(project: ProjectView, path: str, written: str) -> Value:
    # A query or a loader changes what a file exports.
    if not written or "?" in written or "!" in written:
        return UNKNOWN
    found = project.module(path, written)
    if found is None or found == EXTERNAL:
        own = _own_part(project, path, written)
        if own is None:
            return Outside(written) if found else UNKNOWN
        return _missing(project, path, written, own)
    if found.path.endswith(".json"):
        content = project.files.read(found.path)
        name = found.path.rpartition("/")[2]
        return project.once(found, lambda: json_value(name, found.path, json_manifest(content)))
    stem = _ENDING.sub("", found.path)
    is_described = f"{stem}.d.ts" in project.files.paths and dialect_of(found.path) == "javascript"
    reader = project.reader(found.path)
    if is_described and dialect_of(path) != "javascript":
        reader = project.reader(f"{stem}.d.ts")
    return reader.module if reader and dialect_of(found.path) else UNKNOWN


def _own_part(project: ProjectView, path: str, written: str) -> str | None:
    """What follows the alias, if the import is meant for a file of the project."""
    if written.startswith(".") or project.was_own(path, written):
        return written
    configs = (joined(f, name) for f in folders_above(folder_of(path)) for name in _CONFIGS)
    aliases = ["@/", "~/"]
    for config in configs:
        paths = project.once(config, partial(_paths_in, project, config))
        aliases += [key[:-1] for key in paths if key.endswith("/*")]
    segments = written.split("/")
    is_library = not project.dependencies.isdisjoint([segments[0], "/".join(segments[:2])])
    alias = next((each for each in aliases if written.startswith(each)), None)
    return None if is_library or alias is None else written.removeprefix(alias)


def _paths_in(project: ProjectView, config: str) -> list[str]:
    """The aliases that lead to the project's own sources."""
    paths = table(json_manifest(project.files.read(config)), "compilerOptions", "paths")
    return [key for key in paths if not _USUALLY_BUILT.search("/".join(strings(paths, key)))]


def _missing(project: ProjectView, path: str, written: str, own: str) -> Value:
    files = project.files
    is_relative = written.startswith(".")
    target = joined(folder_of(path), written) if is_relative else own
    stem = _ENDING.sub("", target)
    # A bundler may add an ending of its own (`.vue`, `.ios.js`), or define the alias.
    alike = re.compile(
        rf"{'^' if is_relative else '(?:^|/)'}{re.escape(stem)}(?:/index)?\.(?!py$|go$|java$|md$)"
    )
    is_gone = project.was_own(path, written)
    if target.startswith("..") or (not is_gone and any(map(alike.search, files.paths))):
        return UNKNOWN
    homes = [target] if is_relative else [target, f"src/{target}"]
    is_built = _USUALLY_BUILT.search(target) or any(
        files.may_be_hidden(home + ending) for home in homes for ending in _BUILT_ENDINGS
    )
    # `require('..')` means the package's entry point, which is often built.
    is_built = is_built or joined(target, "package.json") in files.paths

    def known() -> set[str]:
        sources = (each for each in files.paths if dialect_of(each))
        stems = (_ENDING.sub("", each).removesuffix("/index") for each in sources)
        return {_specifier(each, path, written, own) for each in stems}

    doubt = "a build may make it" if is_built else ""
    return Missing(
        written, "is not a module of this repository", known, is_module=True, doubt=doubt
    )


def _specifier(stem: str, importer: str, like: str, own: str) -> str:
    """How the importer would write the module, in the style of its own attempt."""
    ending = _ENDING.search(like)
    if like.startswith("."):
        stem = posixpath.relpath(f"/{stem}", f"/{folder_of(importer)}")
        stem = stem if stem.startswith(".") else f"./{stem}"
    else:
        stem = like.removesuffix(own) + _after_alias(stem, like.removesuffix(own))
    return stem + (ending[0] if ending else "")


def _after_alias(stem: str, alias: str) -> str:
    """An alias is mostly named after its folder, or else stands for `src`."""
    folder = alias.lstrip("@~#$")
    return (
        stem.partition(folder)[2]
        if len(folder) > 1 and folder in stem
        else stem.removeprefix("src/")
    )
