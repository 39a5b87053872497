"""What history says about which files change together."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import nlargest

from anchors import weights
from anchors.history.log import CommitLog
from anchors.paths import folder_of

MAX_GO_BETWEENS = 8
# Older commits have decayed to nothing.
_HALF_LIVES = 5
# Seen once, a pair is a coincidence; this many imagined commits without it keep it modest.
_DOUBT = 0.5
_SECONDS_AN_HOUR = 3_600


class Companions:
    def __init__(self, history: CommitLog) -> None:
        self._commits, self._positions = history.commits, history.positions
        self._of_folder: dict[str, dict[str, float]] = {}

    def of(self, path: str, half_life: int) -> dict[str, float]:
        return self._together(self._positions.get(path, ()), half_life)

    def following(self, path: str) -> dict[str, float]:
        """The other way round: the share of each file's own commits that changed this one."""
        own = self._positions.get(path, ())
        counts = Counter(other for position in own for other in self._commits[position].files)
        return {other: count / (len(self._positions[other]) + 1) for other, count in counts.items()}

    def of_folder(self, folder: str) -> dict[str, float]:
        if folder not in self._of_folder:
            found = {at for path in self._folders.get(folder, ()) for at in self._positions[path]}
            self._of_folder[folder] = self._together(sorted(found), weights.CO_CHANGE_HALF_LIFE)
        return self._of_folder[folder]

    def of_companions(self, path: str, own: dict[str, float]) -> dict[str, float]:
        """Two steps away. A changelog goes with everything, so it is a poor go-between."""
        closest = nlargest(
            MAX_GO_BETWEENS,
            (other for other in own if other != path),
            key=lambda other: own[other] / math.sqrt(len(self._positions[other])),
        )
        total = sum(own[between] for between in closest)
        found: dict[str, float] = defaultdict(float)
        for between in closest:
            for other, share in self.of(between, weights.TWO_STEP_HALF_LIFE).items():
                if other != between:
                    found[other] += share * own[between] / total
        return found

    def busy(self) -> dict[str, float]:
        everything = sorted(set().union(*self._positions.values()))
        return self._together(everything, weights.BUSY_HALF_LIFE)

    def freshness(self, path: str) -> float:
        """1 for a file of the newest commit, a quarter a day before that, 0 with no history."""
        if path not in self._positions:
            return 0.0
        seconds = self._commits[0].time - self._commits[self._positions[path][0]].time
        return 1 / (1 + math.log1p(max(seconds, 0) / _SECONDS_AN_HOUR))

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._positions:
            found[folder_of(path)].append(path)
        return found

    def _together(self, positions: Iterable[int], half_life: int) -> dict[str, float]:
        """Each file's share of these commits, where newer and smaller commits count for more."""
        found: dict[str, float] = defaultdict(float)
        total = _DOUBT
        commits = (files for at in positions if len(files := self._commits[at].files) > 1)
        for age, files in zip(range(half_life * _HALF_LIVES), commits, strict=False):
            worth = 0.5 ** (age / half_life) / math.sqrt(len(files) - 1)
            total += worth
            # The files of a large commit have less to do with each other, too.
            each = worth / math.sqrt(len(files) - 1)
            for path in files:
                found[path] += each
        return {path: worth / total for path, worth in found.items()}
