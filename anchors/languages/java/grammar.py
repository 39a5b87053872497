"""Java's grammar."""

from pathlib import Path

import tree_sitter_java
from tree_sitter import Language, Node, Parser, Tree

from anchors.languages.syntax import captures

GRAMMAR = Language(tree_sitter_java.language())
_QUERIES = (Path(__file__).with_name("queries") / "java.scm",)


def parse(source: bytes) -> Tree:
    return Parser(GRAMMAR).parse(source)


def uses_and_bindings(root: Node) -> dict[str, list[Node]]:
    return captures(GRAMMAR, _QUERIES, root)
