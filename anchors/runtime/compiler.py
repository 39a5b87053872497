"""The options that the TypeScript compiler would use for a file. It is never run."""

import re
from typing import Any, NamedTuple

from anchors.index.skips import MAX_FILE_BYTES
from anchors.languages.ecmascript.modules import EcmascriptModules, tsconfig_path
from anchors.languages.shared.targets import Target
from anchors.manifests import dig, items, strings, table
from anchors.paths import folder_of, folders_above, joined
from anchors.roles.patterns import PathPatterns
from anchors.runtime.recordings import Tree
from anchors.runtime.sources import TreeWorkspace
from anchors.runtime.types import Fate
from intents.errors import AnchorsError

MAX_CONFIGS = 100
# Where the project names none.
ASSUMED_VERSION = (5, 9)
# From each version on. Before 6, `module` can raise it.
_DEFAULT_TARGETS = {(7, 1): "es2026", (6, 0): "es2025", (5, 0): "es5", (0, 0): "es3"}
_MODULE_TARGETS = {"node16": "es2022", "node18": "es2022", "node20": "es2023", "nodenext": "esnext"}
_EDITIONS = {"es6": "es2015", "es7": "es2016"}
_HOST_LIBRARIES = {
    "dom": 0,
    "webworker.importscripts": 0,
    "scripthost": 0,
    "dom.iterable": 2015,
    "dom.asynciterable": 2018,
}
_FILE_LISTS = ("files", "include", "exclude")


class Compiler(NamedTuple):
    config: str | None
    # Major and minor; None if the project names none.
    version: str | None
    target: str
    lib: tuple[str, ...]
    defines_class_fields: bool
    keeps_const_enums: bool
    # Configs that were extended but not found, so that the above may be wrong.
    missing: tuple[str, ...]

    def settle(self, fate: Fate) -> Fate:
        kept = {Fate.INLINED: self.keeps_const_enums, Fate.UNASSIGNED: self.defines_class_fields}
        return Fate.KEPT if kept.get(fate) else fate


class _Config(NamedTuple):
    options: dict[str, Any]
    # Patterns from the top of the repository.
    lists: dict[str, list[str]]
    missing: list[str]


class _WithPackages(TreeWorkspace):
    """A work tree's installed packages too, which hold shared configs and the compiler."""

    def exists(self, path: str) -> bool:
        return super().exists(path) or self._installed(path) is not None

    def read(self, path: str) -> bytes | None:
        return super().read(path) or self._installed(path)

    def _installed(self, path: str) -> bytes | None:
        if self.tree.commit or "node_modules/" not in path or path.startswith(("../", "/")):
            return None
        # Through links, since pnpm installs with them.
        file = self.tree.root / path
        try:
            fits = file.is_file() and file.stat().st_size <= MAX_FILE_BYTES
            return file.read_bytes() if fits else None
        except OSError:
            return None


class Compilers(EcmascriptModules):
    def __init__(self, tree: Tree) -> None:
        super().__init__(_WithPackages(tree))

    def of(self, path: str) -> Compiler:
        """Raises AnchorsError for a config that is not JSON."""
        name, config = self._config_for(path)
        options, version = config.options, self._version(folder_of(name or path))
        target = _edition(options.get("target")) or _default_target(options, version)
        year = _year(target)
        hosts = (library for library, since in _HOST_LIBRARIES.items() if year >= since)
        libraries = ["es5" if target == "es3" else target, *hosts]
        if isinstance(options.get("lib"), list):
            libraries = [_edition(library) for library in strings(options, "lib")]
        defines = options.get("useDefineForClassFields")
        keeping = ("preserveConstEnums", "isolatedModules", "verbatimModuleSyntax")
        return Compiler(
            name,
            version and "{}.{}".format(*version),
            target,
            () if options.get("noLib") else tuple(libraries),
            year >= 2022 if defines is None else bool(defines),
            any(options.get(option) for option in keeping),
            tuple(config.missing),
        )

    def _config_for(self, path: str) -> tuple[str | None, _Config]:
        """As an editor picks: the nearest config, or one that it refers to, that has the file."""
        above = (joined(folder, "tsconfig.json") for folder in folders_above(folder_of(path)))
        nearest = list(filter(self.workspace.exists, above))
        for start in nearest:
            candidates = [start]
            for name in candidates:
                config = self._resolved(name, folder_of(name), [])
                if _includes(config.lists, folder_of(name), path):
                    return name, config
                fresh = [other for other in self._references(name) if other not in candidates]
                candidates += fresh[: MAX_CONFIGS - len(candidates)]
        if not nearest:
            return None, _Config({}, {}, [])
        return nearest[0], self._resolved(nearest[0], folder_of(nearest[0]), [])

    def _references(self, name: str) -> list[str]:
        references = items(self._manifest(name), "references")
        paths = (joined(folder_of(name), p) for item in references for p in strings(item, "path"))
        named = (p if p.endswith(".json") else joined(p, "tsconfig.json") for p in paths)
        return list(filter(self.workspace.exists, named))

    def _resolved(self, name: str, project: str, chain: list[str]) -> _Config:
        document, folder = self._manifest(name), folder_of(name)
        self._refuse_if_broken(name, document)
        if len(chain) >= MAX_CONFIGS:
            raise AnchorsError(f"{chain[0]} extends itself, or more than {MAX_CONFIGS} configs")
        chain.append(name)
        config = _Config({}, {}, [])
        for extended in strings(document, "extends"):
            found = self._installed_config(folder, extended) or self._extended(folder, extended)
            parent = self._resolved(found.path, project, chain) if found else None
            config.options.update(parent.options if parent else {})
            config.lists.update(parent.lists if parent else {})
            config.missing.extend(parent.missing if parent else [extended])
        config.options.update(table(document, "compilerOptions"))
        for key in filter(table(document).__contains__, _FILE_LISTS):
            config.lists[key] = [tsconfig_path(folder, project, p) for p in strings(document, key)]
        return config

    def _refuse_if_broken(self, name: str, document: Any) -> None:
        # A broken manifest reads as empty, and defaults would then pass for the truth.
        content = self.workspace.read(name) or b""
        entries = re.sub(rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)", b"", content)
        if not table(document) and b":" in entries:
            raise AnchorsError(f"{name} is not valid JSON in UTF-8")

    def _installed_config(self, folder: str, name: str) -> Target | None:
        for above in [] if name.startswith((".", "/")) else folders_above(folder):
            home = joined(above, "node_modules", name)
            named = strings(self._manifest(joined(home, "package.json")), "tsconfig")
            inside = (joined(home, file) for file in (*named, "tsconfig.json"))
            if found := self._existing([home, f"{home}.json", *inside]):
                return found
        return None

    def _version(self, folder: str) -> tuple[int, int] | None:
        """The installed one, or else the lowest that package.json allows."""
        places: list[tuple[str, ...]] = [("node_modules/typescript/package.json", "version")]
        places += [
            ("package.json", key, "typescript") for key in ("devDependencies", "dependencies")
        ]
        for file, *keys in places:
            for above in folders_above(folder):
                written = dig(self._manifest(joined(above, file)), *keys)
                if found := re.search(r"(\d{1,3})(?:\.(\d{1,3}))?", str(written)):
                    return int(found[1]), int(found[2] or 0)
        return None


def _edition(name: object) -> str:
    return _EDITIONS.get(name.lower(), name.lower()) if isinstance(name, str) else ""


def _year(target: str) -> int:
    digits = re.fullmatch(r"es(\d{1,4})", target)
    return int(digits[1]) if digits else 9999


def _default_target(options: dict[str, Any], version: tuple[int, int] | None) -> str:
    version = version or ASSUMED_VERSION
    implied = _MODULE_TARGETS.get(_edition(options.get("module"))) if version < (6, 0) else None
    return implied or next(name for since, name in _DEFAULT_TARGETS.items() if version >= since)


def _includes(lists: dict[str, list[str]], project: str, path: str) -> bool:
    def fits(patterns: list[str]) -> bool:
        return "" in patterns or PathPatterns([f"/{pattern}" for pattern in patterns]).fit(path)

    included = lists.get("include", [] if "files" in lists else [project])
    return path in lists.get("files", []) or (fits(included) and not fits(lists.get("exclude", [])))
