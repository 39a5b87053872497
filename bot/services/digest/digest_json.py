"""The JSON of `anchors digest`. Fields may be added, never changed or removed."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from bot.services.digest.gathering import WEEK, Digest
from bot.services.digest.items import Item
from bot.services.digest.schedule import DigestDelivery
from intents.model import IN_FORCE, State
from intents.store.briefing_json import intent_to_json
from intents.store.placed_json import placed_to_json
from intents.store.store import Store


def digests_to_json(
    store: Store, digests: Sequence[Digest], deliveries: Sequence[DigestDelivery], now: datetime
) -> dict[str, Any]:
    """What is new or still in force. Several digests may cover a channel, so repeats are folded."""
    new = {item.id: item for digest in digests for item in digest.new}
    items = {
        item.id: new.get(item.id, item)
        for digest in digests
        for item in digest.items
        if item.need or item.placed.lead.state in IN_FORCE
    }.values()

    def listed(has_it: Callable[[Item], object]) -> list[dict[str, Any]]:
        return [placed_to_json(i.placed) | {"new": i.id in new} for i in items if has_it(i)]

    conflicts = {
        (item.id, each.settled.id): {
            "silent": intent_to_json(each.silent),
            "settled": intent_to_json(each.settled),
            "key": str(each.effect.keys[0]) if each.effect else None,
            "new": any(other.settled.id == each.settled.id for other in item.new_conflicts),
        }
        for item in items
        for each in item.conflicts
    }
    decisions = {each.id: each for digest in digests for each in digest.decisions}.values()
    channels = {key for digest in digests for key in digest.audience.readable}
    return {
        "silent": listed(lambda item: any(each.state is not State.KEPT for each in item.to_do)),
        "conflicts": list(conflicts.values()),
        "to_do": listed(lambda item: item.to_do),
        "lapsing": listed(lambda item: item.lapses_at),
        "unnamed": listed(lambda item: item.is_unnamed),
        "gaps": [
            {
                "platform": gap.platform,
                "starts_at": gap.starts_at.isoformat(),
                "ends_at": gap.ends_at.isoformat(),
            }
            for gap in dict.fromkeys(gap for digest in digests for gap in digest.gaps)
        ],
        "holding": len({item.id for digest in digests for item in digest.holding} - new.keys()),
        "decisions": len(decisions),
        "recorded": sum(bool(decision.done) for decision in decisions),
        "week": asdict(store.verdicts.count(now - WEEK, now, channels)),
        "deliveries": [
            {
                "channel": each.channel.name,
                "outcome": each.outcome,
                "problem": each.problem,
                "withheld": each.withheld,
            }
            for each in deliveries
        ],
    }
