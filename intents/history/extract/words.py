"""Cuts a line of English, Chinese or both into words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from intents.history.extract.tables import chinese_verbs, chinese_words, grammar
from intents.model import Action
from intents.vocabulary.glossary import glossary
from intents.vocabulary.tokens import has_chinese, tokenize
from intents.vocabulary.vocabulary import Vocabulary

MAX_LINE = 400
MAX_CHINESE_WORD = 6
SENTENCE_ENDS = frozenset({".", ";", "!", "?", "。"})

_NOT_WORDS = re.compile(
    r"""
    \b[a-z][a-z0-9+]*://[!-~]+ | \bwww\.[!-~]+      # an address
    | [\w.+-]+@[a-z][\w-]*\.[\w.]+                  # an email address
    | (?<![\w/])@[\w-]+(?![\w/-])                   # a person
    | (?: (?<!^) \b (?i:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see) \b :?\ ? )?
      (?: \b[\w.-]+/[\w.-]+ )? [#!]\d+              # an issue
    | \b[A-Z][A-Z0-9]{1,9}-\d{2,}\b(?<!SHA-256)     # a ticket
    | \((?!from\ )[^()]*\)                              # an aside, or a call's arguments
    """,
    re.VERBOSE | re.ASCII,
)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_ASSIGNMENT = re.compile(r"""(?<![=<>!])=(?![=>])\s*("[^"]*"|'[^']*'|[!-+\--~]*)""")
_PLAIN_VALUE = re.compile(r"true|false|on|off|(?:en|dis)abled?|\d[\d.]*[a-z]{0,3}", re.IGNORECASE)


@dataclass(frozen=True, slots=True, repr=False)
class Word:
    # In lower case.
    text: str
    cased: str
    # For a Chinese word: its English term.
    term: str | None = None
    # Chinese is often punctuated with a space alone.
    after_gap: bool = False


def read_words(line: str, vocabulary: Vocabulary) -> list[Word]:
    """The words and marks of a line, without addresses, references and assigned values."""
    line = _NOT_WORDS.sub(" ", _LINK.sub(r"\1", line[:MAX_LINE]))
    line = _ASSIGNMENT.sub(_without_value, line).replace("::", "_")
    words: list[Word] = []
    for token in tokenize(line):
        if has_chinese(token.text):
            first, *others = _cut(token.text, vocabulary)
            before = line[max(0, token.start - 2) : token.start]
            words += [
                replace(first, after_gap=before.endswith(" ") and has_chinese(before)),
                *others,
            ]
        elif not _is_decoration(token.text, line[token.end : token.end + 1]):
            words.append(Word(token.text, token.cased))
    return words


def texts_of(words: Sequence[Word]) -> list[str]:
    return [word.text for word in words]


def split_at(words: Sequence[Word], marks: frozenset[str]) -> list[list[Word]]:
    """The stretches between the marks, without the empty ones."""
    stretches: list[list[Word]] = [[]]
    for word in words:
        if word.text in marks:
            stretches.append([])
        else:
            stretches[-1].append(word)
    return [stretch for stretch in stretches if stretch]


def partition(words: Sequence[Word], group: str) -> tuple[list[Word], list[Word]]:
    """What comes before and after the first word of a grammar group."""
    marks = grammar()[group]
    at = next((index for index, word in enumerate(words) if word.text in marks), len(words))
    return list(words[:at]), list(words[at + 1 :])


def _without_value(assignment: re.Match[str]) -> str:
    # Numbers and flags show a direction, and never become part of a subject.
    return f" to {assignment[1]} " if _PLAIN_VALUE.fullmatch(assignment[1]) else " "


def _is_decoration(text: str, following: str) -> bool:
    """Quotes, and the dot of `.env`."""
    return text in "`'\"*" or (text == "." and following.isascii() and following.isalnum())


def _cut(run: str, vocabulary: Vocabulary) -> Iterator[Word]:
    """Into the fewest words, so that 增加载入 is not read as 增, 加载, 入."""
    # From each place to the end: the cost of the best cut, and the length of its first word.
    best = [(0.0, 0)] * (len(run) + 1)
    for start in reversed(range(len(run))):
        lengths = {
            length
            for length in range(1, min(MAX_CHINESE_WORD, len(run) - start) + 1)
            if run[start : start + length] in chinese_words()
        } | {vocabulary.term_at(run, start)[1]}
        options = [(best[start + n][0] + 1, -n) for n in lengths if n]
        cost, negative_length = min([*options, (best[start + 1][0] + 1.5, -1)])
        best[start] = (cost, -negative_length)
    start = 0
    while start < len(run):
        text = run[start : start + best[start][1]]
        term, length = vocabulary.term_at(text, 0)
        yield Word(text, text, term if length == len(text) else _translation(text))
        start += len(text)


def _translation(text: str) -> str | None:
    # 支持关闭缓存 must not read as support for the cache.
    verb = chinese_verbs().get(text)
    disables = verb is not None and verb.action is Action.DISABLE and not verb.loose
    return str(Action.DISABLE) if disables else glossary().get(text)
