"""GitHub Enterprise Server on loopback, after its REST description and GraphQL schema."""

import json

from tests.fakes.forge import PROJECT, FakeForge, stamp
from tests.fakes.forge_projects import ACCOUNTS

_ROOT = "/api/v3/repos/(?P<project>[^/]+/[^/]+)"


class FakeGitHub(FakeForge):
    kind = "github"
    api_path = "/api/v3"
    routes = (
        ("GET", rf"{_ROOT}/pulls", "_list"),
        ("GET", rf"{_ROOT}/pulls/(\d+)/files", "_files"),
        ("GET", rf"{_ROOT}/pulls/(\d+)/reviews", "_reviews"),
        ("GET", rf"{_ROOT}/pulls/(\d+)/comments", "_inline_comments"),
        ("GET", rf"{_ROOT}/issues/(\d+)/comments", "_conversation"),
        ("POST", rf"{_ROOT}/issues/(\d+)/comments", "_post"),
        ("PATCH", rf"{_ROOT}/issues/comments/(\d+)", "_patch"),
        ("GET", rf"{_ROOT}/collaborators/([^/]+)/permission", "_permission"),
        ("POST", "/api/graphql", "_repositories"),
    )
    # The tests' own app, if they register one.
    app = None
    # The paths that a listing answers with null and an error.
    unreadable = ()

    def link(self, pull, path=PROJECT):
        return f"{self.url}/{path}/pull/{pull.number}"

    def accepts(self, token):
        return super().accepts(token) or bool(self.app and self.app.accepts(token))

    def serve_api(self, request):
        return (self.app and self.app.answer(request)) or super().serve_api(request)

    def _repositories(self, request):
        asked = json.loads(request.body)["variables"]
        if not any(each.path.startswith(f"{asked['owner']}/") for each in self.projects):
            return self.reply({"data": {"repositoryOwner": None}})
        later = [p for p in self.visible(asked["owner"]) if p.id > int(asked["after"] or 0)]
        page = later[: min(asked["size"], self.page_limit)]
        nodes = [None if each.path in self.unreadable else _node(each) for each in page]
        more = {"hasNextPage": page != later, "endCursor": str(page[-1].id) if page else None}
        data = {"repositoryOwner": {"repositories": {"pageInfo": more, "nodes": nodes}}}
        errors = {"errors": [{"type": "FORBIDDEN", "message": "No"}]} if None in nodes else {}
        return self.reply({"data": data} | errors)

    def _list(self, request):
        query = request.query
        pulls = request.project.listed(
            query.get("state", "open") == "open", query.get("sort") == "updated"
        )
        return self.page(request, [self._pull(request, pull) for pull in pulls])

    def _pull(self, request, pull):
        return _written_by(pull.author) | {
            "id": 9000 + pull.number,
            "number": pull.number,
            "state": "open" if pull.state == "open" else "closed",
            "title": pull.title,
            "body": pull.body,
            "html_url": self.link(pull, request.project.path),
            "head": {"ref": pull.branch, "sha": pull.head, "repo": {"id": 2 if pull.fork else 1}},
            "base": {"ref": pull.base, "sha": "0" * 40, "repo": {"id": 1}},
            "created_at": stamp(pull.created_at),
            "updated_at": stamp(pull.updated_at),
            "closed_at": stamp(pull.ended_at),
            "merged_at": stamp(pull.ended_at) if pull.state == "merged" else None,
        }

    def _files(self, request, number):
        files = request.project.pulls[int(number)].files.items()
        entries = [{"filename": path, "status": "modified", "patch": text} for path, text in files]
        return self.page(request, entries)

    def _reviews(self, request, number):
        return self._remarks(request, number, "review", "unpublished")

    def _inline_comments(self, request, number):
        return self._remarks(request, number, "inline")

    def _conversation(self, request, number):
        return self._remarks(request, number, "conversation")

    def _remarks(self, request, number, *kinds):
        pull = request.project.pulls[int(number)]
        return self.page(
            request, [self._remark(request, pull, r) for r in pull.remarks if r.kind in kinds]
        )

    def _remark(self, request, pull, remark):
        at = stamp(remark.at)
        anchor, particular = {
            "conversation": ("issuecomment-", {"created_at": at}),
            "inline": ("discussion_r", {"created_at": at, "path": remark.path}),
            "review": ("pullrequestreview-", {"submitted_at": at, "state": "COMMENTED"}),
            "unpublished": ("pullrequestreview-", {"state": "PENDING"}),
        }[remark.kind]
        link = f"{self.link(pull, request.project.path)}#{anchor}{remark.id}"
        common = {"id": remark.id, "body": remark.body, "html_url": link}
        return _written_by(remark.author) | common | particular

    def _post(self, request, number):
        pull = request.project.pulls[int(number)]
        remark = request.project.remark(pull, json.loads(request.body)["body"])
        return self.reply(self._remark(request, pull, remark), 201)

    def _patch(self, request, remark_id):
        found = request.project.rewrite(remark_id, json.loads(request.body)["body"])
        return self.reply(found and self._remark(request, *found))

    def _permission(self, request, login):
        is_member = any(account.member and account.name == login for account in ACCOUNTS)
        permission = "write" if is_member else "read"
        return self.reply({"permission": permission, "role_name": permission})


def _node(project):
    pushed_at, heads = project.pushes()
    newest = project.listed(only_open=False, by_update=True)[:1]
    return {
        "databaseId": project.id,
        "nameWithOwner": project.path,
        "isArchived": project.is_archived,
        "isFork": project.is_fork,
        "pushedAt": stamp(pushed_at),
        "defaultBranchRef": {"name": "main", "target": {"oid": heads["main"]}} if heads else None,
        "refs": {"totalCount": len(heads)},
        "pullRequests": {"nodes": [{"updatedAt": stamp(pull.updated_at)} for pull in newest]},
    }


def _written_by(account):
    shown = account.member and not account.hidden and not account.bot
    return {
        "user": {"id": account.id, "login": account.name, "type": "Bot" if account.bot else "User"},
        "author_association": "MEMBER" if shown else "CONTRIBUTOR",
    }
