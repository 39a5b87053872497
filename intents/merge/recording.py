"""What git means for each chat intent: its branch, whether it is recorded, and when it ends."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from intents.history.endings import ended_pull_requests
from intents.history.records import Ending, MergeStatus, SyncFindings
from intents.match.words import names_its_thing
from intents.merge.ledger import Ledger
from intents.model import CHAT_LIFETIME, BranchRule, Intent, Source, State

# People report what they have just pushed. An older commit is an earlier change.
REPORTING_DELAY = timedelta(hours=2)
# Git and the forges keep whole seconds.
TIME_GRAIN = timedelta(seconds=1)


class Recorder:
    """Weighs chat intents against a repository's intents from commits and pull requests.

    It goes by what git holds now, so that the outcome is the same whenever syncs happen.
    """

    def __init__(self, from_git: Iterable[Intent], findings: SyncFindings, now: datetime) -> None:
        self._survey = findings.survey
        self._undone = findings.survey.undone
        self._lifetime = findings.lifetime
        self._ended_pull_requests = {
            str(number): Ending(status, findings.poll.pull_requests[number].ended_at)
            for number, status in ended_pull_requests(findings.memory, findings.poll).items()
            if findings.poll.pull_requests[number].branch not in findings.survey.renamed
        }
        self._now = now
        self._ledger = Ledger(from_git)

    def revised(self, chat: Intent) -> Intent:
        """The chat intent as it should now be stored."""
        chat = self._weighed(chat)
        end = chat.named_end if chat.state is State.RECORDED and not chat.kept else None
        # Git's record of a change "for two hours" does not make it hold for longer.
        if end and end < (chat.expires_at or self._now):
            return replace(chat, expires_at=end)
        return chat

    def _weighed(self, chat: Intent) -> Intent:
        if chat.has_landed and chat.ref not in self._undone:
            return chat
        chat = self._attached(self._detached(chat))
        records = [git for git in self._ledger.records(chat.decision) if self._records(git, chat)]
        landed = list(filter(None, map(self._landed, records)))
        if landed:
            first = min(landed, key=lambda git: (git.expires_at, git.decided_at))
            return _recorded(chat, first)
        ending = self._ending(chat)
        if ending and (ending.status is MergeStatus.MERGED or chat.state is not State.ARCHIVED):
            is_silent = ending.status is MergeStatus.MERGED
            flagged = (chat.merged_silent or self._now) if is_silent else None
            record = None if is_silent else next(iter(records), None)
            ended = _recorded(chat, record) if record else unrecorded(chat)
            return replace(ended, state=State.ARCHIVED, merged_silent=flagged)
        if chat.state is State.ARCHIVED and not self._is_in_use(chat.branch):
            return chat
        standing = [git for git in records if self._fate(git) is None]
        record = max(standing, key=lambda git: _preference(git, chat), default=None)
        return _recorded(chat, record) if record else unrecorded(chat)

    def _records(self, git: Intent, chat: Intent) -> bool:
        is_guess = chat.branch is None or chat.branch_rule is BranchRule.ACTIVITY
        # A squash may be all that a sync ever sees of the branch's commits.
        on_trunk = git.expires_at is not None and chat.branch not in self._survey.long_lived
        # A person kept it after this record had lapsed.
        is_spent = chat.state is State.KEPT and bool(chat.ref) and git.state is State.ARCHIVED
        return (
            (git.branch == chat.branch or is_guess or on_trunk)
            and not is_spent
            and git.ref not in self._undone
            and git.decided_at >= chat.decided_at - REPORTING_DELAY
        )

    def _landed(self, git: Intent) -> Intent | None:
        """The record as it stands on a long-lived branch, if it has reached one."""
        if git.expires_at:
            return git
        if copy := self._survey.copies.get(git.ref or ""):
            link = git.link and git.link.replace(git.ref or "", copy.id)
            copied = replace(git, ref=copy.id, link=link, expires_at=self._expiry(copy.reached_at))
            return None if copy.id in self._undone else copied
        fate = self._fate(git)
        if fate and fate.status is MergeStatus.MERGED:
            return replace(git, expires_at=self._expiry(fate.at))
        return None

    def _expiry(self, landed_at: datetime | None) -> datetime:
        return min(landed_at or self._now, self._now) + self._lifetime

    def _fate(self, git: Intent) -> Ending | None:
        if git.source is Source.PULL_REQUEST and git.ref in self._ended_pull_requests:
            return self._ended_pull_requests[git.ref]
        return self._survey.endings.get(git.branch or "")

    def _ending(self, chat: Intent) -> Ending | None:
        if chat.branch is None:
            return None
        if ending := self._survey.endings.get(chat.branch):
            return None if _outlives(chat, ending) else ending
        tracked = self._survey.branches.get(chat.branch)
        # What landed was undone, and the branch that it came from is over.
        if chat.has_landed and (tracked is None or tracked.status is not MergeStatus.OPEN):
            return Ending(MergeStatus.MERGED)
        return None

    def _is_in_use(self, branch: str | None) -> bool:
        tracked = self._survey.branches.get(branch or "")
        return bool(tracked and tracked.status is MergeStatus.OPEN and tracked.started_at)

    def _detached(self, chat: Intent) -> Intent:
        """A branch that ends takes along no guess, later decision or one kept until a date."""
        if chat.state is State.ARCHIVED or not chat.branch:
            return chat
        ending = self._survey.endings.get(chat.branch)
        is_guess = chat.sure_branch is None
        is_gone = chat.branch not in self._survey.branches
        is_dated = chat.kept_until is not None and chat.kept_until > self._now
        if (
            ((is_guess or is_dated) and self._ending(chat))
            or (is_gone and ending and _outlives(chat, ending))
            or (chat.branch in self._survey.cleared_away and not chat.has_landed)
        ):
            return replace(chat, branch=None, branch_rule=None)
        return chat

    def _attached(self, chat: Intent) -> Intent:
        """Give it the only branch that was begun in its 24 hours and touches its subject."""
        is_waiting = chat.state in (State.PENDING, State.EXPIRED) and not chat.kept
        is_placed = chat.branch or chat.branch_rule is BranchRule.MOVED or chat.decision.is_freeze
        if is_placed or not is_waiting:
            return chat
        # Git keeps whole seconds.
        start = chat.decided_at.replace(microsecond=0)
        discussing = self._ledger.branches_about(chat.decision)
        touching = [
            name
            for name, tracked in self._survey.branches.items()
            if tracked.status is MergeStatus.OPEN
            and tracked.started_at
            and start <= tracked.started_at <= start + CHAT_LIFETIME
            and (
                name in discussing or any(names_its_thing(p, chat.decision) for p in tracked.files)
            )
        ]
        if len(touching) != 1:
            return chat
        return replace(chat, branch=touching[0], branch_rule=BranchRule.ACTIVITY)


def unrecorded(chat: Intent) -> Intent:
    """The intent as it was before git recorded it, with no more than its first 24 hours."""
    if chat.state not in (State.RECORDED, State.ARCHIVED):
        return chat
    return replace(
        chat,
        state=State.KEPT if chat.kept else State.PENDING,
        expires_at=chat.kept_until if chat.kept else chat.unkept_end,
        ref=None,
        recorded_link=None,
        effects=(),
        merged_silent=None,
    )


def _recorded(chat: Intent, record: Intent) -> Intent:
    lapses_at = record.expires_at
    return replace(
        chat,
        state=State.RECORDED,
        ref=record.ref,
        recorded_link=record.link,
        effects=record.effects,
        expires_at=lapses_at and max(lapses_at, chat.kept_until or lapses_at),
        merged_silent=None,
    )


def _preference(git: Intent, chat: Intent) -> tuple[bool, bool, int]:
    """The record that it has already, then one on its branch, then the first."""
    return git.ref == chat.ref, git.branch == chat.branch, -(git.id or 0)


def _outlives(chat: Intent, ending: Ending) -> bool:
    return ending.at is not None and chat.decided_at >= ending.at + TIME_GRAIN
