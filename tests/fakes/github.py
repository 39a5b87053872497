"""GitHub Enterprise Server on loopback, after github/rest-api-description."""

import json

from tests.fakes.forge import ACCOUNTS, PROJECT, FakeForge, stamp

_ROOT = f"/repos/{PROJECT}"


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
    )

    def link(self, pull):
        return f"{self.url}/{PROJECT}/pull/{pull.number}"

    def _list(self, request):
        query = request.query
        pulls = self.listed(query.get("state", "open") == "open", query.get("sort") == "updated")
        return self.page(request, [self._pull(pull) for pull in pulls])

    def _pull(self, pull):
        return _written_by(pull.author) | {
            "id": 9000 + pull.number,
            "number": pull.number,
            "state": "open" if pull.state == "open" else "closed",
            "title": pull.title,
            "body": pull.body,
            "html_url": self.link(pull),
            "head": {"ref": pull.branch, "sha": pull.head, "repo": {"id": 2 if pull.fork else 1}},
            "base": {"ref": pull.base, "sha": "0" * 40, "repo": {"id": 1}},
            "created_at": stamp(pull.created_at),
            "updated_at": stamp(pull.updated_at),
            "closed_at": stamp(pull.ended_at),
            "merged_at": stamp(pull.ended_at) if pull.state == "merged" else None,
        }

    def _files(self, request, number):
        files = self.pulls[int(number)].files.items()
        entries = [{"filename": path, "status": "modified", "patch": text} for path, text in files]
        return self.page(request, entries)

    def _reviews(self, request, number):
        return self._remarks(request, number, "review", "unpublished")

    def _inline_comments(self, request, number):
        return self._remarks(request, number, "inline")

    def _conversation(self, request, number):
        return self._remarks(request, number, "conversation")

    def _remarks(self, request, number, *kinds):
        pull = self.pulls[int(number)]
        return self.page(request, [self._remark(pull, r) for r in pull.remarks if r.kind in kinds])

    def _remark(self, pull, remark):
        at = stamp(remark.at)
        anchor, particular = {
            "conversation": ("issuecomment-", {"created_at": at}),
            "inline": ("discussion_r", {"created_at": at, "path": remark.path}),
            "review": ("pullrequestreview-", {"submitted_at": at, "state": "COMMENTED"}),
            "unpublished": ("pullrequestreview-", {"state": "PENDING"}),
        }[remark.kind]
        link = f"{self.link(pull)}#{anchor}{remark.id}"
        common = {"id": remark.id, "body": remark.body, "html_url": link}
        return _written_by(remark.author) | common | particular

    def _post(self, request, number):
        pull = self.pulls[int(number)]
        remark = self.remark(pull, json.loads(request.body)["body"])
        return self.reply(self._remark(pull, remark), 201)

    def _patch(self, request, remark_id):
        found = self.rewrite(request, remark_id)
        return self.reply(found and self._remark(*found))

    def _permission(self, request, login):
        is_member = any(account.member and account.name == login for account in ACCOUNTS)
        permission = "write" if is_member else "read"
        return self.reply({"permission": permission, "role_name": permission})


def _written_by(account):
    shown = account.member and not account.hidden and not account.bot
    return {
        "user": {"id": account.id, "login": account.name, "type": "Bot" if account.bot else "User"},
        "author_association": "MEMBER" if shown else "CONTRIBUTOR",
    }
