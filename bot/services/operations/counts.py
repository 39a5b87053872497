"""Daily counts of verifications and gateway requests, for `anchors metrics`.

They lie in the data directory, since laptops and CI cannot write to the team's store.
"""

import fcntl
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.services.hooks.checkout import read_file, replace_file
from intents.errors import AnchorsError

COUNTS_FILE = "counts.json"
FORMAT_VERSION = 1
KEPT_DAYS = 90
GATEWAY_REQUESTS = "gateway.requests"
GATEWAY_STALE = "gateway.stale"

_WORST_LAST = ("unknown", "pass", "fail")


def verification_counts(results: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Each kind of check counts once, so that one bad reply cannot outweigh many good ones."""
    worst = dict(sorted(results, key=lambda result: _WORST_LAST.index(result[1])))
    return {f"{kind}.{status}": 1 for kind, status in worst.items()}


class Counts:
    def __init__(self, data_directory: Path) -> None:
        self._file = data_directory / COUNTS_FILE

    def add(self, counts: Mapping[str, int], now: datetime) -> None:
        """A full disk or an unreadable file loses these counts, but fails no check."""
        with suppress(OSError, AnchorsError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._file.with_suffix(".lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                days = self._last(KEPT_DAYS, now)
                days[_day(now)] = Counter(days.get(_day(now))) + Counter(counts)
                content = json.dumps({"version": FORMAT_VERSION, "days": days})
                replace_file(self._file, content.encode())

    def total(self, days: int, now: datetime) -> Counter[str]:
        """Raises AnchorsError if the file is damaged or of another version."""
        return sum(map(Counter, self._last(days, now).values()), Counter[str]())

    def _last(self, days: int, now: datetime) -> dict[str, dict[str, int]]:
        before = _day(now - timedelta(days=days))
        return {day: counts for day, counts in self._read().items() if day > before}

    def _read(self) -> dict[str, dict[str, int]]:
        content = read_file(self._file)
        if not content:
            return {}
        with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
            saved = json.loads(content)
            if saved["version"] != FORMAT_VERSION:
                raise AnchorsError(f"{self._file} is from another version; upgrade, or delete it")
            days: dict[str, dict[str, int]] = saved["days"]
            if all(type(n) is int and n >= 0 for day in days.values() for n in day.values()):
                return days
        raise AnchorsError(f"{self._file} is damaged; delete it to start counting afresh")


def _day(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()
