"""The messages of the settings cases, and what counts as the right action for one."""

import csv
from dataclasses import dataclass
from pathlib import Path

from intents.model import Action

CASES = Path(__file__).parents[1] / "settings"
# The labels come from diffs, where each of these is one value put in the place of another.
SWAPS = frozenset({Action.MIGRATE, Action.REPLACE, Action.REVERT})


@dataclass(frozen=True)
class Announcement:
    text: str
    action: Action

    def is_met_by(self, decision):
        is_swap = self.action is Action.UPDATE and decision.action in SWAPS
        return decision.action is self.action or is_swap


def read_announcements(*, held_out=False):
    for path in sorted((CASES / ("held_out" if held_out else "tuning")).glob("*.tsv")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield Announcement(row["message"], Action(row["action"]))
