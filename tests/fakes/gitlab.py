"""GitLab on loopback, after its REST documentation of merge requests, notes and members."""

import json
from urllib.parse import quote

from tests.fakes.forge import ACCOUNTS, PROJECT, FakeForge, stamp

_ROOT = f"/projects/{quote(PROJECT, safe='')}"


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
    )

    def link(self, pull):
        return f"{self.url}/{PROJECT}/-/merge_requests/{pull.number}"

    def _list(self, request):
        query = request.query
        pulls = self.listed(query.get("state") == "opened", query.get("order_by") == "updated_at")
        return self.page(request, [self._merge_request(pull) for pull in pulls])

    def _merge_request(self, pull):
        return {
            "id": 9000 + pull.number,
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
            "web_url": self.link(pull),
            "created_at": stamp(pull.created_at),
            "updated_at": stamp(pull.updated_at),
            "closed_at": stamp(pull.ended_at) if pull.state == "closed" else None,
            "merged_at": stamp(pull.ended_at) if pull.state == "merged" else None,
        }

    def _diffs(self, request, number):
        if int(request.query.get("per_page", 20)) > 30:
            return self.reply({"message": "500 Internal Server Error"}, 500)
        flags = {"new_file": False, "renamed_file": False, "deleted_file": False}
        files = self.pulls[int(number)].files.items()
        entries = [flags | {"old_path": p, "new_path": p, "diff": text} for p, text in files]
        return self.page(request, entries)

    def _notes(self, request, number):
        return self.page(request, [_note(remark) for remark in self.pulls[int(number)].remarks])

    def _post(self, request, number):
        remark = self.remark(self.pulls[int(number)], json.loads(request.body)["body"])
        return self.reply(_note(remark), 201)

    def _put(self, request, remark_id):
        found = self.rewrite(request, remark_id)
        return self.reply(found and _note(found[1]))

    def _member(self, request, user_id):
        members = (each for each in ACCOUNTS if each.member and each.id == int(user_id))
        return self.reply(next((_user(each) | {"access_level": 30} for each in members), None))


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
