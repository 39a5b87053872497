"""Go's grammar."""

import tree_sitter_go
from tree_sitter import Language, Parser, Tree

GRAMMAR = Language(tree_sitter_go.language())


def parse(source: bytes) -> Tree:
    return Parser(GRAMMAR).parse(source)
