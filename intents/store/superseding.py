"""Keeps `superseded` true as chat intents come, move and go. Callers hold the write lock."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection, bindparam, case, select

from intents.merge.marks import marks_held, marks_sought
from intents.merge.reversals import supersedes
from intents.model import CHAT_LIFETIME, IN_FORCE, Action, Intent, State
from intents.store.lifts import ended_by, later_lift
from intents.store.records import to_intent
from intents.store.rows import select_intents
from intents.store.schema import intents, subject_marks

# Only a lift supersedes what was kept.
_AS_BEFORE = case((intents.c.kept, State.KEPT), else_=State.PENDING)
_RESTORED = {"state": _AS_BEFORE, "superseded_by": None, "ended_at": None}

# Statements on the capture path are built once: building one costs more than running it.
_BY_ID = select_intents(intents.c.id == bindparam("id"))
_UPDATE = intents.update().where(intents.c.id == bindparam("earlier"))
_MARK = subject_marks.insert()
_UNMARK = subject_marks.delete().where(subject_marks.c.intent_id == bindparam("id"))
# Other messages' decisions of the same day that may be about the same thing.
_RIVALS = select_intents(
    intents.c.id.in_(
        select(subject_marks.c.intent_id).where(
            subject_marks.c.mark.in_(bindparam("marks", expanding=True)),
            subject_marks.c.decided_at.between(bindparam("since"), bindparam("until")),
        )
    ),
    intents.c.message_key != bindparam("key"),
)


def settle(connection: Connection, intent_id: int, now: datetime) -> Intent:
    """Let the intent supersede earlier ones on its subject, or yield to a later one."""
    row = connection.execute(_BY_ID, {"id": intent_id}).one()
    intent = to_intent(row, now)
    connection.execute(_UNMARK, {"id": intent_id})
    if row.state in IN_FORCE and intent.decision.action is Action.UNFREEZE:
        for spent in (*ended_by(connection, intent, now), intent):
            _supersede(connection, intent, spent)
        return replace(intent, state=State.SUPERSEDED)
    if row.state not in IN_FORCE or not intent.decision.is_named:
        return intent
    sought = {"marks": sorted(marks_sought(intent.decision)), "key": row.message_key}
    period = {"since": row.decided_at - CHAT_LIFETIME, "until": row.decided_at + CHAT_LIFETIME}
    found = (
        each for each in connection.execute(_RIVALS, sought | period) if each.state in IN_FORCE
    )
    rivals = sorted((to_intent(each, now) for each in found), key=attrgetter("decided_at", "id"))
    ended = [(intent, rival) for rival in rivals if supersedes(intent, rival)]
    successor = next((rival for rival in rivals if supersedes(rival, intent)), None)
    successor = successor or later_lift(connection, intent, now)
    if intent.decision.is_retraction:
        successor = intent
    for later, earlier in [*ended, (successor, intent)] if successor else ended:
        _supersede(connection, later, earlier)
    if successor:
        return replace(intent, state=State.SUPERSEDED)
    own = {"intent_id": intent_id, "decided_at": row.decided_at}
    connection.execute(_MARK, [own | {"mark": mark} for mark in marks_held(intent.decision)])
    return intent


def _supersede(connection: Connection, later: Intent, earlier: Intent) -> None:
    values = {"state": State.SUPERSEDED, "superseded_by": later.row, "ended_at": later.decided_at}
    connection.execute(_UPDATE, values | {"earlier": earlier.row})
    connection.execute(_UNMARK, {"id": earlier.row})


def release(connection: Connection, gone_ids: Collection[int], now: datetime) -> None:
    """Restore what these intents superseded, now that they are erased, dropped or moved."""
    held = (intents.c.superseded_by.in_(gone_ids), intents.c.state == State.SUPERSEDED)
    freed = list(connection.scalars(select(intents.c.id).where(*held).order_by(intents.c.id)))
    if not freed:
        return
    connection.execute(intents.update().where(*held).values(_RESTORED))
    for intent_id in freed:
        settle(connection, intent_id, now)


def revise(
    connection: Connection, intent_id: int, values: Mapping[str, Any], now: datetime
) -> Intent:
    """Change an intent's subject, branch or state, and work out anew what supersedes what."""
    this = intents.update().where(intents.c.id == intent_id)
    connection.execute(this.where(intents.c.state == State.SUPERSEDED).values(_RESTORED))
    connection.execute(this.values(values))
    release(connection, [intent_id], now)
    return settle(connection, intent_id, now)


def erase(connection: Connection, intent_ids: Collection[int], now: datetime) -> None:
    if intent_ids:
        connection.execute(intents.delete().where(intents.c.id.in_(intent_ids)))
        connection.execute(subject_marks.delete().where(subject_marks.c.intent_id.in_(intent_ids)))
        release(connection, intent_ids, now)
