"""Runs git with a timeout, without prompts, and without leaking credentials."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from intents.errors import AnchorsError

DEFAULT_TIMEOUT_SECONDS = 60.0

# Git sets these for its hooks; inherited, they would redirect a call meant for another repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
)
USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_ORIGIN_HEAD = "refs/remotes/origin/HEAD"
_FIRST_COMMIT = re.compile(r"^(\S+)@\{(\d+)\} commit \(initial\)", re.MULTILINE)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class GitError(AnchorsError):
    """Git is missing, failed or ran out of time."""


def without_credentials(text: str) -> str:
    """Drop `user:password@` from every URL in the text."""
    return _URL_CREDENTIALS.sub("", text)


def git_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES
    }
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    return inherited | quiet | dict(extra or {})


def git_command(*arguments: str) -> list[str]:
    # A repository's own fsmonitor setting names a program to run.
    return ["git", "-c", "core.quotepath=off", "-c", "core.fsmonitor=false", *arguments]


def git_bytes(
    directory: Path,
    *arguments: str,
    stdin: bytes = b"",
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    environment: Mapping[str, str] | None = None,
) -> bytes:
    """Return git's standard output. Raises GitError on any failure."""
    try:
        process = subprocess.Popen(
            git_command("-C", str(directory), *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=git_environment(environment),
            start_new_session=True,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    with process:
        try:
            output, complaint = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            # The whole group, since a transport helper would outlive git and hold the pipes.
            os.killpg(process.pid, signal.SIGKILL)
            raise GitError(f"git {arguments[0]} took more than {timeout:g} s") from None
    if process.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        fatal = [line for line in lines if line.startswith(("fatal:", "error:"))]
        cause = next(iter(fatal + lines), f"exit status {process.returncode}")
        if cause.startswith("fatal: not a git repository (or any"):
            raise GitError(f"{directory} is not a git repository, nor inside one")
        raise GitError(f"git {arguments[0]} failed: {without_credentials(cause)}")
    return output


def git(directory: Path, *arguments: str, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> str:
    """Return git's standard output as text, without its last newline."""
    output = git_bytes(directory, *arguments, timeout=timeout)
    return output.decode(errors="replace").removesuffix("\n")


def common_directory(directory: Path) -> Path:
    """The git directory that all of a repository's worktrees share."""
    return Path(git(directory, "rev-parse", "--path-format=absolute", "--git-common-dir"))


def current_branch(directory: Path) -> str | None:
    """The checked-out branch, or None on a detached head."""
    return git(directory, "branch", "--show-current") or None


def is_shallow(directory: Path) -> bool:
    return git(directory, "rev-parse", "--is-shallow-repository") == "true"


def trunk_ref(directory: Path) -> str | None:
    """The full name of the branch that work merges into, or None where git cannot tell."""
    usual = _refs_called(*USUAL_DEFAULTS)
    targets = _existing(directory, _ORIGIN_HEAD, *usual)
    if remote_default := targets.get(_ORIGIN_HEAD):
        return remote_default
    is_bare = git(directory, "rev-parse", "--is-bare-repository") == "true"
    head = _head_ref(directory) if is_bare else None
    return head or next((ref for ref in usual if ref in targets), None) or _unusual_trunk(directory)


def default_branch_ref(directory: Path) -> str | None:
    """The trunk, or failing that the checked-out branch: somewhere to read names from."""
    return trunk_ref(directory) or _head_ref(directory)


def _unusual_trunk(directory: Path) -> str | None:
    """Another remote's default, the branch of the first commit, git's setting, or the only one."""
    refs = _existing(directory, "refs/heads/", "refs/remotes/")
    if not refs:
        return None
    for ref, target in refs.items():
        if target and ref.endswith("/HEAD"):
            local = f"refs/heads/{target.removeprefix(ref.removesuffix('HEAD'))}"
            return local if local in refs else target
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gD %gs")
    firsts = _FIRST_COMMIT.findall(git(directory, "log", *options, "--branches", "--"))
    names = [branch_name(ref) for ref, _ in sorted(firsts, key=lambda first: int(first[1]))]
    names.append(git(directory, "config", "--default=", "--get", "init.defaultBranch"))
    only = [ref for ref in refs if len(refs) == 1 and ref.startswith("refs/heads/")]
    return next((ref for ref in (*_refs_called(*names), *only) if ref in refs), None)


def _refs_called(*names: str) -> list[str]:
    return [f"{place}/{name}" for name in names for place in ("refs/heads", "refs/remotes/origin")]


def _existing(directory: Path, *patterns: str) -> dict[str, str]:
    """Each ref, and for a symbolic one its target."""
    listing = git(directory, "for-each-ref", "--format=%(refname) %(symref)", *patterns)
    return dict(line.split(" ") for line in listing.split("\n") if line)


def _head_ref(directory: Path) -> str | None:
    """None on a detached head, and before the first commit."""
    ref = f"refs/heads/{current_branch(directory) or 'HEAD'}"
    return ref if ref in _existing(directory, ref) else None


def branch_name(ref: str) -> str:
    """`refs/heads/x` and `refs/remotes/origin/x` are both the branch `x`."""
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")
