"""Java."""

from typing import TYPE_CHECKING, ClassVar

from anchors.languages.facts import FileFacts
from anchors.languages.java.names import package_clause, without_package_folders
from anchors.languages.language import Language

if TYPE_CHECKING:
    from tree_sitter import Tree

    from anchors.languages.shared.constructs import Constructs
    from anchors.languages.shared.reader import Reader
    from anchors.languages.shared.resolver import Resolver
    from anchors.languages.shared.workspace import Workspace


class Java(Language):
    titles = ("Java",)
    dialects: ClassVar = {"java": ("java",)}
    project_files = frozenset({"pom.xml", "build.gradle", "build.gradle.kts"})
    test_opening = r"@(?:Parameterized|Repeated)?Test\b"
    test_name = r"(?:[\w$]+\.)*test|[\w$]*(?:Tests?|IT)(?:\.|$)"

    def parse(self, dialect: str, source: bytes) -> "Tree":
        from anchors.languages.java.grammar import parse

        return parse(source)

    def facts(self, dialect: str, source: bytes) -> FileFacts:
        from anchors.languages.java.facts import read_facts

        return read_facts(source)

    def resolver(self, workspace: "Workspace") -> "Resolver":
        from anchors.languages.java.resolver import JavaResolver

        return JavaResolver(workspace)

    def reader(self) -> type["Reader"]:
        from anchors.languages.java.reading.reader import JavaReader

        return JavaReader

    def constructs(self) -> "Constructs":
        from anchors.languages.java.constructs import JavaConstructs

        return JavaConstructs()

    def package_in(self, source: bytes) -> str:
        return package_clause(source)

    def constructors(self, class_name: str) -> tuple[str, ...]:
        return (class_name.rpartition(".")[2],)

    def path_for_roles(self, path: str) -> str:
        return without_package_folders(path)


LANGUAGE = Java()
