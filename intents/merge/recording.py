"""What git means for each chat intent: its branch, whether it is recorded, and when it ends."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from intents.history.records import Status, Survey
from intents.match.words import core_words, names_its_thing
from intents.merge.agreement import agrees, same_subject
from intents.model import CHAT_LIFETIME, BranchRule, Decision, Intent, Source, State

# People report what they have just pushed. An older commit is an earlier change.
REPORTING_DELAY = timedelta(hours=2)
# Between the chat platform's clock and the forge's.
CLOCK_SKEW = timedelta(minutes=1)


class Recorder:
    """Weighs chat intents against a repository's intents from commits and pull requests."""

    def __init__(
        self,
        from_git: Iterable[Intent],
        survey: Survey,
        ended_pull_requests: Mapping[int, Status],
        now: datetime,
    ) -> None:
        self._survey = survey
        self._ended = {str(number): status for number, status in ended_pull_requests.items()}
        self._now = now
        self._by_word: defaultdict[str, list[Intent]] = defaultdict(list)
        for intent in from_git:
            for word in _words(intent.decision):
                self._by_word[word].append(intent)

    def revised(self, chat: Intent) -> Intent:
        """The chat intent as it should now be stored."""
        related = [git for word in sorted(_words(chat.decision)) for git in self._by_word[word]]
        chat = self._attached(chat, related)
        ending = self._survey.endings.get(chat.branch or "")
        if ending and ending.at and chat.decided_at > ending.at + CLOCK_SKEW:
            ending = None
        records = [git for git in related if self._records(git, chat, is_ending=bool(ending))]
        record = max(records, key=lambda git: self._preference(git, chat), default=None)
        if record is None:
            revised = unrecorded(chat)
        else:
            revised = replace(
                chat,
                state=State.RECORDED,
                ref=record.ref,
                recorded_link=record.link,
                expires_at=record.expires_at,
            )
        if ending:
            silent = record is None and ending.status is Status.MERGED
            return replace(
                revised, state=State.ARCHIVED, merged_silent=self._now if silent else None
            )
        if record and self._fate(record) is Status.MERGED:
            return replace(revised, state=State.ARCHIVED)
        return revised

    def _records(self, git: Intent, chat: Intent, *, is_ending: bool) -> bool:
        is_guess = chat.branch is None or chat.branch_rule is BranchRule.ACTIVITY
        # A squash may be all that a sync ever sees of the branch's last commits.
        may_be_squash = is_ending and git.branch in self._survey.long_lived
        return (
            (git.branch == chat.branch or is_guess or may_be_squash)
            and git.decided_at >= chat.decided_at - REPORTING_DELAY
            and (is_ending or self._fate(git) is not Status.CLOSED)
            and agrees(chat.decision, git.decision)
        )

    def _preference(self, git: Intent, chat: Intent) -> tuple[bool, bool, bool, bool, int]:
        """What stays in force, then the record that it has already, then the first."""
        stays = self._fate(git) is Status.OPEN
        landed = git.expires_at is not None
        return stays, git.ref == chat.ref, git.branch == chat.branch, landed, -(git.id or 0)

    def _fate(self, git: Intent) -> Status:
        if git.source is Source.PULL_REQUEST and git.ref in self._ended:
            return self._ended[git.ref]
        ending = self._survey.endings.get(git.branch or "")
        return ending.status if ending else Status.OPEN

    def _attached(self, chat: Intent, related: Iterable[Intent]) -> Intent:
        """Give it the only branch that was begun in its 24 hours and touches its subject."""
        is_waiting = chat.state in (State.PENDING, State.EXPIRED) and not chat.confirmed
        if chat.branch or chat.branch_rule is BranchRule.MOVED or not is_waiting:
            return chat
        # Git keeps whole seconds.
        start = chat.decided_at.replace(microsecond=0)
        discussing = {git.branch for git in related if same_subject(chat.decision, git.decision)}
        touching = [
            name
            for name, tracked in self._survey.branches.items()
            if tracked.status is Status.OPEN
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
        state=State.KEPT if chat.confirmed else State.PENDING,
        expires_at=None if chat.confirmed else chat.decided_at + CHAT_LIFETIME,
        ref=None,
        recorded_link=None,
    )


def _words(decision: Decision) -> frozenset[str]:
    return core_words(decision.subjects) | core_words(decision.leaves)
