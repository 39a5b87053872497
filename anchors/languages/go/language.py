"""Go."""

from typing import TYPE_CHECKING, ClassVar

from anchors.languages.facts import FileFacts, Symbol
from anchors.languages.go.names import package_clause
from anchors.languages.language import Language

if TYPE_CHECKING:
    from tree_sitter import Tree

    from anchors.languages.shared.constructs import Constructs
    from anchors.languages.shared.reader import Reader
    from anchors.languages.shared.resolver import Resolver
    from anchors.languages.shared.workspace import Workspace


class Go(Language):
    titles = ("Go",)
    dialects: ClassVar = {"go": ("go",)}
    fence_tags: ClassVar = {"golang": "go"}
    project_files = frozenset({"go.mod"})
    test_opening = "func Test"
    test_name = r"(?:\w+\.)?(?:[Tt]est|Benchmark|Example|Fuzz)"

    def parse(self, dialect: str, source: bytes) -> "Tree":
        from anchors.languages.go.grammar import parse

        return parse(source)

    def facts(self, dialect: str, source: bytes) -> FileFacts:
        from anchors.languages.go.facts import read_facts

        return read_facts(source)

    def resolver(self, workspace: "Workspace") -> "Resolver":
        from anchors.languages.go.resolver import GoResolver

        return GoResolver(workspace)

    def reader(self) -> type["Reader"]:
        from anchors.languages.go.reading.reader import GoReader

        return GoReader

    def constructs(self) -> "Constructs":
        from anchors.languages.go.constructs import GoConstructs

        return GoConstructs()

    def package_in(self, source: bytes) -> str:
        return package_clause(source)

    def names_its_owner(self, method: Symbol) -> bool:
        return method.declaration.startswith("func ")

    def import_name(self, path: str) -> str:
        return path.rpartition("/")[0].rpartition("/")[2]


LANGUAGE = Go()
