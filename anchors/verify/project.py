"""One snapshot as code: its files' readers, and the modules that their imports mean."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from tree_sitter import Node

from anchors.config.dependencies import pypi_name
from anchors.config.formats import is_manifest, read_config
from anchors.index.contents import facts_in
from anchors.index.skips import is_vendored
from anchors.index.snapshot import Snapshot
from anchors.languages.facts import FileFacts
from anchors.languages.parse import parse_tree
from anchors.languages.registry import BY_DIALECT, dialect_of, is_code, language_for
from anchors.languages.shared.memo import Memo
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.targets import Target
from anchors.languages.shared.workspace import Workspace
from anchors.paths import folder_of
from intents.errors import AnchorsError

# A tree takes some thirty times the room of its source.
_MAX_HELD_TREES, _MAX_HELD_BYTES = 96, 64_000


class Project(Memo):
    def __init__(
        self,
        files: Snapshot,
        definers: Callable[[str], list[str]] | None = None,
        previous: "Project | None" = None,
    ) -> None:
        super().__init__()
        self.files = files
        # The files that may define a name.
        self.definers = definers or files.with_word
        self.workspace: Workspace = _Unindexed(files)
        # How many evaluations are under way.
        self.depth = 0
        self.files_read = 0
        # The same code before a change.
        self.previous = previous

    def reader(self, path: str) -> Reader | None:
        """None for anything but readable code."""
        return self.once(("reader", path), lambda: self.passing_reader(path))

    def fragment(self, path: str, source: bytes) -> Reader | None:
        """Code that stands where the path says, but is not the file there."""
        return self._parsed(path, source, is_fragment=True)

    @cached_property
    def dependencies(self) -> frozenset[str]:
        manifests = list(filter(is_manifest, self.files.paths))
        self.files.preload(manifests)
        return frozenset(
            pypi_name(entry.package)
            for path in manifests
            for entry in read_config(path, self.files.read(path) or b"").entries
            if entry.package
        )

    def module(self, path: str, written: str) -> Target | None:
        language = language_for(path)
        return language.resolver(self.workspace).module(path, written) if language else None

    def same_language(self, path: str, other: str) -> bool:
        return language_for(path) is language_for(other)

    def was_own(self, path: str, module: str) -> bool:
        """Whether an import that looks like a library's meant a file of ours until this change."""
        found = self.previous and self.previous.module(path, module)
        is_library = pypi_name(module) in self.dependencies if found and found.path else True
        return not is_library

    def earlier_text(self, path: str) -> str:
        return (self.previous or self).files.text(path)

    def passing_reader(self, path: str) -> Reader | None:
        """One that the project does not hold on to."""
        self.files_read += 1
        source = self.files.read(path) if is_code(path) else None
        return None if source is None else self._parsed(path, source, is_fragment=False)

    def _parsed(self, path: str, source: bytes, is_fragment: bool) -> Reader | None:
        dialect = dialect_of(path)
        # A model's reply is not held once it has been checked.
        is_passing = is_fragment or path in self.files.overlay or len(source) > _MAX_HELD_BYTES
        parse = _tree.__wrapped__ if is_passing else _tree
        try:
            root = parse(dialect, source)
        except AnchorsError:
            return None
        return BY_DIALECT[dialect].reader()(self, path, root, is_fragment)


@lru_cache(maxsize=_MAX_HELD_TREES)
def _tree(dialect: str, source: bytes) -> Node:
    return parse_tree(dialect, source).root_node


class _Unindexed(Workspace):
    """Lets the resolvers search a snapshot. It has no index, so facts cost a parse."""

    def __init__(self, files: Snapshot) -> None:
        super().__init__(files.paths, files.read, self._parsed)
        self._snapshot = files

    def files_named(self, name: str) -> list[str]:
        return [path for path in super().files_named(name) if not is_vendored(path)]

    def package(self, path: str) -> str:
        self._snapshot.preload(self.files_in(folder_of(path)))
        language = language_for(path)
        return language.package_in(self._snapshot.read(path) or b"") if language else ""

    def _parsed(self, path: str) -> FileFacts:
        content = self._snapshot.read(path)
        return facts_in(path, content) if content else FileFacts()
