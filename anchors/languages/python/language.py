"""Python."""

from typing import TYPE_CHECKING, ClassVar

from anchors.languages.facts import FileFacts
from anchors.languages.language import Language

if TYPE_CHECKING:
    from tree_sitter import Tree

    from anchors.languages.shared.constructs import Constructs
    from anchors.languages.shared.reader import Reader
    from anchors.languages.shared.resolver import Resolver
    from anchors.languages.shared.workspace import Workspace


class Python(Language):
    titles = ("Python",)
    dialects: ClassVar = {"python": ("py", "pyi")}
    fence_tags: ClassVar = {"python3": "py"}
    project_files = frozenset({"pyproject.toml", "setup.py"})
    folder_stems = frozenset({"__init__"})
    test_opening = r"(?:async )?def test"

    def parse(self, dialect: str, source: bytes) -> "Tree":
        from anchors.languages.python.grammar import parse

        return parse(source)

    def facts(self, dialect: str, source: bytes) -> FileFacts:
        from anchors.languages.python.facts import read_facts

        return read_facts(source)

    def resolver(self, workspace: "Workspace") -> "Resolver":
        from anchors.languages.python.resolver import PythonResolver

        return PythonResolver(workspace)

    def reader(self) -> type["Reader"]:
        from anchors.languages.python.reading.reader import PythonReader

        return PythonReader

    def constructs(self) -> "Constructs":
        from anchors.languages.python.constructs import PythonConstructs

        return PythonConstructs()

    def constructors(self, class_name: str) -> tuple[str, ...]:
        return ("__init__", "__new__")

    def is_implicit(self, name: str) -> bool:
        return name.rpartition(".")[2].startswith("__")


LANGUAGE = Python()
