"""Reads the pull requests that changed since the last poll, and only what the team wrote."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from itertools import chain, islice, takewhile
from typing import TYPE_CHECKING

from intents.history.forges.forge import (
    COMMENT_MARKER,
    SUMMARY_MARKER,
    Author,
    Forge,
    ForgeError,
    PullRequest,
    RateLimitError,
)
from intents.history.records import (
    MAX_FILES,
    MergeStatus,
    Poll,
    PollPosition,
    TrackedPullRequest,
)

if TYPE_CHECKING:
    from intents.history.reading import IntentReader

# GitLab moves updated_at at most once a minute for comments, and either forge may list a change
# late. So what changed within this time is read again.
SETTLING_TIME = timedelta(minutes=2)
MAX_FAILURES = 5


class Poller:
    def __init__(
        self,
        forge: Forge,
        known: Mapping[int, TrackedPullRequest],
        reader: Callable[[], "IntentReader"],
        now: datetime,
    ) -> None:
        self._forge = forge
        self._known = known
        self._reader = reader
        self._now = now
        self._has_member = cache(forge.has_member)

    def poll(self, position: PollPosition, since: datetime) -> Poll:
        """The first poll reads every open pull request, and those that ended after `since`.

        After a failure, what was read is kept and the position stays, so the next poll resumes.
        """
        if position.retry_at and position.retry_at > self._now:
            return Poll(position, failure=str(RateLimitError(position.retry_at)))
        poll = Poll(replace(position, retry_at=None))
        try:
            self._read_changed(poll, since)
        except ForgeError as error:
            poll.failure = str(error)
            if isinstance(error, RateLimitError):
                poll.position = replace(position, retry_at=error.retry_at)
        return poll

    def _read_changed(self, poll: Poll, since: datetime) -> None:
        start = poll.position.updated_at
        listing = self._forge.latest(poll.position.etag)
        if listing is None:
            return
        oldest = (start or since) - SETTLING_TIME
        recent = list(takewhile(lambda p: p.tracked.updated_at >= oldest, listing.pull_requests))
        pulls: Iterable[PullRequest] = recent
        if start is None:
            pulls = chain(recent, self._forge.still_open())
        self._read_each(pulls, poll)
        # A date in the future must not hide the changes made until then.
        newest = max([start or since, *(min(p.tracked.updated_at, self._now) for p in recent)])
        settled = all(pull.settled for pull in poll.pull_requests.values())
        poll.position = PollPosition(newest, listing.etag if settled else None)

    def _read_each(self, pulls: Iterable[PullRequest], poll: Poll) -> None:
        """One that the forge cannot serve, such as a huge one, does not hold up the others."""
        failures: dict[int, ForgeError] = {}
        for pull in pulls:
            number = pull.tracked.number
            if pull.from_fork or number in poll.pull_requests or number in failures:
                continue
            try:
                self._read(pull, poll)
            except ForgeError as error:
                failures[number] = error
                if isinstance(error, RateLimitError) or len(failures) == MAX_FAILURES:
                    raise
        if failures:
            raise next(iter(failures.values()))

    def _read(self, pull: PullRequest, poll: Poll) -> None:
        tracked = pull.tracked
        before = self._known.get(tracked.number)
        if before == replace(tracked, settled=True):
            return
        # Anyone may open a pull request between two branches of a public repository.
        if not (before or self._is_insider(pull.author)):
            return
        is_open = tracked.status is MergeStatus.OPEN
        just_merged = tracked.status is MergeStatus.MERGED and not (
            before and before.status is MergeStatus.MERGED
        )
        if (is_open or just_merged) and self._is_team(pull.author):
            changes = list(islice(self._forge.changes(tracked.number), MAX_FILES))
            reviews = [
                comment
                for comment in self._forge.comments(tracked.number)
                if not comment.body.startswith((COMMENT_MARKER, SUMMARY_MARKER))
                and self._is_team(comment.author)
            ]
            written_at = tracked.updated_at if before else pull.created_at
            found = self._reader().pull_request(pull, changes, reviews, written_at)
            poll.intents[tracked.number] = found
        poll.bases[tracked.number] = pull.base
        settled = not is_open or tracked.updated_at + SETTLING_TIME < self._now
        poll.pull_requests[tracked.number] = replace(tracked, settled=settled)

    def _is_team(self, author: Author | None) -> bool:
        return author is not None and not author.is_bot and self._is_insider(author)

    def _is_insider(self, author: Author | None) -> bool:
        return author is not None and (author.is_member or self._has_member(author.key))
