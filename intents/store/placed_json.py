"""The JSON form of a decision with its places. Fields may be added, never changed or removed."""

from typing import Any

from intents.placed import PlacedDecision
from intents.store.briefing_json import intent_to_json

_OF_EACH_PLACE = ("repository", "branch", "tag", "state", "keys", "ref", "recorded_link")


def placed_to_json(placed: PlacedDecision) -> dict[str, Any]:
    """The fields of the intent that speaks for it, and then its places."""
    places = (intent_to_json(each) for each in placed.places)
    return intent_to_json(placed.lead) | {
        "places": [{name: place[name] for name in _OF_EACH_PLACE} for place in places],
        "done_in": [each.repository for each in placed.done],
        "to_do_in": [each.repository for each in placed.surely_to_do],
        "silent": placed.is_silent,
    }
