"""Lists a GitLab group and its subgroups. https://docs.gitlab.com/api/groups/#list-projects"""

from datetime import datetime, timedelta
from urllib.parse import quote

from pydantic import BaseModel

from intents.history.forges.client import Client, Moment, Name, Number
from intents.history.forges.listing import Listed, Listing, path_below

# GitLab moves last_activity_at at most once an hour, so within that time it hides a push.
BLIND_TIME = timedelta(minutes=65)

_PROJECTS = {"include_subgroups": "true", "with_shared": "false", "order_by": "id", "sort": "asc"}
_REQUESTS = {"state": "all", "scope": "all", "order_by": "updated_at", "sort": "desc"}


class _Project(BaseModel):
    id: Number
    path_with_namespace: Name
    archived: bool = False
    # A deleted project stays listed for some days, under another path.
    marked_for_deletion_on: str | None = None
    forked_from_project: dict[str, object] | None = None
    repository_access_level: str = "enabled"
    default_branch: Name | None = None
    last_activity_at: Moment

    @property
    def is_shut(self) -> bool:
        has_code = self.repository_access_level != "disabled"
        return self.archived or bool(self.marked_for_deletion_on) or not has_code


class _MergeRequest(BaseModel):
    project_id: Number
    updated_at: Moment


def list_group(client: Client, group: str, now: datetime) -> Listing:
    """Raises ForgeError."""
    root = f"groups/{quote(group, safe='')}"
    projects = list(client.every(f"{root}/projects", _Project, _PROJECTS))
    page = client.first_page(f"{root}/merge_requests", _REQUESTS)
    newest_first = client.parse(page, list[_MergeRequest])
    changed_at = {each.project_id: each.updated_at for each in reversed(newest_first)}
    # What is on later pages changed no later than the last of this one.
    others_at = newest_first[-1].updated_at if newest_first and "next" in page.links else None
    listing = Listing()
    for project in projects:
        if not (path := path_below(group, project.path_with_namespace)):
            listing.problem = f"GitLab lists projects outside {group}; set the group's new address"
            continue
        is_blind = now < project.last_activity_at + BLIND_TIME
        listing.repositories[project.id] = Listed(
            id=project.id,
            path=path,
            is_archived=project.is_shut,
            is_fork=project.forked_from_project is not None,
            pushes=None if is_blind else f"{project.last_activity_at} {project.default_branch}",
            pulls_changed_at=changed_at.get(project.id, others_at),
        )
    return listing
