"""What the parts of the reader ask of it."""

from abc import abstractmethod
from functools import cached_property

from tree_sitter import Node

from anchors.languages.java.declarations import members, qualified_name
from anchors.languages.java.names import NO_PACKAGE
from anchors.languages.java.resolver import JavaResolver
from anchors.languages.shared.reader import Reader
from anchors.languages.shared.values import Value


class Evaluator(Reader):
    @abstractmethod
    def type_named(self, node: Node | None) -> Value: ...

    @cached_property
    def resolver(self) -> JavaResolver:
        return JavaResolver(self.project.workspace)

    @cached_property
    def package(self) -> str:
        clauses = (node for node in members(self.root) if node.type == "package_declaration")
        return next(map(qualified_name, clauses), NO_PACKAGE)

    @cached_property
    def uses_lombok(self) -> bool:
        return "lombok" in self.source

    @cached_property
    def renames_accessors(self) -> bool:
        """Whether a lombok.config gives getters and setters other names than the usual ones."""
        configs = map(self.project.files.text, self.project.workspace.files_named("lombok.config"))
        return any("accessors.prefix" in each or "beanspec" in each for each in configs)
