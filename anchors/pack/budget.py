"""Fits the sections into the budget, measured on the text that will be printed."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

from anchors import weights
from anchors.pack.model import Pack
from anchors.pack.tokens import draft_counter
from intents.errors import AnchorsError

DEFAULT_TOKENS = 3_000
MIN_TOKENS = 200
MAX_TOKENS = 100_000
MIN_CHARACTERS = 800
# No step of a section costs less, which bounds the search.
_TOKENS_A_STEP = 2

_LENT_FIRST_TO = ("verification", "intents", "structure", "roles", "relationships")
_SHRUNK_FIRST = ("relationships", "roles", "structure", "verification", "intents")

Levels: TypeAlias = dict[str, int]


@dataclass(frozen=True, slots=True)
class Budget:
    tokens: int = DEFAULT_TOKENS
    characters: int | None = None

    def __post_init__(self) -> None:
        if not MIN_TOKENS <= self.tokens <= MAX_TOKENS:
            size = "small for a useful pack" if self.tokens < MIN_TOKENS else "large"
            raise AnchorsError(
                f"a budget of {self.tokens} tokens is too {size};"
                f" give from {MIN_TOKENS} to {MAX_TOKENS}"
            )
        if self.characters is not None and self.characters < MIN_CHARACTERS:
            raise AnchorsError(f"a useful pack needs at least {MIN_CHARACTERS} characters")


class PackSection(NamedTuple):
    """Content that grows from nothing at level 0 to all that there is at the top."""

    top: int
    # The pack with this section added at a level, and what that leaves out counted.
    add: Callable[[Pack, int], Pack]
    # The level at which nothing is left out but detail. Intents may borrow to reach it.
    complete: int = 0


def fit(
    empty: Pack, sections: Mapping[str, PackSection], budget: Budget, render: Callable[[Pack], str]
) -> Pack:
    """Raises AnchorsError if not even the empty pack fits."""
    return _Fitting(empty, sections, budget, render).run()


class _Fitting:
    def __init__(
        self,
        empty: Pack,
        sections: Mapping[str, PackSection],
        budget: Budget,
        render: Callable[[Pack], str],
    ) -> None:
        self._empty, self._sections, self._budget, self._render = empty, sections, budget, render
        self._count = draft_counter()
        # The searches come back to the same levels.
        self._measured = cache(self._measure)
        self._frame = self._used({})

    def run(self) -> Pack:
        if self._frame > 1:
            raise AnchorsError("the budget is too small for a useful pack here; raise it")
        levels = self._first_shares()
        for name in filter(levels.__contains__, _SHRUNK_FIRST):
            if self._used(levels) > 1:
                levels[name] = self._highest(name, levels | {name: 0}, 1.0, levels[name])
        for name in filter(levels.__contains__, _LENT_FIRST_TO):
            top = (
                self._level_within(name, weights.INTENTS_BORROW_UP_TO)
                if name == "intents"
                else None
            )
            levels[name] = self._highest(name, levels, 1.0, top)
        return self._pack(levels)

    def _first_shares(self) -> Levels:
        whole = sum(weights.SECTION_SHARES.values())
        shares = {name: weights.SECTION_SHARES[name] / whole for name in self._sections}
        levels = {}
        room = 1 - self._frame
        if "intents" in shares:
            needed = self._sections["intents"].complete
            levels["intents"] = max(
                self._level_within("intents", shares.pop("intents")),
                self._level_within("intents", weights.INTENTS_BORROW_UP_TO, needed),
            )
            room = 1 - self._used(levels)
        scale = min(1.0, room / sum(shares.values()))
        return levels | {name: self._level_within(name, shares[name] * scale) for name in shares}

    def _level_within(self, name: str, share: float, top: int | None = None) -> int:
        return self._highest(name, {}, self._frame + share, top)

    def _highest(self, name: str, levels: Levels, limit: float, top: int | None) -> int:
        """The section's highest level that fits beside the others; never below the one it has."""
        lowest = levels.get(name, 0)
        top = self._sections[name].top if top is None else top
        free = (limit - self._used(levels)) * self._budget.tokens
        higher = range(lowest + 1, min(top, lowest + 1 + int(free / _TOKENS_A_STEP)) + 1)
        return lowest + bisect_right(higher, limit, key=lambda n: self._used(levels | {name: n}))

    def _used(self, levels: Levels) -> float:
        """The share of the tighter ceiling."""
        return self._measured(*(levels.get(name, 0) for name in self._sections))

    def _measure(self, *in_order: int) -> float:
        levels = dict(zip(self._sections, in_order, strict=True))
        text, characters = self._render(self._pack(levels)), self._budget.characters
        by_characters = len(text) / characters if characters else 0.0
        return max(self._count(text) / self._budget.tokens, by_characters)

    def _pack(self, levels: Levels) -> Pack:
        pack = self._empty
        for name, section in self._sections.items():
            pack = section.add(pack, levels.get(name, 0))
        return pack
