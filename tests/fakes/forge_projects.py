"""The repositories of a loopback forge, with their pull requests."""

import subprocess
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from tests.repository import Repository

_IDS = count(3_000_000_000)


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


class Project:
    """Set `path` to rename or transfer it, and `is_archived`, `is_fork` or `is_hidden` at will."""

    def __init__(self, clock, repository, path):
        self.clock, self.repository, self.path = clock, repository, path
        self.id = next(_IDS)
        self.pulls = {}
        self.is_archived = self.is_fork = False
        # Deleted, or no longer open to the token: the forge tells them apart for nobody.
        self.is_hidden = False
        # While it holds an Event that is not set, git's requests get no answer.
        self.gate, self.reached_gate = None, threading.Event()
        self._heads, self._pushed_at = None, None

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
        pull.remarks.append(Remark(next(_IDS), body, author, self.clock(), kind, path))
        self.edit(pull)
        return pull.remarks[-1]

    def pushes(self, at_most_every=timedelta()):
        """When a push was last noted, and the branches' tips. A deletion is not noted."""
        listing = self.repository.git(
            "for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads"
        )
        heads, now = dict(line.split() for line in listing.splitlines()), self.clock()
        if self._heads is None:
            self._pushed_at = now
        elif heads.items() - self._heads.items() and now - self._pushed_at >= at_most_every:
            # A test's clock may stand still.
            self._pushed_at = max(now, self._pushed_at + timedelta(seconds=1))
        self._heads = heads
        return self._pushed_at, heads

    def listed(self, only_open, by_update):
        pulls = [pull for pull in self.pulls.values() if pull.state == "open" or not only_open]
        return sorted(pulls, key=lambda p: p.updated_at if by_update else p.number, reverse=True)

    def rewrite(self, remark_id, body):
        for pull in self.pulls.values():
            for remark in pull.remarks:
                if remark.id == int(remark_id):
                    remark.body = body
                    return pull, remark
        return None

    def _tip(self, branch):
        ref = f"refs/heads/{branch}"
        return self.repository.git("for-each-ref", "--format=%(objectname)", ref) or "f" * 40


def make_repository(path, at, files, branches=0):
    """`main` with these files, and `work-N` with a commit each, cheaply."""
    repository = Repository.create(path)

    def commit(branch, message, changed, parent=""):
        edits = "".join(f"M 644 inline {name}\n{_data(text)}" for name, text in changed.items())
        who = f"committer Test <test@example.com> {int(at.timestamp())} +0000"
        return f"commit refs/heads/{branch}\n{who}\n{_data(message)}{parent}{edits}\n"

    stream = commit("main", "Start", files)
    for n in range(branches):
        notes = {f"notes/{n}.txt": f"{n}\n"}
        stream += commit(f"work-{n}", "Enable tracing", notes, "from refs/heads/main\n")
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=path, check=True)
    repository.git("reset", "-q", "--hard")
    return repository


def _data(text):
    return f"data {len(text.encode())}\n{text}\n"
