"""Applies one sync's findings to the intents table. The caller holds the write lock."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, select

from intents.history.endings import ended_pull_requests
from intents.history.records import Ending, MergeStatus, SyncFindings, SyncTally
from intents.merge.keyed import after_moves
from intents.merge.ledger import landed_moves
from intents.merge.recording import REPORTING_DELAY, Recorder
from intents.model import KEPT_WITHOUT_BRANCH, Intent, Source, State
from intents.store import superseding
from intents.store.queries import landed
from intents.store.reverts import cancel_reverted
from intents.store.rows import read_intents, to_values, unexpired
from intents.store.schema import intents, speaker_links

# Capture waits for the write lock meanwhile.
MAX_SILENT_WEIGHED = 2_000

_EDITABLE = ("files", "link", "branch", "effects")
_FROM_CHAT = intents.c.source == Source.CHAT
_FROM_COMMITS = intents.c.source == Source.COMMIT
_FROM_FORGE = intents.c.source.in_((Source.PULL_REQUEST, Source.REVIEW))
_RECORDED = intents.c.state == State.RECORDED
_ARCHIVED = intents.c.state == State.ARCHIVED


def open_chat_intents(repository: str, now: datetime) -> tuple[ColumnElement[bool], ...]:
    """Those that git may yet change. An expired one may be recorded late, or merge in silence."""
    waiting = intents.c.state.in_((State.PENDING, State.KEPT))
    here = intents.c.repository == repository
    return here, _FROM_CHAT, ~intents.c.standing, waiting | (_RECORDED & unexpired(now))


def waiting_chat_intents(repository: str, now: datetime) -> tuple[ColumnElement[bool], ...]:
    """Those that the end of their branch would change."""
    return *open_chat_intents(repository, now), ~landed()


class IntentMerge:
    def __init__(self, connection: Connection, findings: SyncFindings, now: datetime) -> None:
        self._connection = connection
        self._findings = findings
        self._survey = findings.survey
        self._now = now
        self._here = intents.c.repository == findings.repository
        self._ended = ended_pull_requests(findings.memory, findings.poll)
        self._tally = SyncTally()

    def run(self) -> SyncTally:
        # What ends in this sync is archived last, since it may still record a chat intent.
        self._follow_renames()
        self._restore_reopened()
        self._release_from_dead_branches()
        self._store_commits()
        self._store_pull_requests()
        cancel_reverted(self._connection, self._findings, self._now)
        self._follow_keys()
        self._revise_chat()
        self._archive_ended()
        return self._tally

    def _follow_renames(self) -> None:
        links = speaker_links.update().filter_by(repository=self._findings.repository)
        for old, new in self._survey.renamed.items():
            self._update({"branch": new}, intents.c.branch == old)
            self._connection.execute(links.filter_by(branch=old).values(branch=new))

    def _restore_reopened(self) -> None:
        for name, tracked in self._survey.branches.items():
            before = self._findings.memory.branches.get(name)
            if not before or not before.closed_at or tracked.status is MergeStatus.CLOSED:
                continue
            closed = (intents.c.branch == name, _ARCHIVED, intents.c.ended_at == before.closed_at)
            self._update({"state": State.RECORDED, "ended_at": None}, _FROM_COMMITS, *closed)

    def _release_from_dead_branches(self) -> None:
        """A decision given to a branch that was over already goes on as the repository's."""
        for name, ending in self._survey.endings.items():
            if ending != Ending(MergeStatus.CLOSED) or name in self._findings.memory.branches:
                continue
            on_branch = intents.c.branch == name
            earlier = select(intents.c.id).where(self._here, on_branch, _ARCHIVED).limit(1)
            if self._connection.scalar(earlier):
                waiting = waiting_chat_intents(self._findings.repository, self._now)
                for chat in self._read(on_branch, *waiting):
                    self._save(replace(chat, branch=None, branch_rule=None))

    def _store_commits(self) -> None:
        arrived = self._arrived_ids()
        for name, found in self._findings.commit_intents.items():
            stored = self._read(_FROM_COMMITS, intents.c.branch == name)
            if name in self._survey.long_lived:
                dropped = set(self._survey.dropped.get(name, ()))
                # One that never expires was read while the branch counted as short-lived.
                gone = [each for each in stored if each.ref in dropped or not each.expires_at]
            elif name in self._survey.endings:
                gone = []
            else:
                own = {commit.id for commit in self._survey.unmerged[name]} | arrived
                # A branch that is back, or that another clone lacked, is read afresh.
                is_new = name not in (
                    *self._findings.memory.branches,
                    *self._survey.renamed.values(),
                )
                gone = [each for each in stored if is_new or each.ref not in own]
            self._replace(stored, gone, found)

    def _arrived_ids(self) -> set[str]:
        """The commits that reached a long-lived branch, as they were or as copies."""
        arrived = {commit.id for commits in self._survey.arrived.values() for commit in commits}
        return arrived | self._survey.copies.keys()

    def _store_pull_requests(self) -> None:
        for number, found in self._findings.poll.intents.items():
            stored = self._read(_FROM_FORGE, intents.c.ref == str(number))
            before = self._findings.memory.pull_requests.get(number)
            reopened = before is not None and before.status is MergeStatus.CLOSED
            current = _by_identity(found)
            gone = [each for each in stored if reopened or _identity(each) not in current]
            self._replace(stored, gone, found)
            for old in stored:
                new = current.get(_identity(old), old)
                if any(getattr(new, name) != getattr(old, name) for name in _EDITABLE):
                    values = {name: to_values(new)[name] for name in _EDITABLE}
                    self._update(values, intents.c.id == old.row)

    def _follow_keys(self) -> None:
        moves = landed_moves(chain(*self._findings.commit_intents.values()))
        is_bound = intents.c.bound_keys.is_not(None) | intents.c.effects.is_not(None)
        for chat in self._read(_FROM_CHAT, is_bound) if moves else ():
            effects = tuple(after_moves(effect, moves) for effect in chat.effects)
            moved = replace(chat, decision=after_moves(chat.decision, moves), effects=effects)
            if moved != chat:
                values = to_values(moved)
                keys = {name: values[name] for name in ("bound_keys", "effects")}
                self._update(keys, intents.c.id == chat.row)

    def _revise_chat(self) -> None:
        still_open = open_chat_intents(self._findings.repository, self._now)
        newest = select(intents.c.id).where(*still_open).order_by(intents.c.decided_at.desc())
        weighed = (
            (intents.c.state != State.PENDING)
            | intents.c.branch.in_([*self._survey.endings, *self._survey.cleared_away])
            | intents.c.id.in_(newest.limit(MAX_SILENT_WEIGHED).correlate(None))
        )
        # An archived one comes back if its branch goes on, or if the trunk carries it out.
        from_chat = self._read(and_(*still_open, weighed) | (_FROM_CHAT & _ARCHIVED))
        if not from_chat:
            return
        from_git = self._read(
            intents.c.source.in_((Source.COMMIT, Source.PULL_REQUEST)),
            _RECORDED,
            intents.c.decided_at >= from_chat[0].decided_at - REPORTING_DELAY,
        )
        recorder = Recorder(from_git, self._findings, self._now)
        for before in from_chat:
            after = recorder.revised(before)
            if after == before:
                continue
            self._save(after)
            self._tally.recorded += bool(after.ref and not before.ref)
            self._tally.attached += after.branch not in (None, before.branch)
            self._tally.archived += after.state is State.ARCHIVED
            self._tally.merged_silent += after.merged_silent is not None

    def _archive_ended(self) -> None:
        ended = [~_FROM_CHAT & (intents.c.branch == name) for name in self._survey.endings]
        ended += [_FROM_FORGE & (intents.c.ref == str(number)) for number in self._ended]
        # Commits that landed as part of another branch, as those under a stacked one do.
        unmerged = _FROM_COMMITS & intents.c.expires_at.is_(None)
        if arrived := self._arrived_ids():
            ended.append(unmerged & intents.c.ref.in_(arrived))
        archived = {"state": State.ARCHIVED, "ended_at": self._now}
        for condition in ended:
            self._tally.archived += self._update(archived, _RECORDED, condition)

    def _replace(
        self, stored: Sequence[Intent], gone: Sequence[Intent], found: Sequence[Intent]
    ) -> None:
        """Erase those that are gone, and add those that are not there yet."""
        gone_ids = {each.row for each in gone}
        for intent_id in gone_ids:
            self._connection.execute(intents.delete().filter_by(id=intent_id))
        staying = {_identity(each) for each in stored if each.row not in gone_ids}
        fresh = [each for key, each in _by_identity(found).items() if key not in staying]
        if fresh:
            self._connection.execute(intents.insert(), [to_values(each) for each in fresh])
            self._tally.added += len(fresh)

    def _save(self, chat: Intent) -> None:
        assert chat.row is not None
        values = to_values(chat) | {"ended_at": None}
        if chat.state is State.EXPIRED:
            # Expiry is applied on reading, and never stored.
            values["state"] = State.PENDING
        if chat.state is State.KEPT and not (chat.branch or chat.expires_at):
            values["expires_at"] = self._now + KEPT_WITHOUT_BRANCH
        if chat.state is State.ARCHIVED:
            values["ended_at"] = min(self._now, chat.expires_at or self._now)
        if chat.merged_silent:
            # It must wait for a digest again, even if one has listed it as silent.
            values["listed_at"] = None
        self._update(values, intents.c.id == chat.row)
        superseding.settle(self._connection, chat.row, self._now)

    def _read(self, *conditions: ColumnElement[bool]) -> list[Intent]:
        return read_intents(self._connection, self._now, self._here, *conditions)

    def _update(self, values: dict[str, Any], *conditions: ColumnElement[bool]) -> int:
        statement = intents.update().where(self._here, *conditions).values(values)
        return self._connection.execute(statement).rowcount


def _identity(intent: Intent) -> tuple[Source, str | None, str]:
    return intent.source, intent.ref, intent.tag


def _by_identity(found: Sequence[Intent]) -> dict[tuple[Source, str | None, str], Intent]:
    """In order; of several alike, the first."""
    unique: dict[tuple[Source, str | None, str], Intent] = {}
    for intent in found:
        unique.setdefault(_identity(intent), intent)
    return unique
