"""What the loopback GitHub and GitLab share: state, paging, ETags, faults and git over HTTP."""

import base64
import gzip
import hashlib
import json
import os
import re
import subprocess
import threading
from dataclasses import dataclass
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.fakes.forge_projects import Project, make_repository

TOKEN = "forge-token-5f2c"
OWNER = "acme"
PROJECT = "acme/shop"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    status: int | None = None
    project: Project | None = None


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


class FakeForge:
    """A subclass gives `kind`, `api_path` and `routes`: (method, pattern, method name).

    A pattern's group called `project` becomes `request.project`.
    """

    def __init__(self, clock, repository=None):
        self.clock = clock
        self.token = TOKEN
        self.projects = []
        if repository:
            # With one repository, the forge stands in for its project.
            only = self.add(PROJECT, repository)
            self.pulls, self.open, self.edit = only.pulls, only.open, only.edit
            self.set_state, self.remark = only.set_state, only.remark
        self.requests = []
        self.page_limit = 100
        # Where Link headers point, if not here.
        self.link_origin = None
        self._faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + self.api_path
        self.clone_url = f"{self.url}/{PROJECT}.git"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for project in self.projects:
            if project.gate:
                project.gate.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, path, repository):
        """Host a repository at a path such as `acme/shop`."""
        self.projects.append(Project(self.clock, repository, path))
        return self.projects[-1]

    def populate(self, folder, count=25, branches=20, files=None):
        """Host `acme/service-N`, each with `main` and branches `work-N`."""
        at, files = self.clock() - timedelta(days=1), files or {"README.md": "service\n"}
        names = (f"service-{number}" for number in range(count))
        return [
            self.add(f"{OWNER}/{name}", make_repository(folder / name, at, files, branches))
            for name in names
        ]

    def entry(self, owner=OWNER, **more):
        """For `[[repositories]]`."""
        return {"organization": f"{self.url}/{owner}", "forge": self.kind, **more}

    def visible(self, owner=""):
        start = f"{owner.lower()}/" if owner else ""
        return [p for p in self.projects if p.path.lower().startswith(start) and not p.is_hidden]

    def project_at(self, path):
        return next((each for each in self.visible() if each.path.lower() == path.lower()), None)

    def accepts(self, token):
        return token == self.token

    def fail_next(self, status, body=b"{}", headers=None, path=""):
        """Answer so, once, to the next request whose path holds `path`."""
        self._faults.append((path, (status, headers or {}, body)))

    def answer(self, request):
        for fault in self._faults:
            if fault[0] in request.path:
                self._faults.remove(fault)
                return fault[1]
        if found := re.fullmatch(r"/(.+)\.git(/.+)", request.path):
            return self._serve_git(request, *found.groups())
        return self.serve_api(request)

    def serve_api(self, request):
        if not self.accepts(request.headers["Authorization"].removeprefix("Bearer ")):
            return self.reply({"message": "Bad credentials"}, 401)
        for method, pattern, name in self.routes:
            found = re.fullmatch(pattern, request.path)
            if found and method == request.method:
                values = found.groups()
                if "project" in found.groupdict():
                    request.project, values = self.project_at(unquote(values[0])), values[1:]
                    if request.project is None:
                        break
                return getattr(self, name)(request, *values)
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

    def _serve_git(self, request, path, rest):
        login = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        if not self.accepts(login.decode().partition(":")[2]):
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        request.project = self.project_at(path)
        if request.project is None:
            return 404, {}, b"Repository not found."
        if request.project.gate:
            request.project.reached_gate.set()
            request.project.gate.wait()
        gateway = {
            "GIT_PROJECT_ROOT": str(request.project.repository.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": f"/.git{rest}",
            "QUERY_STRING": urlencode(request.query),
            "REQUEST_METHOD": request.method,
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"],
            input=request.body,
            env=os.environ | gateway,
            capture_output=True,
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, body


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
