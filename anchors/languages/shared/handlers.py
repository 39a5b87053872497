"""How a language's request handlers look, and how they report errors."""

from collections.abc import Mapping
from typing import NamedTuple

THROWS = "raising an error of their own"
_NEVER = "(?!)"


class HandlerSyntax(NamedTuple):
    """Node types, and patterns to search for."""

    functions: frozenset[str]
    # The statements that can report an error, and those of them that raise one.
    statements: frozenset[str]
    raises: frozenset[str] = frozenset()
    # In a handler's parameters.
    parameters: str = _NEVER
    # In what stands before them, from the start of a node around it of one of these types.
    route: str = _NEVER
    wrappers: frozenset[str] = frozenset()
    # The whole name of an error class that comes with the language.
    built_in_error: str = _NEVER
    # A name for a status from 400 up.
    error_status: str = _NEVER
    # A function within a statement, whose errors are its own.
    closure: str = _NEVER
    # Functions that report the error they are given, each with the style in words.
    reporters: Mapping[str, str] = {}
