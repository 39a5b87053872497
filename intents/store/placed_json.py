"""The JSON form of status and its decisions. Fields may be added, never changed or removed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from intents.placed import PlacedDecision
from intents.store.briefing_json import intent_from_json, intent_to_json
from intents.store.decision_json import checked


class StatusPage(NamedTuple):
    decisions: Sequence[PlacedDecision]
    total: int
    page: int
    pages: int

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"decisions": list(map(placed_to_json, self.decisions))}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> Self:
        """Raises KeyError, TypeError or ValueError if it has any other shape."""
        decisions = list(map(_placed_from_json, checked(list, value["decisions"])))
        total, page, pages = (checked(int, value[name]) for name in ("total", "page", "pages"))
        return cls(decisions, total, page, pages)


def placed_to_json(placed: PlacedDecision) -> dict[str, Any]:
    """The fields of the intent that speaks for it, and then its places."""
    return intent_to_json(placed.lead) | {
        "places": list(map(intent_to_json, placed.places)),
        "done_in": [each.repository for each in placed.done],
        "to_do_in": [each.repository for each in placed.surely_to_do],
        "silent": placed.is_silent,
    }


def _placed_from_json(value: Mapping[str, Any]) -> PlacedDecision:
    if not checked(list, value["places"]):
        raise ValueError("expected a place")
    return PlacedDecision(tuple(map(intent_from_json, value["places"])))
