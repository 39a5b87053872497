"""Stretches a span over the rest of its phrase. Cut short, "the kafka TODO" would be kafka."""

import re
from dataclasses import replace

from intents.reading.phrases import function_words, listed
from intents.reading.prose import THING
from intents.reading.statement import Role, Span, Statement
from intents.vocabulary.lexicon import Kind, everyday_words
from intents.vocabulary.tokens import tokenize
from intents.vocabulary.vocabulary import Vocabulary

MAX_REACH = 30

_NEXT_WORD = re.compile(rf" +(?:{THING}|[a-zA-Z_]\w*(?![\w']))|的[一-鿿]{{2}}", re.ASCII)
_WORD_BEFORE = re.compile(r"\b([a-zA-Z][\w-]*) $", re.ASCII)
_OWNER_BEFORE = re.compile(r"(?:(?![把将的])[一-鿿\w]){2,8} ?的 ?$")
_FULL_STOP = re.compile(r"[.!]\s|。")
_NEXT_IN_LIST = re.compile(r"(?:,? and |, ?| ?[&、和/] ?)(\w{2,12})")


def with_whole_phrases(statement: Statement, prose: str, vocabulary: Vocabulary) -> Statement:
    if statement.is_command:
        return statement
    spans = []
    for span in _without_strays(statement, prose):
        taken = [statement.cue, *((other.start, other.end) for other in statement.spans)]
        first = max([0, span.start - MAX_REACH, *(end for _, end in taken if end <= span.start)])
        last = min([span.end + MAX_REACH, *(start for start, _ in taken if start >= span.end)])
        before, after = prose[first : span.start], prose[span.end : last]
        if span.role in (Role.THING, Role.LEFT):
            # Before its verb, a thing may be followed by anything that is said of it.
            tail = _tail(after) if span.start >= statement.cue[1] else 0
            span = Span(span.role, span.start - _lead(before, vocabulary), span.end + tail)
        elif span.role is Role.SCOPE and (further := _NEXT_IN_LIST.match(after)):
            kinds = [term.kind for term in vocabulary.match(tokenize(further[1]))]
            span = replace(span, end=span.end + further.end() * (kinds == [Kind.ENVIRONMENT]))
        spans.append(span)
    return replace(statement, spans=tuple(spans))


def _without_strays(statement: Statement, prose: str) -> list[Span]:
    """A statement that has its thing takes no other from the next sentence."""
    stop = _FULL_STOP.search(prose, statement.cue[1], statement.end)
    things = [span for span in statement.spans if span.role is Role.THING]
    if not stop or not any(span.end <= stop.start() for span in things):
        return list(statement.spans)
    return [span for span in statement.spans if span not in things or span.start < stop.end()]


def _lead(before: str, vocabulary: Vocabulary) -> int:
    word = _WORD_BEFORE.search(before)
    found = word if word and vocabulary.terms_in(word[1]) else _OWNER_BEFORE.search(before)
    return len(found[0]) if found else 0


def _tail(after: str) -> int:
    if not (found := _NEXT_WORD.match(after)):
        return 0
    word = found[0].strip()
    is_ordinary = word.lower() in everyday_words() and not word.isupper()
    is_aside = word.lower() in {*function_words(), *listed()["asides"]} or word.endswith("ly")
    return 0 if is_ordinary or is_aside else found.end()
