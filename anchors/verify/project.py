"""One snapshot as code: its files' readers, and the modules that their imports mean."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cached_property, lru_cache

from tree_sitter import Node

from anchors.graph.resolver import Resolver
from anchors.graph.workspace import Surface, Workspace, surface_of
from anchors.index.snapshot import Snapshot
from anchors.languages.ecmascript.reading.reader import EcmascriptReader
from anchors.languages.facts import FileFacts
from anchors.languages.go.reading.packages import package_clause
from anchors.languages.go.reading.reader import GoReader
from anchors.languages.parse import CODE_LANGUAGES, language_of, parse_tree
from anchors.languages.python.reading.reader import PythonReader
from anchors.languages.shared.memo import Memo
from anchors.languages.shared.reader import Reader
from anchors.verify.dependencies import MANIFEST, dependencies_of, normalised
from intents.errors import AnchorsError

_READERS: dict[str, type[Reader]] = {"python": PythonReader, "go": GoReader}
# A tree takes some thirty times the room of its source.
_HELD_TREES, _MAX_HELD_BYTES = 96, 64_000


class Project(Memo):
    def __init__(self, files: Snapshot, definers: Callable[[str], list[str]] | None = None) -> None:
        super().__init__()
        self.files = files
        # The files that may define a name.
        self.definers = definers or files.with_word
        self.resolver = Resolver(_Listing(files))
        # How many evaluations are under way.
        self.depth = 0
        self.files_read = 0
        # The same code before a change.
        self.previous: Project | None = None

    def reader(self, path: str) -> Reader | None:
        """None for anything but readable code."""
        return self.once(("reader", path), lambda: self.passing_reader(path))

    def fragment(self, path: str, source: bytes) -> Reader | None:
        """Code that stands where the path says, but is not the file there."""
        return self._parsed(path, source, is_fragment=True)

    @cached_property
    def dependencies(self) -> frozenset[str]:
        manifests = [path for path in self.files.paths if MANIFEST.search(path)]
        self.files.preload(manifests)
        return frozenset(
            normalised(name)
            for path in manifests
            for name in dependencies_of(path, self.files.read(path))
        )

    def was_own(self, path: str, module: str) -> bool:
        """Whether an import that looks like a library's meant a file of ours until this change."""
        found = self.previous and self.previous.resolver.module(path, module)
        is_library = normalised(module) in self.dependencies if found and found.path else True
        return not is_library

    def passing_reader(self, path: str) -> Reader | None:
        """One that the project does not hold on to."""
        self.files_read += 1
        source = self.files.read(path) if language_of(path) in CODE_LANGUAGES else None
        return None if source is None else self._parsed(path, source, is_fragment=False)

    def _parsed(self, path: str, source: bytes, is_fragment: bool) -> Reader | None:
        language = language_of(path) or ""
        # A model's reply is not held once it has been checked.
        is_passing = is_fragment or path in self.files.overlay or len(source) > _MAX_HELD_BYTES
        parse = _tree.__wrapped__ if is_passing else _tree
        try:
            root = parse(language, source.removeprefix(BOM_UTF8))
        except AnchorsError:
            return None
        return _READERS.get(language, EcmascriptReader)(self, path, root, is_fragment)


@lru_cache(maxsize=_HELD_TREES)
def _tree(language: str, source: bytes) -> Node:
    return parse_tree(language, source).root_node


class _Listing(Workspace):
    """Lets the graph's module finders search a snapshot, which has no index."""

    def __init__(self, files: Snapshot) -> None:
        self.probes, self.answers = set(), {}
        self._snapshot = files

    def exists(self, path: str) -> bool:
        return path in self._snapshot.paths

    def read(self, path: str) -> bytes | None:
        return self._snapshot.read(path)

    def files_named(self, name: str) -> list[str]:
        ending = f"/{name}"
        named = (path for path in self._snapshot.paths if path.endswith(ending) or path == name)
        return [path for path in named if "node_modules/" not in path and "vendor/" not in path]

    def files_in(self, folder: str) -> list[str]:
        return self._snapshot.folders.get(folder, [])

    def surface(self, path: str, *names: str) -> Surface:
        self._snapshot.preload(self.files_in(path.rpartition("/")[0]))
        return surface_of(FileFacts(package=package_clause(self._snapshot.read(path))))
