"""GitHub and GitHub Enterprise Server. https://docs.github.com/en/rest/pulls"""

from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel

from intents.history.forges.client import Client, Link, Moment, Name, Number
from intents.history.forges.forge import (
    Author,
    Comment,
    PullRequest,
    PullRequestListing,
    RefusedError,
)
from intents.history.records import MergeStatus, TrackedPullRequest
from intents.keys import PathChange

API_VERSION = "2022-11-28"

_TEAM = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})
# Anyone can read a public repository, so `read` shows nothing.
_TEAM_PERMISSIONS = frozenset({"admin", "write"})
_WITHDRAWN_REVIEWS = frozenset({"PENDING", "DISMISSED"})


class _Identified(BaseModel):
    id: Number


class _User(BaseModel):
    login: Name
    type: str


class _Written(_Identified):
    user: _User | None = None
    author_association: str = "NONE"
    body: str | None = None
    html_url: Link

    @property
    def author(self) -> Author | None:
        if self.user is None:
            return None
        # An app can write only where it was installed.
        is_app = self.user.type == "Bot"
        return Author(self.user.login, is_app, is_app or self.author_association in _TEAM)


class _End(BaseModel):
    ref: Name
    sha: Name
    # Null for a deleted fork.
    repo: _Identified | None = None


class _Pull(_Written):
    number: Number
    state: Literal["open", "closed"]
    title: str
    head: _End
    base: _End
    created_at: Moment
    updated_at: Moment
    closed_at: Moment | None = None
    merged_at: Moment | None = None

    def neutral(self) -> PullRequest:
        return PullRequest(
            tracked=TrackedPullRequest(
                number=self.number,
                branch=self.head.ref,
                head=self.head.sha,
                status=MergeStatus.MERGED if self.merged_at else MergeStatus(self.state),
                updated_at=self.updated_at,
                ended_at=self.merged_at or self.closed_at,
            ),
            base=self.base.ref,
            title=self.title,
            description=self.body or "",
            author=self.author,
            from_fork=self.head.repo is None or self.head.repo != self.base.repo,
            created_at=self.created_at,
            link=self.html_url,
        )


class _Remark(_Written):
    """An inline comment, a review or a comment in the conversation."""

    created_at: Moment | None = None
    submitted_at: Moment | None = None
    state: str | None = None
    path: Name | None = None


class _ChangedFile(BaseModel):
    filename: Name
    previous_filename: Name | None = None
    status: str
    # Absent for a binary or very large file.


class _Permission(BaseModel):
    permission: str


def speak_github(client: Client) -> None:
    client.headers["Accept"] = "application/vnd.github+json"
    client.headers["X-GitHub-Api-Version"] = API_VERSION


class GitHub:
    def __init__(self, client: Client, project: str) -> None:
        speak_github(client)
        self._client = client
        self._root = f"repos/{quote(project)}"

    def latest(self, etag: str | None) -> PullRequestListing | None:
        order = {"state": "all", "sort": "updated", "direction": "desc"}
        page = self._client.first_page(f"{self._root}/pulls", order, etag)
        if page.status_code == HTTPStatus.NOT_MODIFIED:
            return None
        pulls = self._client.items(page, _Pull)
        return PullRequestListing(map(_Pull.neutral, pulls), page.headers.get("ETag"))

    def still_open(self) -> Iterable[PullRequest]:
        pulls = self._client.every(f"{self._root}/pulls", _Pull, {"state": "open"})
        return map(_Pull.neutral, pulls)

    def comments(self, number: int) -> Iterator[Comment]:
        places = f"issues/{number}/comments", f"pulls/{number}/reviews", f"pulls/{number}/comments"
        for place in places:
            for remark in self._client.every(f"{self._root}/{place}", _Remark):
                written_at = remark.created_at or remark.submitted_at
                if remark.body and written_at and remark.state not in _WITHDRAWN_REVIEWS:
                    yield Comment(
                        id=remark.id,
                        body=remark.body,
                        author=remark.author,
                        written_at=written_at,
                        anchor=remark.html_url.partition("#")[2],
                        file=remark.path,
                    )

    def changes(self, number: int) -> Iterator[PathChange]:
        for file in self._client.every(f"{self._root}/pulls/{number}/files", _ChangedFile):
            yield PathChange(
                None if file.status == "added" else file.previous_filename or file.filename,
                None if file.status == "removed" else file.filename,
            )

    def has_member(self, key: str) -> bool:
        # author_association hides those whose membership of the organisation is private.
        path = f"{self._root}/collaborators/{quote(key, safe='')}/permission"
        try:
            return self._client.one("GET", path, _Permission).permission in _TEAM_PERMISSIONS
        except RefusedError:
            return False

    def post_comment(self, number: int, body: str) -> int:
        path = f"{self._root}/issues/{number}/comments"
        return self._client.one("POST", path, _Identified, {"body": body}).id

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        path = f"{self._root}/issues/comments/{comment_id}"
        self._client.one("PATCH", path, _Identified, {"body": body})
