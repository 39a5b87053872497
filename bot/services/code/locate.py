"""Finds the tags, symbols and files that a task or a question is about."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from anchors.locate.query import Query
from anchors.locate.ranking import Located, rank
from anchors.pack.binding import Binder
from anchors.pack.code import Code, Focus
from anchors.pack.decisions import by_importance
from bot.services.code.briefing import PATIENT_SECONDS, ReadBriefing
from bot.services.code.context import CodeScope, open_scope
from intents.errors import AnchorsError, StoreError
from intents.git import current_branch
from intents.history.extract.commits import commit_decisions
from intents.match.words import share_named
from intents.model import Intent
from intents.vocabulary.vocabulary import Vocabulary

MAX_QUERY_BYTES = 100_000
MAX_HITS = 1_000
MAX_INTENTS = 3
MAX_SYMBOLS = 3
# Only the best files are searched for the symbols that the query names.
SYMBOL_FILES = 3


@dataclass(frozen=True)
class NamedSymbol:
    file: str
    symbol: str
    kind: str


@dataclass(frozen=True)
class Location:
    # What the query itself asks for, then the intents in force that share a subject with it.
    tags: list[str]
    symbols: list[NamedSymbol]
    # The best few, and every hit that is indexed.
    files: list[Located]
    # Why intents were left out, if they were.
    problem: str | None


def locate(
    scope: CodeScope,
    text: str,
    hits: Sequence[str],
    limit: int,
    now: datetime,
    read_briefing: ReadBriefing,
) -> Location:
    if not text.lstrip("\ufeff").strip():
        raise AnchorsError("the query is empty")
    if len(text.encode(errors="replace")) > MAX_QUERY_BYTES:
        raise AnchorsError(f"a query has at most {MAX_QUERY_BYTES:,} bytes")
    if len(hits) > MAX_HITS:
        raise AnchorsError(f"give at most {MAX_HITS:,} hits")
    with open_scope(replace(scope, files=(".",))) as (code, _, failure):
        vocabulary = Vocabulary.load(code.terms)
        if failure:
            raise AnchorsError(failure)
        query = Query(code, text)
        intents, problem = _intents_about(query, scope, now, read_briefing)
        binder = Binder(code, vocabulary, Focus((), ()))
        bound = {path for intent in intents for path in binder.bind(intent).files}
        known = _indexed(code, scope.directory, hits)
        ranked = rank(code, query, known, bound)
        symbols = [
            NamedSymbol(entry.file, symbol.name, symbol.kind)
            for entry in ranked[:SYMBOL_FILES]
            for symbol in query.symbols_in(entry.file)
        ]
    asked = [decision for decision in commit_decisions(text, vocabulary) if decision.is_named]
    return Location(
        list(dict.fromkeys([*(d.tag for d in asked[:1]), *(intent.tag for intent in intents)])),
        symbols[:MAX_SYMBOLS],
        [entry for place, entry in enumerate(ranked) if place < limit or entry.file in known],
        problem,
    )


def _intents_about(
    query: Query, scope: CodeScope, now: datetime, read_briefing: ReadBriefing
) -> tuple[list[Intent], str | None]:
    branch = current_branch(scope.directory)
    try:
        told = read_briefing(branch, now, PATIENT_SECONDS)
    except StoreError as error:
        return [], f"intents are unavailable: {error}"

    about = (
        i for i in by_importance(told.intents) if share_named(i.decision, query.words) >= 1 / 2
    )
    problem = f"intents are unavailable: {told.store_failure}" if told.store_failure else None
    return list(about)[:MAX_INTENTS], problem


def _indexed(code: Code, directory: Path, hits: Sequence[str]) -> list[str]:
    """From the top of the repository. A search index may be older, so others are passed over."""
    root, files = code.index.root, code.index.files
    readings = ([os.path.relpath(start / hit, root) for start in (directory, root)] for hit in hits)
    found = (next((path for path in paths if path in files), None) for paths in readings)
    return list(dict.fromkeys(filter(None, found)))
