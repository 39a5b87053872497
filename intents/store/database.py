"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, create_engine, event, func, make_url, select
from sqlalchemy import text as sql
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, SQLAlchemyError

from intents.errors import SettingsError, StoreError

LOCK_WAIT_SECONDS = 5
CONNECT_SECONDS = 5
_WRITE_LOCK = 0x616E6301


def parse_url(text: str) -> URL:
    expected = "store should be sqlite:///PATH or postgresql://USER@HOST/DATABASE"
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise SettingsError(expected) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SettingsError(expected)
    return url.set(drivername="sqlite")


class Database:
    def __init__(self, url: URL) -> None:
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        # A password may sit in the query as well as before the host.
        self.name = str(self.file or url.set(query={}).render_as_string(hide_password=True))
        timeouts = (
            {"timeout": LOCK_WAIT_SECONDS}
            if self.file
            else {"connect_timeout": CONNECT_SECONDS, "tcp_user_timeout": 2000 * CONNECT_SECONDS}
        )
        self.engine = create_engine(
            url, hide_parameters=True, pool_pre_ping=not self.file, connect_args=timeouts
        )
        self._open = threading.local()
        if self.file:
            event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if connection := getattr(self._open, "connection", None):
            yield connection
            return
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One writer at a time, across processes. Nested use joins the outer transaction."""
        if connection := getattr(self._open, "connection", None):
            yield connection
            return
        with self._explained(), self.engine.begin() as connection:
            if self.file:
                # A deferred transaction that starts to write fails at once, whatever the timeout.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
                connection.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    def fetch(self, statement: str, values: Mapping[str, Any]) -> Sequence[Mapping[Any, Any]]:
        with self.reading() as connection:
            return connection.execute(sql(statement), values).mappings().all()

    def put(self, table: Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        """Update the row with this key, or insert it. The write lock rules out a race."""
        matches = [table.c[name] == value for name, value in key.items()]
        with self.writing() as connection:
            if not connection.execute(
                table.update().where(*matches).values(values or key)
            ).rowcount:
                connection.execute(table.insert().values({**key, **values}))

    def use_write_ahead_log(self) -> None:
        self._pragma("journal_mode=WAL")

    def scrub(self) -> bool:
        """Empty SQLite's log, where erased rows linger. False if a reader was in the way."""
        return not self._pragma("wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _pragma(self, statement: str) -> object:
        if not self.file:
            return None
        with self._explained(), self.engine.connect() as connection:
            return connection.exec_driver_sql(f"PRAGMA {statement}").scalar()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            # PostgreSQL quotes the offending values in a constraint violation.
            quotable = isinstance(error, DBAPIError) and not isinstance(error, IntegrityError)
            cause = str(getattr(error, "orig", "")) if quotable else type(error).__name__
            raise StoreError(f"store {self.name}: {cause.partition(chr(10))[0]}") from None


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver's own transactions leave DDL out, so `writing` begins them instead.
    connection.isolation_level = None
    with closing(connection.cursor()) as cursor:
        cursor.execute("PRAGMA secure_delete=ON")
        cursor.execute("PRAGMA synchronous=FULL")
        cursor.execute("PRAGMA temp_store=MEMORY")
