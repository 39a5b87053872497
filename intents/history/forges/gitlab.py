"""GitLab 15.7 and later. https://docs.gitlab.com/api/merge_requests/"""

import re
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

REPORTER_ACCESS = 20
# Some versions answer 500 to a page of more than 30.
# https://github.com/runatlantis/atlantis/issues/6645
DIFF_PAGE_SIZE = 20

# Lists do not flag bots. These are the names of access tokens, service accounts and usual bots.
_BOT_NAME = re.compile(r"^(?:(?:project|group)_\d+_bot|service_account_)|[-_.]bot$", re.IGNORECASE)
# A merge request is locked for the moment that it is being merged.
_STATUSES = {
    "opened": MergeStatus.OPEN,
    "locked": MergeStatus.OPEN,
    "merged": MergeStatus.MERGED,
    "closed": MergeStatus.CLOSED,
}


class _User(BaseModel):
    id: Number
    username: str

    def neutral(self) -> Author:
        return Author(str(self.id), bool(_BOT_NAME.search(self.username)))


class _MergeRequest(BaseModel):
    iid: Number
    state: Literal["opened", "locked", "merged", "closed"]
    title: str
    description: str | None = None
    author: _User | None = None
    source_branch: Name
    target_branch: Name
    sha: Name | None = None
    source_project_id: int | None = None
    target_project_id: int
    web_url: Link
    created_at: Moment
    updated_at: Moment
    closed_at: Moment | None = None
    merged_at: Moment | None = None

    def neutral(self) -> PullRequest:
        return PullRequest(
            tracked=TrackedPullRequest(
                number=self.iid,
                branch=self.source_branch,
                head=self.sha or "",
                status=_STATUSES[self.state],
                updated_at=self.updated_at,
                ended_at=self.merged_at or self.closed_at,
            ),
            base=self.target_branch,
            title=self.title,
            description=self.description or "",
            author=self.author.neutral() if self.author else None,
            from_fork=self.source_project_id != self.target_project_id,
            created_at=self.created_at,
            link=self.web_url,
        )


class _Position(BaseModel):
    new_path: Name | None = None


class _Note(BaseModel):
    id: Number
    body: str | None = None
    author: _User | None = None
    created_at: Moment
    system: bool = False
    internal: bool | None = None
    position: _Position | None = None


class _Diff(BaseModel):
    old_path: Name
    new_path: Name
    new_file: bool
    deleted_file: bool


class _Member(BaseModel):
    access_level: int


class GitLab:
    def __init__(self, client: Client, project: str) -> None:
        self._client = client
        self._project = f"projects/{quote(project, safe='')}"
        self._root = f"{self._project}/merge_requests"

    def latest(self, etag: str | None) -> PullRequestListing | None:
        order = {"state": "all", "order_by": "updated_at", "sort": "desc"}
        page = self._client.first_page(self._root, order, etag)
        if page.status_code == HTTPStatus.NOT_MODIFIED:
            return None
        requests = self._client.items(page, _MergeRequest)
        return PullRequestListing(map(_MergeRequest.neutral, requests), page.headers.get("ETag"))

    def still_open(self) -> Iterable[PullRequest]:
        requests = self._client.every(self._root, _MergeRequest, {"state": "opened"})
        return map(_MergeRequest.neutral, requests)

    def comments(self, number: int) -> Iterator[Comment]:
        path = f"{self._root}/{number}/notes"
        for note in self._client.every(path, _Note, {"sort": "asc"}):
            if note.body and not note.system and not note.internal:
                yield Comment(
                    id=note.id,
                    body=note.body,
                    author=note.author.neutral() if note.author else None,
                    written_at=note.created_at,
                    anchor=f"note_{note.id}",
                    file=note.position.new_path if note.position else None,
                )

    def changes(self, number: int) -> Iterator[PathChange]:
        path = f"{self._root}/{number}/diffs"
        for file in self._client.every(path, _Diff, {"per_page": DIFF_PAGE_SIZE}):
            yield PathChange(
                None if file.new_file else file.old_path,
                None if file.deleted_file else file.new_path,
            )

    def has_member(self, key: str) -> bool:
        try:
            member = self._client.one("GET", f"{self._project}/members/all/{key}", _Member)
        except RefusedError:
            return False
        return member.access_level >= REPORTER_ACCESS

    def post_comment(self, number: int, body: str) -> int:
        return self._client.one("POST", f"{self._root}/{number}/notes", _Note, {"body": body}).id

    def edit_comment(self, number: int, comment_id: int, body: str) -> None:
        self._client.one("PUT", f"{self._root}/{number}/notes/{comment_id}", _Note, {"body": body})
