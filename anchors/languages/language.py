"""What a language's folder provides, as `LANGUAGE` in its `language.py`.

That file is imported by every command, so its methods import what they need only when called.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from anchors.languages.facts import FileFacts, Symbol

if TYPE_CHECKING:
    from tree_sitter import Tree

    from anchors.languages.shared.constructs import Constructs
    from anchors.languages.shared.reader import Reader
    from anchors.languages.shared.resolver import Resolver
    from anchors.languages.shared.workspace import Workspace

_NEVER = "(?!)"


class Language(ABC):
    # As people write them.
    titles: ClassVar[tuple[str, ...]]
    # The name of each grammar, with the endings of its files.
    dialects: ClassVar[Mapping[str, tuple[str, ...]]]
    # Tags of a Markdown fence, besides those names and endings, each with an ending.
    fence_tags: ClassVar[Mapping[str, str]] = {}
    # A folder with one of these is built by itself.
    project_files: ClassVar[frozenset[str]] = frozenset()
    # A file with one of these stems goes by the name of its folder.
    folder_stems: ClassVar[frozenset[str]] = frozenset()
    # Patterns for the start of a line that opens a test case, and of such a symbol's name.
    test_opening: ClassVar[str] = _NEVER
    test_name: ClassVar[str] = r"(?:\w+\.)?[Tt]est"

    @abstractmethod
    def parse(self, dialect: str, source: bytes) -> "Tree":
        """Of UTF-8. Raises AnchorsError for source that would crash or stall the parser."""

    @abstractmethod
    def facts(self, dialect: str, source: bytes) -> FileFacts:
        """What the index holds of a file. May raise as `parse` does."""

    @abstractmethod
    def resolver(self, workspace: "Workspace") -> "Resolver":
        """Finds what imports and names mean, for the graph."""

    @abstractmethod
    def reader(self) -> type["Reader"]:
        """Evaluates one file's names, for the checks."""

    @abstractmethod
    def constructs(self) -> "Constructs":
        """The grammar's literals and statements, for summaries of a change."""

    @cached_property
    def endings(self) -> tuple[str, ...]:
        return tuple(f".{ending}" for endings in self.dialects.values() for ending in endings)

    def package_in(self, source: bytes) -> str:
        """`FileFacts.package`, without a parse."""
        return ""

    def constructors(self, class_name: str) -> tuple[str, ...]:
        """The methods that a call of the class runs."""
        return ()

    def is_implicit(self, name: str) -> bool:
        """Whether the language calls this symbol, so that code hardly names it."""
        owner, _, own = name.rpartition(".")
        return own in self.constructors(owner)

    def names_its_owner(self, method: Symbol) -> bool:
        """Whether the signature says whose method it is."""
        return False

    def import_name(self, path: str) -> str:
        """A word that an import of the file has."""
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        return folder.rpartition("/")[2] if folder and stem in self.folder_stems else stem

    def path_for_roles(self, path: str) -> str:
        """Without folders that only spell a namespace, such as `com/example/`."""
        return path
