"""What a sync needs from GitHub or GitLab, in neutral terms."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from intents.errors import AnchorsError
from intents.history.records import TrackedPullRequest
from intents.keys import PathChange

# Opens the comment that lists silent decisions, so that it is never read back as a review.
COMMENT_MARKER = "<!-- intent-anchors -->"
# Likewise for the comment that summarises a pull request with no description.
SUMMARY_MARKER = "<!-- intent-anchors summary -->"


class ForgeError(AnchorsError):
    """The forge could not be reached, refused, or made no sense."""


class BadTokenError(ForgeError):
    """The forge does not know the token."""


class RefusedError(ForgeError):
    """One thing is missing or forbidden, though the token is good."""


class RateLimitError(ForgeError):
    def __init__(self, retry_at: datetime) -> None:
        super().__init__(f"the forge's rate limit holds until {retry_at:%Y-%m-%d %H:%M:%S} UTC")
        self.retry_at = retry_at


@dataclass(frozen=True, slots=True)
class Author:
    # What the forge looks a member up by.
    key: str
    is_bot: bool
    # The reply itself shows that the team let the author in.
    is_member: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class PullRequest:
    tracked: TrackedPullRequest
    # The branch that it would merge into.
    base: str
    title: str = field(repr=False)
    description: str = field(repr=False)
    author: Author | None
    from_fork: bool
    created_at: datetime
    link: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Comment:
    id: int
    body: str = field(repr=False)
    author: Author | None
    written_at: datetime
    # Follows the pull request's link.
    anchor: str
    file: str | None = None


@dataclass(frozen=True, slots=True)
class PullRequestListing:
    # Later pages are requested only as they are reached.
    pull_requests: Iterable[PullRequest]
    etag: str | None


class Forge(Protocol):
    """Every method raises ForgeError."""

    def latest(self, etag: str | None) -> PullRequestListing | None:
        """All pull requests, the last changed first. None if the ETag still holds."""

    def still_open(self) -> Iterable[PullRequest]: ...

    def comments(self, number: int) -> Iterator[Comment]: ...

    def changes(self, number: int) -> Iterator[PathChange]: ...

    def has_member(self, key: str) -> bool: ...

    def post_comment(self, number: int, body: str) -> int:
        """Returns the comment's id."""

    def edit_comment(self, number: int, comment_id: int, body: str) -> None: ...
