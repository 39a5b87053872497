"""Finds the file behind a JavaScript or TypeScript import: relative, aliased or in a workspace."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from anchors.languages.shared.targets import EXTERNAL, Target
from anchors.languages.shared.workspace import Workspace, remembered
from anchors.manifests import dig, items, json_manifest, strings, table
from anchors.paths import folder_of, folders_above, joined

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json")
# TypeScript sources import each other under the names of their compiled files.
_SOURCE_ENDINGS = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
_ENTRY_FIELDS = ("source", "module", "main", "types")
_BUILD_OUTPUT = re.compile(
    r"(?:\./)?(?:dist|lib|build|out)/(?:(?:esm?|cjs|types|src)/)?(.*?)(?:\.d)?(?:\.[cm]?[jt]sx?)?"
)
# No published package has such a name.
_ALIAS_PREFIXES = ("@/", "~/", "#", "/")


class _Aliases(NamedTuple):
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    # Where `paths` was written.
    folder: str = ""
    # What `${configDir}` stands for.
    project: str = ""


class EcmascriptModules:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @remembered
    def find(self, folder: str, module: str) -> Target | None:
        module = module.partition("?")[0]
        if module.partition("/")[0] in (".", ".."):
            names_folder = module.rpartition("/")[2] in ("", ".", "..")
            path = joined(folder, module)
            return self._index_of(path) if names_folder else self._file(path)
        aliased = [path for aliases in self._aliases(folder) for path in _aliased(aliases, module)]
        if found := self._first(aliased):
            return found
        if module.startswith("#"):
            home = self._nearest(folder, "package.json") or ""
            imports = table(self._manifest(joined(home, "package.json")), "imports")
            return self._entry(home, _mapped(imports, module))
        name, subpath = _split_package(module)
        if homes := self._packages().get(name):
            return self._in_package(homes, folder, subpath)
        return None if module.startswith(_ALIAS_PREFIXES) else EXTERNAL

    def _first(self, paths: Iterable[str]) -> Target | None:
        return next(filter(None, map(self._file, paths)), None)

    def _existing(self, paths: Iterable[str]) -> Target | None:
        return next(map(Target, filter(self.workspace.exists, paths)), None)

    @remembered
    def _file(self, path: str) -> Target | None:
        stem, ending = posixpath.splitext(path)
        named = [stem + source for source in _SOURCE_ENDINGS.get(ending, (ending,)) if ending]
        return self._existing([*named, *(path + end for end in _ENDINGS)]) or self._index_of(path)

    def _index_of(self, folder: str) -> Target | None:
        main = [
            joined(folder, m)
            for m in strings(self._manifest(joined(folder, "package.json")), "main")
        ]
        stems = [*main, joined(folder, "index")]
        return self._existing([*main, *(stem + ending for stem in stems for ending in _ENDINGS)])

    @remembered
    def _manifest(self, path: str) -> Any:
        return json_manifest(self.workspace.read(path))

    def _nearest(self, folder: str, *names: str) -> str | None:
        for above in folders_above(folder):
            if self._existing(joined(above, name) for name in names):
                return above
        return None

    @remembered
    def _aliases(self, folder: str) -> list[_Aliases]:
        home = self._nearest(folder, *_CONFIG_NAMES) or ""
        config = self._existing(joined(home, name) for name in _CONFIG_NAMES)
        if config is None:
            return []
        # Vite's template keeps its aliases in a referenced tsconfig.app.json.
        references = items(self._manifest(config.path), "references")
        referenced = [joined(home, path) for item in references for path in strings(item, "path")]
        beside = [path for path in referenced if folder_of(path) == home and path.endswith(".json")]
        return [self._inherited(path, home, set()) for path in (config.path, *beside)]

    def _inherited(self, path: str, project: str, seen: set[str]) -> _Aliases:
        seen.add(path)
        config, folder, aliases = self._manifest(path), folder_of(path), _Aliases()
        parents = (self._extended(folder, name) for name in strings(config, "extends"))
        layers = [
            self._inherited(p.path, project, seen) for p in parents if p and p.path not in seen
        ]
        options = table(config, "compilerOptions")
        base_url = next(
            (tsconfig_path(folder, project, url) for url in strings(options, "baseUrl")), None
        )
        paths = table(options, "paths") if "paths" in options else None
        for layer in [*layers, _Aliases(base_url, paths, folder)]:
            if layer.base_url is not None:
                aliases = aliases._replace(base_url=layer.base_url)
            if layer.paths is not None:
                aliases = aliases._replace(paths=layer.paths, folder=layer.folder)
        return aliases._replace(project=project)

    def _extended(self, folder: str, name: str) -> Target | None:
        package, subpath = _split_package(name)
        if name.startswith("."):
            stems = [joined(folder, name)]
        else:
            stems = [joined(home, subpath) for home in self._packages().get(package, [])]
        endings = ("", ".json", "/tsconfig.json")
        return self._existing(stem + ending for stem in stems for ending in endings)

    @remembered
    def _packages(self) -> dict[str, list[str]]:
        homes: dict[str, list[str]] = {}
        for path, content in self.workspace.read_named("package.json").items():
            for name in strings(json_manifest(content), "name"):
                homes.setdefault(name, []).append(folder_of(path))
        return homes

    def _in_package(self, homes: list[str], folder: str, subpath: str) -> Target | None:
        own = self._nearest(folder, "package.json")
        if own not in homes and len(homes) > 1:
            return None
        home = own if own is not None and own in homes else homes[0]
        manifest = self._manifest(joined(home, "package.json"))
        exports = dig(manifest, "exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        entries = _mapped(exports, "." + subpath)
        if subpath:
            entries += ["." + subpath, "src" + subpath]
        else:
            entries += [
                *(e for name in _ENTRY_FIELDS for e in strings(manifest, name)),
                "index",
                "src",
            ]
        return self._entry(home, entries)

    def _entry(self, home: str, entries: list[str]) -> Target | None:
        """An entry point names a built file, which git rarely has; its source stands in."""
        built = filter(None, map(_BUILD_OUTPUT.fullmatch, entries))
        sources = [f"src/{match[1]}" for match in built]
        return self._first(joined(home, entry) for entry in (*sources, *entries))


def _split_package(module: str) -> tuple[str, str]:
    name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    return name, module[len(name) :]


def tsconfig_path(folder: str, project: str, path: str) -> str:
    rest = path.removeprefix("${configDir}")
    return joined(folder, path) if rest == path else joined(project, rest.lstrip("/"))


def _aliased(aliases: _Aliases, module: str) -> Iterator[str]:
    base = aliases.folder if aliases.base_url is None else aliases.base_url
    yield from (
        tsconfig_path(base, aliases.project, p) for p in _mapped(aliases.paths or {}, module)
    )
    if aliases.base_url is not None:
        yield joined(aliases.base_url, module)


def _mapped(patterns: dict[str, Any], name: str) -> list[str]:
    """What the exact key, or else the pattern with the longest prefix, maps the name to."""
    if name in patterns:
        return list(_leaves(patterns[name]))
    for pattern in sorted(patterns, key=lambda key: -key.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and name.startswith(prefix) and name[len(prefix) :].endswith(suffix):
            middle = name[len(prefix) : len(name) - len(suffix)]
            return [target.replace("*", middle) for target in _leaves(patterns[pattern])]
    return []


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)
