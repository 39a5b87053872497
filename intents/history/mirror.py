"""A bare copy of a remote repository's branches."""

import base64
import fcntl
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from intents.errors import AnchorsError
from intents.git import GitError, git, git_bytes, without_credentials

FETCH_TIMEOUT_SECONDS = 900.0
PROBE_TIMEOUT_SECONDS = 60.0

# Branch heads only: pull refs carry commits and names from forks.
_REFSPEC = "+refs/heads/*:refs/heads/*"
_HEAD_PREFIX = b"ref: "
_SEEN_FILE = "anchors.seen"
_REDIRECTED = re.compile(r"returned error: 3\d\d")
# Git would not use it, only show it.
_SSH_PASSWORD = re.compile(r":[^/@]+@(?=[^/@]+/)")
# GitHub's app tokens need this name; other tokens, GitLab's too, take any.
_TOKEN_USER = "x-access-token"
_CREDENTIAL_HELPER = (
    '!f() { printf "username=%s\\npassword=%s\\n" "$MIRROR_USER" "$MIRROR_PASSWORD"; }; f'
)


class RemoteHeads(NamedTuple):
    # The full name of the default branch. None if the remote is empty.
    default: str | None
    # A line each, as `ls-remote` writes it.
    branches: frozenset[bytes]


class Seen(NamedTuple):
    """What the forge said of pushes just before the mirror was last brought up to date."""

    pushes: str
    at: datetime


def mirror_path(data_directory: Path, name: str) -> Path:
    return data_directory / "mirrors" / f"{quote(name, safe='')}.git"


def update_mirror(directory: Path, url: str, token: str | None = None) -> None:
    """Create the mirror or bring it up to date. A failure leaves it as it was.

    The token is used for an HTTP URL that carries no password of its own.
    """
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (directory / "anchors.lock").open("w")
    except OSError as error:
        raise AnchorsError(f"cannot write to {directory}: {error.strerror}") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "HEAD").exists():
            git(directory, "init", "--quiet", "--bare")
        heads = read_remote(directory, url, token)
        own = git_bytes(directory, "for-each-ref", "--format=%(objectname)%09%(refname)")
        if heads.branches != set(own.splitlines()):
            address, environment = _access(url, token)
            git_bytes(
                directory,
                *("fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head"),
                *("--", address, _REFSPEC),
                timeout=FETCH_TIMEOUT_SECONDS,
                environment=environment,
            )
        if heads.default:
            git(directory, "symbolic-ref", "HEAD", heads.default)


def read_remote(directory: Path, url: str, token: str | None = None) -> RemoteHeads:
    """Ask the remote, in one request, which also shows that it can be read."""
    try:
        lines = _list_heads(directory, *_access(url, token, in_one_request=True))
    except GitError as error:
        if not _REDIRECTED.search(str(error)):
            raise
        lines = _list_heads(directory, *_access(url, token))
    links = [line for line in lines if line.startswith(_HEAD_PREFIX)]
    head = next((line for line in links if line.endswith(b"\tHEAD")), b"")
    default = head.removeprefix(_HEAD_PREFIX).partition(b"\t")[0].decode(errors="replace")
    branches = frozenset(line for line in lines if b"\trefs/heads/" in line).difference(links)
    return RemoteHeads(default if default.startswith("refs/heads/") else None, branches)


def last_seen(directory: Path) -> Seen | None:
    """Kept in the mirror and not in the store, since each machine has mirrors of its own."""
    try:
        at, _, pushes = (directory / _SEEN_FILE).read_text("utf-8").partition(" ")
        return Seen(pushes, datetime.fromtimestamp(float(at), UTC))
    except (OSError, ValueError, OverflowError):
        return None


def note_seen(directory: Path, seen: Seen) -> None:
    # Without it, the next sync only asks again.
    with suppress(OSError):
        (directory / _SEEN_FILE).write_text(f"{seen.at.timestamp()} {seen.pushes}", "utf-8")


def _list_heads(directory: Path, address: str, environment: dict[str, str]) -> list[bytes]:
    return git_bytes(
        directory,
        *("ls-remote", "--symref", "--", address, "HEAD", "refs/heads/*"),
        timeout=PROBE_TIMEOUT_SECONDS,
        environment=environment,
    ).splitlines()


def _access(
    url: str, token: str | None, *, in_one_request: bool = False
) -> tuple[str, dict[str, str]]:
    """The URL for git's command line, and the environment that carries the credentials."""
    if not url.lower().startswith(("http://", "https://")):
        return _SSH_PASSWORD.sub("@", url, count=1), {}
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise AnchorsError(
            "the repository's URL is not valid; percent-encode any password in it"
        ) from None
    address = without_credentials(url)
    user = unquote(parts.username or "")
    password = unquote(parts.password or "") or token or ""
    if not (user + password).isprintable():
        raise AnchorsError("the repository's token or password holds a control character")
    origin = f"{parts.scheme}://{urlsplit(address).netloc}"
    # Version 2 lists the branches only in a second request.
    settings = {"protocol.version": "0"} if in_one_request else {}
    environment = {}
    if user or password:
        user = user or _TOKEN_USER
        environment = {"MIRROR_USER": user, "MIRROR_PASSWORD": password}
        # The empty helper silences the machine's own, which would save the password. Ours answers
        # for this host alone, so a redirect elsewhere gets nothing.
        settings |= {"credential.helper": "", f"credential.{origin}.helper": _CREDENTIAL_HELPER}
        if in_one_request:
            # Git first tries with no password, so it is given in a header. After a redirect git
            # would send that to the new host too, so this request follows none.
            login = base64.b64encode(f"{user}:{password}".encode()).decode()
            settings[f"http.{origin}.extraHeader"] = f"Authorization: Basic {login}"
            settings[f"http.{origin}.followRedirects"] = "false"
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    for place, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
    return address, environment
