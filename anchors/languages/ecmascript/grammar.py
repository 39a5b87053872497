"""The three grammars, each loaded on first use."""

from functools import cache

from tree_sitter import Language, Parser, Tree


@cache
def grammar_of(dialect: str) -> Language:
    if dialect == "javascript":
        import tree_sitter_javascript

        return Language(tree_sitter_javascript.language())
    from tree_sitter_typescript import language_tsx, language_typescript

    return Language(language_tsx() if dialect == "tsx" else language_typescript())


def parse(dialect: str, source: bytes) -> Tree:
    return Parser(grammar_of(dialect)).parse(source)
