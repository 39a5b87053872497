"""Splits English, Chinese and identifiers into tokens, without moving any offset."""

import re
from dataclasses import dataclass
from functools import cache

from intents.vocabulary.word_lists import DATA, read_lines

SIMPLIFIED_FORMS = DATA / "simplified.txt"

_FIRST_HAN, _LAST_HAN = "\u4e00", "\u9fff"
_HAN = re.compile(f"[{_FIRST_HAN}-{_LAST_HAN}]")
_TOKEN = re.compile(
    rf"""
    [^\W{_FIRST_HAN}-{_LAST_HAN}]+ (?: [-'./]  [^\W{_FIRST_HAN}-{_LAST_HAN}]+ )* (?: \+\+ | % )?
    | [{_FIRST_HAN}-{_LAST_HAN}]+
    | \+1\b | -> | => | \n | \S
    """,
    re.VERBOSE,
)
_PART = re.compile(
    rf"""
    [A-Z]{{2,12}}s(?![a-z])     # APIs
    | [A-Z]+(?![a-z])[0-9]*     # the HTTP of HTTPClient
    | [A-Z]?[a-z0-9]+
    | [{_FIRST_HAN}-{_LAST_HAN}]
    """,
    re.VERBOSE,
)
_FULL_WIDTH_OFFSET = 0xFEE0
_PLAIN_FORMS = {code + _FULL_WIDTH_OFFSET: code for code in range(0x21, 0x7F)} | str.maketrans(
    "’‘´“”「」『』\u3000\u00a0–【】", '\'\'\'""""""  —[]'
)


@dataclass(slots=True, repr=False)
class Token:
    """A word or identifier (`max_connections`, `don't`), a run of Chinese, or one mark."""

    # In lower case.
    text: str
    # With its capitals, which separate the words of an identifier.
    cased: str
    start: int
    end: int


def has_chinese(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def fold(text: str) -> str:
    """Simplified for Traditional and plain for full-width forms, character for character."""
    if text.isascii():
        return text
    return text.translate(_simplified_forms() if has_chinese(text) else _PLAIN_FORMS)


def tokenize(text: str) -> list[Token]:
    return [
        Token((cased := found[0]).lower(), cased, found.start(), found.end())
        for found in _TOKEN.finditer(fold(text))
    ]


def parts_of(folded: str) -> list[str]:
    """The lower-case words of an identifier or path. Each Chinese character is one part."""
    return [part.lower() for part in _PART.findall(folded)]


@cache
def _simplified_forms() -> dict[int, int]:
    # One table for all characters: conversion by phrase could move offsets, and is slower.
    pairs = (pair for _, line in read_lines(SIMPLIFIED_FORMS) for pair in line.split())
    return _PLAIN_FORMS | {ord(pair[0]): ord(pair[1]) for pair in pairs}
