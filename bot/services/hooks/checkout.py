"""The work tree that a hook is installed in or runs in, and careful writing of people's files."""

import os
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from intents.errors import AnchorsError
from intents.git import DEFAULT_TIMEOUT_SECONDS, git_bytes

AGENTS_FOLDER = "agents"


class WorkTree(NamedTuple):
    top: Path
    # Shared by all of the repository's worktrees.
    git_directory: Path

    @property
    def data_directory(self) -> Path:
        return self.git_directory / "anchors"

    def agents_directory(self) -> Path:
        """It holds intents, so it is as private as the store."""
        folder = self.data_directory / AGENTS_FOLDER
        with suppress(OSError):
            folder.mkdir(0o700, parents=True)
        return folder


def find_checkout(directory: Path, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> WorkTree:
    """Raises GitError outside a work tree."""
    asked = ("--path-format=absolute", "--show-toplevel", "--git-common-dir")
    top, common = git_bytes(directory, "rev-parse", *asked, timeout=timeout).splitlines()
    return WorkTree(Path(os.fsdecode(top)), Path(os.fsdecode(common)))


def own_program() -> Path:
    return Path(sys.argv[0]).absolute().with_name("anchors")


def launcher() -> str:
    """How a shell starts us. The bare name is preferred, since it works for teammates too."""
    return "anchors" if shutil.which("anchors") else shlex.quote(str(own_program()))


def refuse_committed_link_out(checkout: WorkTree, name: str) -> None:
    """The user's own link to their dotfiles is followed, but no branch chooses a file to write."""
    top = checkout.top.resolve()
    target = Path(os.path.realpath(top / name))
    if target.is_relative_to(top) and ".git" not in target.relative_to(top).parts:
        return
    for step in (Path(name), *Path(name).parents[:-1]):
        if (top / step).is_symlink() and git_bytes(top, "ls-files", "--", f":(icase){step}"):
            raise AnchorsError(
                f"{step} is a committed link that leads out of the work tree; nothing was changed"
            )


def read_file(path: Path) -> bytes:
    """Empty if there is none."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise AnchorsError(f"cannot read {path}: {error.strerror}") from None


def replace_file(path: Path, content: bytes, new_mode: int = 0o666) -> None:
    """In one step, through any symbolic link, keeping the permissions of a file that exists."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(new_mode, exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AnchorsError(f"cannot write {path}: {error.strerror}") from None
