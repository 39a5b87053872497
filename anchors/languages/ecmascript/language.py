"""TypeScript and JavaScript, which import one another."""

from typing import TYPE_CHECKING, ClassVar

from anchors.languages.ecmascript.dialects import DIALECTS
from anchors.languages.facts import FileFacts
from anchors.languages.language import Language

if TYPE_CHECKING:
    from tree_sitter import Tree

    from anchors.languages.shared.constructs import Constructs
    from anchors.languages.shared.reader import Reader
    from anchors.languages.shared.resolver import Resolver
    from anchors.languages.shared.workspace import Workspace


class Ecmascript(Language):
    titles = ("TypeScript", "JavaScript")
    dialects = DIALECTS
    fence_tags: ClassVar = {"node": "js"}
    project_files = frozenset({"package.json"})
    folder_stems = frozenset({"index"})
    test_opening = r"(?:it|test)(?:\.\w+)?\("

    def parse(self, dialect: str, source: bytes) -> "Tree":
        from anchors.languages.ecmascript.grammar import parse

        return parse(dialect, source)

    def facts(self, dialect: str, source: bytes) -> FileFacts:
        from anchors.languages.ecmascript.facts import read_facts

        return read_facts(dialect, source)

    def resolver(self, workspace: "Workspace") -> "Resolver":
        from anchors.languages.ecmascript.resolver import EcmascriptResolver

        return EcmascriptResolver(workspace)

    def reader(self) -> type["Reader"]:
        from anchors.languages.ecmascript.reading.reader import EcmascriptReader

        return EcmascriptReader

    def constructs(self) -> "Constructs":
        from anchors.languages.ecmascript.constructs import EcmascriptConstructs

        return EcmascriptConstructs()

    def constructors(self, class_name: str) -> tuple[str, ...]:
        return ("constructor",)

    def import_name(self, path: str) -> str:
        return super().import_name(path.replace(".d.", "."))


LANGUAGE = Ecmascript()
