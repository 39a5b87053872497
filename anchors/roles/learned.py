"""A linear model that guesses the role of a source file, and knows when it is sure."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

WEIGHTS = Path(__file__).with_name("weights.json")


class Guess(NamedTuple):
    role: str
    # How far its score is ahead of the next role's.
    lead: float


class RoleModel(NamedTuple):
    confident_lead: float
    # The others, such as `core`, are too often wrong even with that lead.
    sure_roles: Sequence[str]
    # For each piece of evidence, roles and their weights: `parser 41 utility -7`.
    # Kept as text, which loads several times faster than nested objects.
    weights: Mapping[str, str]

    def guess(self, evidence: Mapping[str, float]) -> Guess:
        scores: defaultdict[str, float] = defaultdict(float)
        for name, strength in evidence.items():
            fields = self.weights.get(name, "").split()
            for role, weight in zip(fields[::2], fields[1::2], strict=True):
                scores[role] += int(weight) * strength
        best, second, *_ = sorted(scores, key=lambda role: (-scores[role], role))
        return Guess(best, scores[best] - scores[second])

    def is_sure_of(self, guess: Guess) -> bool:
        return guess.lead >= self.confident_lead and guess.role in self.sure_roles


@cache
def shipped_model() -> RoleModel:
    return RoleModel(**json.loads(WEIGHTS.read_bytes()))
