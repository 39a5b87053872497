"""What the loopback GitHub and GitLab share: state, paging, ETags, faults and git over HTTP."""

import base64
import gzip
import hashlib
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "forge-token-5f2c"
PROJECT = "acme/shop"


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    member: bool = True
    # GitHub reports a member whose membership is private as a mere contributor.
    hidden: bool = False
    bot: bool = False


MEMBER = Account(1, "member")
HIDDEN_MEMBER = Account(2, "hidden", hidden=True)
OUTSIDER = Account(3, "outsider", member=False)
BOT = Account(4, "updates-bot", bot=True)
ACCOUNTS = (MEMBER, HIDDEN_MEMBER, OUTSIDER, BOT)


@dataclass
class Remark:
    id: int
    body: str
    author: Account
    at: datetime
    # conversation, inline, review, or unpublished: a pending review or an internal note.
    kind: str
    path: str | None


@dataclass
class Pull:
    number: int
    branch: str
    head: str
    title: str
    body: str | None
    author: Account
    fork: bool
    # Path to hunks.
    files: dict
    created_at: datetime
    updated_at: datetime
    state: str = "open"
    ended_at: datetime | None = None
    remarks: list = field(default_factory=list)
    base: str = "main"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    status: int | None = None


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


class FakeForge:
    """A subclass gives `kind`, `api_path` and `routes`: (method, pattern, method name)."""

    def __init__(self, clock, repository):
        self.clock = clock
        self.repository = repository
        self.token = TOKEN
        self.pulls = {}
        self.requests = []
        self.page_limit = 100
        # Where Link headers point, if not here.
        self.link_origin = None
        self._faults = []
        self._ids = count(3_000_000_000)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + self.api_path
        self.clone_url = f"{self.url}/{PROJECT}.git"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def open(self, branch, title, body=None, *, author=MEMBER, fork=False, files=None):
        number, now = len(self.pulls) + 1, self.clock()
        head = self._tip(branch)
        pull = Pull(number, branch, head, title, body, author, fork, files or {}, now, now)
        self.pulls[number] = pull
        return pull

    def edit(self, pull, **changes):
        vars(pull).update(changes, updated_at=self.clock())

    def set_state(self, pull, state):
        ended_at = None if state == "open" else self.clock()
        self.edit(pull, state=state, ended_at=ended_at)

    def remark(self, pull, body, *, author=MEMBER, kind="conversation", path=None):
        pull.remarks.append(Remark(next(self._ids), body, author, self.clock(), kind, path))
        self.edit(pull)
        return pull.remarks[-1]

    def fail_next(self, status, body=b"{}", headers=None, path=""):
        """Answer so, once, to the next request whose path holds `path`."""
        self._faults.append((path, (status, headers or {}, body)))

    def answer(self, request):
        for fault in self._faults:
            if fault[0] in request.path:
                self._faults.remove(fault)
                return fault[1]
        if request.path.startswith(f"/{PROJECT}.git/"):
            return self._serve_git(request)
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return self.reply({"message": "Bad credentials"}, 401)
        for method, pattern, name in self.routes:
            found = re.fullmatch(self.api_path + pattern, request.path)
            if found and method == request.method:
                return getattr(self, name)(request, *found.groups())
        return self.reply(None)

    def reply(self, value, status=200):
        if value is None:
            value, status = {"message": "Not Found"}, 404
        return status, {"Content-Type": "application/json"}, json.dumps(value).encode()

    def page(self, request, items):
        size = min(int(request.query.get("per_page", 20)), self.page_limit)
        number = int(request.query.get("page", 1))
        _, headers, body = self.reply(items[(number - 1) * size : number * size])
        headers["ETag"] = f'W/"{hashlib.sha256(body).hexdigest()}"'
        if request.headers["If-None-Match"] == headers["ETag"]:
            return 304, headers, b""
        if number * size < len(items):
            query = urlencode(request.query | {"page": number + 1})
            origin = self.link_origin or self.url
            headers["Link"] = f'<{origin}{request.path}?{query}>; rel="next"'
        return 200, headers | {"Content-Encoding": "gzip"}, gzip.compress(body)

    def listed(self, only_open, by_update):
        pulls = [pull for pull in self.pulls.values() if pull.state == "open" or not only_open]
        return sorted(pulls, key=lambda p: p.updated_at if by_update else p.number, reverse=True)

    def rewrite(self, request, remark_id):
        for pull in self.pulls.values():
            for remark in pull.remarks:
                if remark.id == int(remark_id):
                    remark.body = json.loads(request.body)["body"]
                    return pull, remark
        return None

    def _tip(self, branch):
        ref = f"refs/heads/{branch}"
        return self.repository.git("for-each-ref", "--format=%(objectname)", ref) or "f" * 40

    def _serve_git(self, request):
        login = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        if login.decode().partition(":")[2] != self.token:
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        gateway = {
            "GIT_PROJECT_ROOT": str(self.repository.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": "/" + request.path.removeprefix(f"/{PROJECT}"),
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"],
            input=request.body,
            env=os.environ | gateway,
            capture_output=True,
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return 200, dict(line.split(": ", 1) for line in head.decode().splitlines()), body


class _Handler(BaseHTTPRequestHandler):
    def _respond(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(address.query))
        request = Request(self.command, address.path, query, self.headers, body)
        self.server.forge.requests.append(request)
        request.status, headers, content = self.server.forge.answer(request)
        self.send_response(request.status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = _respond  # noqa: N815

    def log_message(self, *_):
        pass
