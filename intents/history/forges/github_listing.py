"""Lists a GitHub organisation. https://docs.github.com/en/graphql

One query tells of pushes and pull requests alike, where REST needs a request a repository.
"""

from datetime import datetime
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from intents.history.forges.client import MAX_PAGES, Client, Moment, Name, Number
from intents.history.forges.forge import ForgeError
from intents.history.forges.listing import Listed, Listing, path_below

# GitHub stops a query after ten seconds, so pages are short.
PAGE_SIZE = 50
QUERY = """
query($owner: String!, $size: Int!, $after: String) {
  repositoryOwner(login: $owner) {
    repositories(
      first: $size, after: $after, ownerAffiliations: [OWNER],
      orderBy: {field: CREATED_AT, direction: ASC}
    ) {
      pageInfo { hasNextPage endCursor }
      nodes {
        databaseId nameWithOwner isArchived isFork pushedAt
        defaultBranchRef { name target { oid } }
        refs(refPrefix: "refs/heads/") { totalCount }
        pullRequests(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) {
          nodes { updatedAt }
        }
      }
    }
  }
}
"""

_Node = TypeVar("_Node")


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Nodes(_Shape, Generic[_Node]):
    # One that could not be read is null.
    nodes: list[_Node | None]


class _Commit(_Shape):
    oid: Name


class _Ref(_Shape):
    name: Name
    target: _Commit | None


class _Count(_Shape):
    total_count: int


class _Pull(_Shape):
    updated_at: Moment


class _Repository(_Shape):
    database_id: Number
    name_with_owner: Name
    is_archived: bool
    is_fork: bool
    pushed_at: Moment | None
    default_branch_ref: _Ref | None
    refs: _Count | None
    pull_requests: _Nodes[_Pull]

    def neutral(self, path: str, now: datetime) -> Listed:
        changes = (pull.updated_at if pull else now for pull in self.pull_requests.nodes)
        # The count shows a deleted branch, whatever pushedAt does.
        pushes = self.model_dump_json(include={"pushed_at", "default_branch_ref", "refs"})
        return Listed(
            id=self.database_id,
            path=path,
            is_archived=self.is_archived,
            is_fork=self.is_fork,
            pushes=pushes if self.refs else None,
            pulls_changed_at=next(changes, None),
        )


class _PageInfo(_Shape):
    has_next_page: bool
    end_cursor: Name | None


class _Page(_Nodes[_Repository]):
    page_info: _PageInfo


class _Owner(_Shape):
    repositories: _Page


class _Data(_Shape):
    repository_owner: _Owner | None = None


class _Fault(_Shape):
    type: Annotated[str, Field(pattern=r"^\w{1,60}$")] = "an error"


class _Reply(_Shape):
    data: _Data | None = None
    errors: list[_Fault] = []


def list_organization(client: Client, owner: str, now: datetime) -> Listing:
    """Raises ForgeError."""
    # Beside `/api/v3` on Enterprise Server, and at the top of the API elsewhere.
    address = client.api_url.rstrip("/").removesuffix("/v3") + "/graphql"
    listing, cursor = Listing(), None
    for _ in range(MAX_PAGES):
        variables = {"owner": owner, "size": PAGE_SIZE, "after": cursor}
        reply = client.one("POST", address, _Reply, {"query": QUERY, "variables": variables})
        if reply.errors:
            listing.problem = (
                f"GitHub answered {reply.errors[0].type} to part of the listing; "
                "check the token's access to Contents and Pull requests, and single sign-on"
            )
        if not (reply.data and reply.data.repository_owner):
            raise ForgeError(listing.problem or f"GitHub has no organisation or user {owner}")
        page = reply.data.repository_owner.repositories
        for node in page.nodes:
            if node and (path := path_below(owner, node.name_with_owner)):
                listing.repositories[node.database_id] = node.neutral(path, now)
            else:
                listing.problem = listing.problem or "GitHub listed a repository without its name"
        if not page.page_info.has_next_page:
            return listing
        cursor = page.page_info.end_cursor
    raise ForgeError(f"{owner} has more than {MAX_PAGES * PAGE_SIZE:,} repositories")
