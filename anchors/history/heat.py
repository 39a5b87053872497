"""Heat: how much a file matters, from its history, the CI jobs that build it and runtime calls."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

from anchors import weights
from anchors.history.builds import Builds, load_builds
from anchors.history.calls import CallCounts, read_call_counts
from anchors.history.log import CommitLog

_SECONDS_A_DAY = 86_400
_SHARES = {
    "history": weights.HEAT_HISTORY,
    "build": weights.HEAT_BUILD,
    "runtime": weights.HEAT_RUNTIME,
}


class Heat:
    def __init__(
        self, activity: dict[str, float], builds: Builds | None, calls: CallCounts
    ) -> None:
        self._activity = activity
        self._most_activity = max(activity.values(), default=0.0)
        self._builds = builds
        self._calls = calls
        self._most_calls = max(calls.values(), default=0)
        self._counted_by_symbol = {path for path, symbol in calls if symbol}
        present = {"history": activity, "build": builds, "runtime": calls}
        self.signals = tuple(name for name, signal in present.items() if signal)

    def of(self, path: str, symbol: str | None = None) -> float:
        """From 0 to 1, over the signals that this repository has."""
        if not self.signals:
            return 0.0
        name = symbol.rpartition(".")[2] if symbol and path in self._counted_by_symbol else None
        values = {
            "history": _log_share(self._activity.get(path, 0.0), self._most_activity),
            "build": self._builds.share(path) if self._builds else 0.0,
            "runtime": _log_share(self._calls[path, name], self._most_calls),
        }
        total = sum(_SHARES[signal] for signal in self.signals)
        return sum(_SHARES[signal] * values[signal] for signal in self.signals) / total


def load_heat(
    history: CommitLog,
    paths: Collection[str],
    read: Callable[[str], bytes],
    calls_file: Path | None,
    cache_folder: Path | None = None,
) -> Heat:
    """`read` is called for CI files only. Raises AnchorsError for a bad file of call counts."""
    calls = read_call_counts(calls_file, paths) if calls_file else CallCounts()
    return Heat(_activity(history, frozenset(paths)), load_builds(paths, read, cache_folder), calls)


def _activity(history: CommitLog, paths: frozenset[str]) -> dict[str, float]:
    # Aged from the newest commit, not the clock, so that the same tree gives the same heat.
    newest = max((commit.time for commit in history.commits), default=0)
    activity: dict[str, float] = defaultdict(float)
    for commit in history.commits:
        age_in_days = (newest - commit.time) / _SECONDS_A_DAY
        worth = 0.5 ** (age_in_days / weights.HEAT_HALF_LIFE_DAYS)
        for path in paths.intersection(commit.files):
            activity[path] += worth
    return activity


def _log_share(value: float, most: float) -> float:
    """On a log scale, since counts of commits and calls span orders of magnitude."""
    return math.log1p(value) / math.log1p(most) if most else 0.0
