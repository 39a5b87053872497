"""Reads a SQLite store with the standard library. Loading SQLAlchemy costs more than a pack."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from intents.store.briefing import Briefing
from intents.store.briefing_query import read_briefing
from intents.store.outlived import holds_outlived
from intents.store.registered import Registered
from intents.store.revisions import known_revisions


class QuickRead(NamedTuple):
    briefing: Briefing
    holds_outlived: bool


def read_quickly(
    file: Path,
    choose_repository: Callable[[Registered], str],
    branch: str | None,
    now: datetime,
    retention: timedelta,
) -> QuickRead | None:
    """None for a file that `Store` must upgrade, or explain what is wrong with."""

    def fetch(statement: str, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        return list(map(dict, connection.execute(statement, values)))

    try:
        with _opened(file) as connection:
            revisions = fetch("SELECT version_num FROM alembic_version", {})
            if revisions != [{"version_num": known_revisions()[-1]}]:
                return None
            briefing = read_briefing(fetch, choose_repository(Registered.read(fetch)), branch, now)
            return QuickRead(briefing, holds_outlived(fetch, now, retention))
    except sqlite3.Error:
        return None


def has_issued(file: Path, token: str) -> bool:
    from intents.store.access import token_hash

    if not file.exists():
        return False
    try:
        with _opened(file) as connection:
            query = "SELECT 1 FROM api_tokens WHERE sha256 = ?"
            return connection.execute(query, [token_hash(token)]).fetchone() is not None
    except sqlite3.Error:
        return False


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    # Not `ro`, in which the last reader leaves the log's files behind.
    with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        connection.executescript("PRAGMA query_only=ON; PRAGMA temp_store=MEMORY")
        yield connection
