"""GitLab on loopback, after its REST documentation of groups, merge requests and members."""

import json
from datetime import timedelta
from urllib.parse import unquote

from tests.fakes.forge import PROJECT, FakeForge, stamp
from tests.fakes.forge_projects import ACCOUNTS

_ROOT = "/api/v4/projects/(?P<project>[^/]+)"


class FakeGitLab(FakeForge):
    kind = "gitlab"
    api_path = "/api/v4"
    routes = (
        ("GET", rf"{_ROOT}/merge_requests", "_list"),
        ("GET", rf"{_ROOT}/merge_requests/(\d+)/diffs", "_diffs"),
        ("GET", rf"{_ROOT}/merge_requests/(\d+)/notes", "_notes"),
        ("POST", rf"{_ROOT}/merge_requests/(\d+)/notes", "_post"),
        ("PUT", rf"{_ROOT}/merge_requests/\d+/notes/(\d+)", "_put"),
        ("GET", rf"{_ROOT}/members/all/(\d+)", "_member"),
        ("GET", r"/api/v4/groups/([^/]+)/projects", "_projects"),
        ("GET", r"/api/v4/groups/([^/]+)/merge_requests", "_group_requests"),
    )

    def link(self, pull, path=PROJECT):
        return f"{self.url}/{path}/-/merge_requests/{pull.number}"

    def _projects(self, request, quoted):
        group, is_deep = unquote(quoted), request.query.get("include_subgroups") == "true"
        if not any(each.path.startswith(f"{group}/") for each in self.projects):
            return self.reply(None)
        found = [p for p in self.visible(group) if is_deep or p.path.rpartition("/")[0] == group]
        return self.page(request, list(map(_project, found)))

    def _group_requests(self, request, quoted):
        projects = self.visible(unquote(quoted))
        found = [self._merge_request(p, pull) for p in projects for pull in p.pulls.values()]
        return self.page(request, sorted(found, key=lambda each: each["updated_at"], reverse=True))

    def _list(self, request):
        query = request.query
        pulls = request.project.listed(
            query.get("state") == "opened", query.get("order_by") == "updated_at"
        )
        return self.page(request, [self._merge_request(request.project, pull) for pull in pulls])

    def _merge_request(self, project, pull):
        return {
            "id": 9000 + pull.number,
            "project_id": project.id,
            "iid": pull.number,
            "state": "opened" if pull.state == "open" else pull.state,
            "title": pull.title,
            "description": pull.body,
            "author": _user(pull.author),
            "source_branch": pull.branch,
            "target_branch": pull.base,
            "sha": pull.head,
            "source_project_id": 2 if pull.fork else 1,
            "target_project_id": 1,
            "web_url": self.link(pull, project.path),
            "created_at": stamp(pull.created_at),
            "updated_at": stamp(pull.updated_at),
            "closed_at": stamp(pull.ended_at) if pull.state == "closed" else None,
            "merged_at": stamp(pull.ended_at) if pull.state == "merged" else None,
        }

    def _diffs(self, request, number):
        if int(request.query.get("per_page", 20)) > 30:
            return self.reply({"message": "500 Internal Server Error"}, 500)
        flags = {"new_file": False, "renamed_file": False, "deleted_file": False}
        files = request.project.pulls[int(number)].files.items()
        entries = [flags | {"old_path": p, "new_path": p, "diff": text} for p, text in files]
        return self.page(request, entries)

    def _notes(self, request, number):
        return self.page(
            request, [_note(remark) for remark in request.project.pulls[int(number)].remarks]
        )

    def _post(self, request, number):
        remark = request.project.remark(
            request.project.pulls[int(number)], json.loads(request.body)["body"]
        )
        return self.reply(_note(remark), 201)

    def _put(self, request, remark_id):
        found = request.project.rewrite(remark_id, json.loads(request.body)["body"])
        return self.reply(found and _note(found[1]))

    def _member(self, request, user_id):
        members = (each for each in ACCOUNTS if each.member and each.id == int(user_id))
        return self.reply(next((_user(each) | {"access_level": 30} for each in members), None))


def _project(project):
    active_at, heads = project.pushes(at_most_every=timedelta(hours=1))
    return ({"forked_from_project": {"id": 1}} if project.is_fork else {}) | {
        "id": project.id,
        "path_with_namespace": project.path,
        "archived": project.is_archived,
        "default_branch": "main" if heads else None,
        "last_activity_at": stamp(active_at),
    }


def _user(account):
    return {"id": account.id, "username": account.name, "state": "active"}


def _note(remark):
    position = {"position": {"new_path": remark.path}} if remark.kind == "inline" else {}
    return position | {
        "id": remark.id,
        "body": remark.body,
        "author": _user(remark.author),
        "created_at": stamp(remark.at),
        "system": False,
        "internal": remark.kind == "unpublished",
    }
