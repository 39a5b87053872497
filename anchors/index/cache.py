"""The disposable SQLite cache. Every row is a pure function of its key, and may go missing.

So processes share it without agreeing on anything, and a damaged file is simply replaced.
"""

import hashlib
import importlib.util
import marshal
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_SOURCES = (".py", ".scm", ".toml", ".txt")
_CHECKSUM_BYTES = 4
_BUSY_SECONDS = 10.0
_MAX_SETUP_ATTEMPTS = 20
_SETUP_PAUSE_SECONDS = 0.02
# Another installed version may still be using its own file.
_OUTDATED_AFTER_SECONDS = 24 * 3600
# Rows of other branches and earlier edits stay until there are this many more than needed.
_MAX_SPARE_ROWS = 5000
_SPARE_SHARE = 2

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, size INT, skip TEXT, words TEXT, data BLOB);
-- Every command reads these columns of every row, and should not page through the rest.
CREATE INDEX IF NOT EXISTS known ON facts (key, size, skip);
CREATE TABLE IF NOT EXISTS links (key TEXT PRIMARY KEY, probes BLOB, data BLOB);
CREATE TABLE IF NOT EXISTS graphs (key TEXT PRIMARY KEY, data BLOB);
"""


def packed(value: Any) -> bytes:
    """Plain tuples, lists and dicts, as in a .pyc file: JSON cost a tenth of a cold index."""
    data = marshal.dumps(value)
    return _checksum(data) + data


def unpacked(data: object) -> Any:
    """None if it is damaged."""
    if not isinstance(data, bytes) or data[:_CHECKSUM_BYTES] != _checksum(data[_CHECKSUM_BYTES:]):
        return None
    return marshal.loads(data[_CHECKSUM_BYTES:]) if data[_CHECKSUM_BYTES:] else None


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


@cache
def _code_version() -> str:
    """Changes with the code and grammars that fill the cache, so no one has to bump a number."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(str(sys.version_info[:2]).encode())
    for name in ("manifests.py", "paths.py", "text.py"):
        digest.update((package / name).read_bytes())
    for top in ("languages", "config", "index", "graph"):
        for folder, inner, names in os.walk(package / top):
            # What only the checks use fills no row.
            inner[:] = sorted(set(inner) - {"reading", "__pycache__"})
            for name in sorted(name for name in names if name.endswith(_SOURCES)):
                digest.update(Path(folder, name).read_bytes())
    parser = importlib.util.find_spec("tree_sitter")
    if parser and parser.origin:
        installed = Path(parser.origin).parent.parent.glob("tree_sitter*.dist-info")
        digest.update(" ".join(sorted(path.name for path in installed)).encode())
    return digest.hexdigest()[:12]


class Cache:
    def __init__(self, folder: Path) -> None:
        self.path = folder / f"index-{_code_version()}.db"
        self._connection = self._connect()

    def close(self) -> None:
        self._connection.close()

    def select(self, query: str, *values: object) -> list[Any]:
        return self._run(lambda connection: connection.execute(query, values).fetchall())

    def load(self, table: str, key: str) -> Any:
        rows = self.select(f"SELECT data FROM {table} WHERE key = ?", key)
        return unpacked(rows[0][0]) if rows else None

    def save(self, table: str, rows: Collection[tuple[object, ...]]) -> None:
        if rows:
            marks = ", ".join("?" * len(next(iter(rows))))
            self._write(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", rows)

    def delete(self, table: str, keys: Iterable[str]) -> None:
        self._write(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in keys])

    def prune(self, table: str, needed: Collection[str]) -> None:
        """Once the table has grown well past what is needed, drop the older half of the rest."""
        if (
            self.select(f"SELECT count(*) FROM {table}")[0][0]
            > _SPARE_SHARE * len(needed) + _MAX_SPARE_ROWS
        ):
            oldest_first = self.select(f"SELECT key FROM {table} ORDER BY rowid")
            spare = [key for (key,) in oldest_first if key not in needed]
            self.delete(table, spare[: len(spare) // 2])

    def _write(self, statement: str, rows: Collection[tuple[object, ...]]) -> None:
        def write(connection: sqlite3.Connection) -> list[Any]:
            with connection:
                connection.executemany(statement, rows)
            return []

        self._run(write)

    def _run(self, work: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        for _ in range(2):
            try:
                return work(self._connection)
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.DatabaseError as error:
                self._connection.close()
                if not _is_damage(error):
                    break
                self._remove()
                self._connection = self._connect()
        self._connection = _in_memory()
        return work(self._connection)

    def _connect(self) -> sqlite3.Connection:
        """A read-only or full disk costs speed, and nothing else."""
        for _ in range(_MAX_SETUP_ATTEMPTS):
            try:
                if not self.path.exists():
                    self.path.parent.mkdir(exist_ok=True)
                    self._remove_outdated()
                return _opened(str(self.path))
            except OSError:
                break
            except sqlite3.DatabaseError as error:
                if _is_damage(error):
                    self._remove()
                elif error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    # Switching to WAL does not wait for another process that is doing the same.
                    time.sleep(_SETUP_PAUSE_SECONDS)
                else:
                    break
        return _in_memory()

    def _remove(self) -> None:
        for ending in ("-wal", "-shm", ""):
            with suppress(OSError):
                Path(f"{self.path}{ending}").unlink()

    def _remove_outdated(self) -> None:
        for other in self.path.parent.glob("index-*.db*"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _OUTDATED_AFTER_SECONDS:
                    other.unlink()


def _opened(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(name, timeout=_BUSY_SECONDS, check_same_thread=False)
    try:
        connection.executescript(_SCHEMA)
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def _in_memory() -> sqlite3.Connection:
    return _opened(":memory:")


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    # Text that is not UTF-8 is reported without a code.
    name: str = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
