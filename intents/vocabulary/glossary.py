"""Translates the Chinese words that the vocabulary has no term for."""

from collections.abc import Mapping
from functools import cache

from intents.vocabulary.word_lists import DATA, read_lines


@cache
def glossary() -> Mapping[str, str]:
    """English terms by their Chinese spellings."""
    rows = (line.split() for _, line in read_lines(DATA / "glossary.txt"))
    return {spelling: term for term, *spellings in rows for spelling in spellings}
