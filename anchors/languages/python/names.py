"""Finds the names used in Python's expressions, token by token.

The syntax tree gives the declarations. Visiting every expression node as well, by query or by walk,
costs nearly as much again as the parse, while Python's tokens are simple and say enough.
"""

import re
from collections.abc import Collection, Iterator
from keyword import kwlist

from anchors.languages.python.flat import STRING
from anchors.languages.shared.outline import Mention, Outline

_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_PUNCTUATION = rb"""[^A-Za-z0-9_"'\#@.\x80-\xff]*+"""
_TOKEN = re.compile(
    rb"""
    # Pass over punctuation, numbers, one-letter variables and the commonest keywords.
    PUNCTUATION
    (?: (?: \d\w*+ | [a-z](?![\w.("'\x80-\xff]) | (?:assert|return|if|is|in|not|and|or|else)[ ] )
        PUNCTUATION )*+
    (?: \#.*
      | (?:[rRbBuU]{1,2})? STRING
      | (?:def|class)[ ]++WORD
      | from[ ]++[\w.]++[ ]++import\b[ ]*+(?:\([^)]*+\)|.*) | import[ ].*
      | WORD[ ]*+=(?!=)
      | ( (?:for|as)[ ][\w ,()*]*?(?=[ ]in\b|[^\w ,()*]) | lambda[ ][\w ,*]*+
        | [rR]?[fF][rR]? STRING
        | (?:@|super\(\)\.|\.)? WORD (?:\.WORD)*+ \(?
        )
      | . | \Z
    )
    """.replace(b"PUNCTUATION", _PUNCTUATION)
    .replace(b"WORD", _WORD)
    .replace(b"STRING", STRING),
    re.VERBOSE,
)
_NAME = re.compile(_WORD)
_PLACEHOLDER = re.compile(rb"\{\{|\{([^{}]+)\}")
# As numbers, since looking for bytes in bytes is several times slower.
_SPACE, _QUOTE, _APOSTROPHE, _BRACKET, _AT = b" \"'(@"
_KEYWORD_CALLS = frozenset(f"{keyword}(".encode() for keyword in kwlist)


def find_names(
    outline: Outline, source: bytes, bound: Collection[bytes] | None
) -> tuple[list[Mention], list[Mention]]:
    """The first call and the first other use of each name in each symbol, in source order.

    Other uses count only for the bound names; None means that any name may be bound.
    Names bound inside expressions are added to the outline's locals.
    """
    calls, references = [], []
    for scope, start, end in outline.segments():
        for token, position in _first_tokens(source, start, end):
            if _SPACE in token:
                outline.add_untyped_locals(scope, _NAME.findall(token)[1:])
            elif token[-1] == _BRACKET:
                if token not in _KEYWORD_CALLS:
                    calls.append((scope, token[:-1].lstrip(b"@"), position))
            elif token[0] == _AT:
                calls.append((scope, token[1:], position))
            elif bound is None or token.partition(b".")[0] in bound:
                references.append((scope, token, position))
    return calls, references


def _first_tokens(source: bytes, start: int, end: int) -> Iterator[tuple[bytes, int]]:
    seen: set[bytes | None] = {None}
    for match in _TOKEN.finditer(source, start, end):
        token = match[1]
        if token in seen:
            continue
        seen.add(token)
        if _QUOTE not in token and _APOSTROPHE not in token:
            yield token, match.start(1)
            continue
        for placeholder in _PLACEHOLDER.finditer(source, *match.span(1)):
            if placeholder[1]:
                yield from _first_tokens(source, *placeholder.span(1))
