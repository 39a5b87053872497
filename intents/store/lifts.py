"""Finds the freezes that a lift ends, whichever of the two was stored first."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from intents.merge.lifting import lifted_by
from intents.model import Action, Intent, Source, State
from intents.store.rows import in_force, read_intents
from intents.store.schema import intents

_FROM_CHAT = intents.c.source == Source.CHAT
_BANS = (intents.c.action == Action.AVOID) & (intents.c.forbids == Action.UPDATE)
_SUPERSEDED = intents.c.state == State.SUPERSEDED


def ended_by(connection: Connection, lift: Intent, now: datetime) -> Iterator[Intent]:
    # What the same message ended in another repository was in force when it was said.
    held = in_force(lift.decided_at) | (_SUPERSEDED & (intents.c.ended_at == lift.decided_at))
    freezes = read_intents(connection, now, _FROM_CHAT, _BANS, held)
    return (each for each in lifted_by(lift, freezes) if each.state is not State.SUPERSEDED)


def later_lift(connection: Connection, freeze: Intent, now: datetime) -> Intent | None:
    """A person who confirms or keeps a lifted freeze brings it back."""
    if freeze.confirmed or not freeze.decision.forbids_changes:
        return None
    since = (intents.c.action == Action.UNFREEZE, intents.c.decided_at > freeze.decided_at)
    for lift in read_intents(connection, now, _FROM_CHAT, _SUPERSEDED, *since):
        if any(each.row == freeze.row for each in ended_by(connection, lift, now)):
            return lift
    return None
