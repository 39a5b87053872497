"""Keeps intents in step with their messages, whatever order the events arrive in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, or_, select

from intents.model import (
    BranchRule,
    Captured,
    Intent,
    Pointer,
    State,
)
from intents.placed import PlacedDecision
from intents.store import superseding
from intents.store.channels import Channels
from intents.store.database import Database
from intents.store.edits import (
    STATED_RULES,
    follow_edit,
    said_decisions,
    stored_decisions,
    take_same,
)
from intents.store.keys import Keys
from intents.store.records import to_intent
from intents.store.rows import select_intents, to_values, unexpired
from intents.store.schema import intents, revisions
from intents.store.verdicts import count_captured, uncount

_RESTING_ON = select_intents(
    or_(intents.c.message_key == bindparam("key"), intents.c.agreement_key == bindparam("key"))
)
_REVISION = select(revisions).where(revisions.c.message_key == bindparam("key"))
_INSERT = intents.insert().returning(intents.c.id)


@dataclass(frozen=True)
class MessageChange:
    added: list[Intent] = field(default_factory=list)
    # Counts of decisions: still there after an edit, and gone.
    retained: int = 0
    erased: int = 0
    # The messages that hold what was added: for an agreement, the proposal.
    holders: list[Pointer] = field(default_factory=list)


@dataclass(frozen=True)
class LiveMessage:
    """A message that an intent rests on. The ids are None where links are turned off."""

    key: str
    thread_key: str
    message_id: str | None
    thread_id: str | None
    sent_at: datetime
    agreement_key: str | None


class Messages:
    def __init__(self, database: Database, keys: Keys, *, links: bool) -> None:
        self._database = database
        self._keys = keys
        self._links = links
        self._channels = Channels(database)

    def record(
        self,
        pointer: Pointer,
        captured: Sequence[Captured],
        *,
        sent_at: datetime,
        edited_at: datetime | None,
        now: datetime,
        keep_expired: bool = False,
    ) -> MessageChange:
        """Store what a message, or an edit of it, decided. Stale and repeated events do nothing."""
        key = self._key(pointer)
        with self._database.writing() as connection:
            if self._revised_since(connection, key, edited_at):
                return MessageChange()
            earlier = connection.execute(_RESTING_ON, {"key": key}).all()
            if edited_at is not None:
                revision = {"revised_at": edited_at, "deleted": False}
                self._database.put(revisions, {"message_key": key}, revision)
            elif earlier:
                return MessageChange()
            unmatched = stored_decisions(earlier, now)
            fresh: list[tuple[list[Captured], PlacedDecision | None]] = []
            gone: list[Intent] = []
            for places in said_decisions(captured):
                source, said = self._key(places[0].pointer), places[0].intent
                is_timely = keep_expired or said.unkept_end > now
                if old := take_same(unmatched, source, places):
                    new, left = follow_edit(connection, old, places, now)
                    # A decision is not moved to a repository where it would start out expired.
                    if is_timely or not new:
                        fresh.append((new, old.placed))
                        gone += left
                elif is_timely and (
                    source == key or self._awaits_agreement(connection, source, said.tag, sent_at)
                ):
                    fresh.append((places, None))
            gone += [intent for old in unmatched for intent in old.placed.intents]
            superseding.erase(connection, [each.row for each in gone if each.row], now)
            uncount(connection, [old.placed.id for old in unmatched])
            added = [
                intent
                for places, known in fresh
                for intent in self._store(connection, places, known, pointer, now)
            ]
            return MessageChange(
                added,
                len({row.decision_id or row.id for row in earlier}) - len(unmatched),
                len(unmatched),
                [one.pointer for places, _ in fresh for one in places],
            )

    def erase(self, key: str, now: datetime) -> int:
        """Erase a message's intents, and bar a late delivery from bringing them back."""
        with self._database.writing() as connection:
            rows = connection.execute(_RESTING_ON, {"key": key}).all()
            ids = {row.decision_id or row.id for row in rows}
            superseding.erase(connection, [row.id for row in rows], now)
            uncount(connection, ids)
            self._database.put(
                revisions, {"message_key": key}, {"revised_at": now, "deleted": True}
            )
            return len(ids)

    def opt_in(self, pointer: Pointer, now: datetime) -> int:
        """Share what a message decided, now that it is known to address the bot. Counts changes."""
        private = (intents.c.message_key == self._key(pointer), ~intents.c.opted_in)
        with self._database.writing() as connection:
            ids = list(connection.scalars(select(intents.c.id).where(*private)))
            for intent_id in ids:
                superseding.revise(connection, intent_id, {"opted_in": True}, now)
            return len(ids)

    def of_message(self, pointer: Pointer, now: datetime) -> list[Intent]:
        with self._database.reading() as connection:
            rows = connection.execute(_RESTING_ON, {"key": self._key(pointer)})
            return [to_intent(row, now) for row in rows]

    def live(self, channel_key: str, now: datetime) -> list[LiveMessage]:
        """Messages whose deletion would change what packs or status show."""
        names = (
            "message_key",
            "thread_key",
            "message_id",
            "thread_id",
            "decided_at",
            "agreement_key",
        )
        ended = (State.DISMISSED, State.ARCHIVED)
        query = select(*(intents.c[name] for name in names)).distinct()
        here = (intents.c.channel == channel_key, intents.c.thread_key.is_not(None))
        with self._database.reading() as connection:
            rows = connection.execute(
                query.where(*here, intents.c.state.not_in(ended), unexpired(now))
            )
            return [LiveMessage(*row) for row in rows]

    def thread_branches(self, channel_key: str, thread: str) -> set[tuple[str, str]]:
        """Each repository and branch that a person gave to an intent of this thread."""
        query = select(intents.c.repository, intents.c.branch).where(
            intents.c.thread_key == self._keys.message(channel_key, thread),
            intents.c.branch.is_not(None),
            intents.c.branch_rule.in_((*STATED_RULES, BranchRule.THREAD, BranchRule.MOVED)),
        )
        with self._database.reading() as connection:
            return {(row.repository, row.branch) for row in connection.execute(query)}

    def _key(self, pointer: Pointer) -> str:
        return self._keys.message(pointer.channel.key, pointer.message)

    def _revised_since(self, connection: Connection, key: str, moment: datetime | None) -> bool:
        known = connection.execute(_REVISION, {"key": key}).first()
        return known is not None and (known.deleted or not moment or known.revised_at >= moment)

    def _awaits_agreement(
        self, connection: Connection, key: str, tag: str, agreed_at: datetime
    ) -> bool:
        """False if it is agreed or decided already, or if it changed after this agreement."""
        held = connection.execute(select_intents(intents.c.message_key == key)).all()
        if any(row.agreement_key or to_intent(row, agreed_at).tag == tag for row in held):
            return False
        return not self._revised_since(connection, key, agreed_at)

    def _store(
        self,
        connection: Connection,
        places: Sequence[Captured],
        known: PlacedDecision | None,
        event: Pointer,
        now: datetime,
    ) -> Iterator[Intent]:
        """`known` is the stored decision that an edit gives these further places."""
        shared: dict[str, Any] = {"decision_id": known and known.id}
        if known and known.lead.state is State.DISMISSED:
            shared |= {"state": State.DISMISSED, "ended_at": now}
        for one in places:
            intent = self._insert(connection, one, event, shared, now)
            if shared["decision_id"] is None:
                shared["decision_id"] = intent.id
                count_captured(connection, intent, one.pointer.channel.key)
            yield intent

    def _insert(
        self,
        connection: Connection,
        one: Captured,
        event: Pointer,
        shared: dict[str, Any],
        now: datetime,
    ) -> Intent:
        pointer, key = one.pointer, self._key(one.pointer)
        self._channels.ensure(pointer.channel)
        values = to_values(one.intent) | shared
        values |= {
            "message_key": key,
            "thread_key": self._keys.message(
                pointer.channel.key, pointer.thread or pointer.message
            ),
            "agreement_key": None if key == self._key(event) else self._key(event),
            "opted_in": pointer.opted_in and event.opted_in,
        }
        if self._links:
            values |= {"message_id": pointer.message, "thread_id": pointer.thread}
        else:
            # Slack's message id is its time to the microsecond.
            times = filter(values.get, ("decided_at", "expires_at", "named_end"))
            values |= {name: values[name].replace(microsecond=0) for name in times} | {"link": None}
        return superseding.settle(connection, connection.execute(_INSERT, values).scalar_one(), now)
