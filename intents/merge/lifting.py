"""Which freezes a word in chat lifts."""

from collections.abc import Sequence

from intents.match.words import same_thing
from intents.model import WHOLE_REPOSITORY, Intent


def lifted_by(lift: Intent, freezes: Sequence[Intent]) -> list[Intent]:
    """`freezes` are the bans on changing something that were in force when it was said."""
    earlier = [each for each in freezes if each.decided_at <= lift.decided_at and not each.standing]
    found = [each for each in earlier if _lifts(lift, each)]
    if found or lift.decision.subjects != WHOLE_REPOSITORY:
        return found
    # "The freeze is over" can mean the channel's only one.
    here = [each for each in earlier if each.decision.is_freeze and _is_here(lift, each)]
    return here if len({each.tag for each in here}) == 1 else []


def _lifts(lift: Intent, freeze: Intent) -> bool:
    is_named = same_thing(lift.decision.subjects, freeze.decision.subjects)
    is_its_place = lift.repository == freeze.repository and freeze.keys[:1] == lift.keys[:1] != ()
    if _is_here(lift, freeze):
        return is_named or is_its_place
    # Only those who could drop what a person vouched for can lift it.
    return is_its_place and not freeze.confirmed


def _is_here(lift: Intent, freeze: Intent) -> bool:
    return (lift.channel and lift.channel.key) == (freeze.channel and freeze.channel.key)
