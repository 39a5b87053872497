"""Keeps intents in step with their messages, whatever order the events arrive in."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, or_, select

from intents.model import (
    BranchRule,
    Captured,
    Intent,
    Pointer,
    State,
    end_of_keeping,
)
from intents.store import superseding
from intents.store.channels import Channels
from intents.store.database import Database
from intents.store.keys import Keys
from intents.store.records import to_intent
from intents.store.rows import select_intents, to_values, unexpired
from intents.store.schema import intents, revisions

_STATED_RULES = (BranchRule.NAMED, BranchRule.TICKET, BranchRule.PULL_REQUEST)

_RESTING_ON = select_intents(
    or_(intents.c.message_key == bindparam("key"), intents.c.agreement_key == bindparam("key"))
)
_REVISION = select(revisions).where(revisions.c.message_key == bindparam("key"))
_INSERT = intents.insert().returning(intents.c.id)


@dataclass(frozen=True)
class MessageChange:
    added: list[Intent] = field(default_factory=list)
    # Still there after an edit.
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
            unmatched = [(row.message_key, to_intent(row, now)) for row in earlier]
            fresh = []
            for one in captured:
                source = self._key(one.pointer)
                if old := _take_same(unmatched, source, one.intent):
                    _follow_branch(connection, old, one.intent, now)
                    _follow_end(connection, old, one.intent, now)
                elif (keep_expired or one.intent.unkept_end > now) and (
                    source == key or self._awaits_agreement(connection, source, sent_at)
                ):
                    fresh.append(one)
            superseding.erase(connection, [old.id for _, old in unmatched if old.id], now)
            added = [self._insert(connection, one, pointer, now) for one in fresh]
            return MessageChange(
                added,
                len(earlier) - len(unmatched),
                len(unmatched),
                [one.pointer for one in fresh],
            )

    def erase(self, key: str, now: datetime) -> int:
        """Erase a message's intents, and bar a late delivery from bringing them back."""
        with self._database.writing() as connection:
            ids = list(connection.scalars(_RESTING_ON, {"key": key}))
            superseding.erase(connection, ids, now)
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
            intents.c.branch_rule.in_((*_STATED_RULES, BranchRule.THREAD, BranchRule.MOVED)),
        )
        with self._database.reading() as connection:
            return {(row.repository, row.branch) for row in connection.execute(query)}

    def _key(self, pointer: Pointer) -> str:
        return self._keys.message(pointer.channel.key, pointer.message)

    def _revised_since(self, connection: Connection, key: str, moment: datetime | None) -> bool:
        known = connection.execute(_REVISION, {"key": key}).first()
        return known is not None and (known.deleted or not moment or known.revised_at >= moment)

    def _awaits_agreement(self, connection: Connection, key: str, agreed_at: datetime) -> bool:
        """False if someone agreed already, or if the proposal changed after this agreement."""
        agreed = (intents.c.message_key == key, intents.c.agreement_key.is_not(None))
        if connection.scalar(select(intents.c.id).where(*agreed).limit(1)):
            return False
        return not self._revised_since(connection, key, agreed_at)

    def _insert(
        self, connection: Connection, one: Captured, event: Pointer, now: datetime
    ) -> Intent:
        pointer, key = one.pointer, self._key(one.pointer)
        self._channels.ensure(pointer.channel)
        values: dict[str, Any] = to_values(one.intent) | {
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


def _take_same(stored: list[tuple[str, Intent]], message_key: str, new: Intent) -> Intent | None:
    """Remove and return the intent that an edit left as it was, so that its corrections stay."""
    identity = (message_key, new.repository, new.tag)
    for key, old in stored:
        if (key, old.repository, old.tag) == identity:
            stored.remove((key, old))
            return old
    return None


def _follow_end(connection: Connection, old: Intent, new: Intent, now: datetime) -> None:
    """An edit may name another end. The date that a person kept it until stays."""
    if old.id is not None and old.named_end != new.named_end:
        # As for a new row, so that it does not give away the message's id.
        edited = replace(old, named_end=new.named_end and new.named_end.replace(microsecond=0))
        values = {"named_end": edited.named_end}
        if not old.kept and old.state not in (State.RECORDED, State.ARCHIVED):
            values["expires_at"] = edited.unkept_end
        superseding.revise(connection, old.id, values, now)


def _follow_branch(connection: Connection, old: Intent, new: Intent, now: datetime) -> None:
    """An edit may state another branch, but does not undo a person's correction."""
    stated = old.branch_rule in _STATED_RULES or new.branch_rule in _STATED_RULES
    corrected = old.branch_rule is BranchRule.MOVED or old.standing
    if old.id is not None and old.branch != new.branch and stated and not corrected:
        values: dict[str, Any] = {"branch": new.branch, "branch_rule": new.branch_rule}
        if old.state is State.KEPT:
            values["expires_at"] = end_of_keeping(new.branch, old.kept_until, now)
        superseding.revise(connection, old.id, values, now)
