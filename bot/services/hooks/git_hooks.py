"""Adds our line to git's hooks, and takes it out again, keeping whatever else they do."""

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bot.services.hooks.checkout import (
    find_checkout,
    launcher,
    own_program,
    read_file,
    replace_file,
)
from intents.errors import AnchorsError
from intents.git import git

HOOKS = ("pre-commit", "post-merge", "pre-push")

_SHEBANG = b"#!/bin/sh\n"
_SHELL_SHEBANG = re.compile(rb"#! ?(?:\S*/env +)?(?:\S*/)?(?:ba|da|k|z)?sh(?: [^\r\n]*)?\n")
_MARK = "# added by `anchors hooks install`"
_OUR_LINE = re.compile(rb"^\( .* %b\r?(?:\n|\Z)" % re.escape(_MARK.encode()), re.MULTILINE)
_ASIDE = "hooks.before-anchors"


def install_hooks(directory: Path) -> list[str]:
    """Returns a line about each hook."""
    folder = _HookFolder(directory)
    folder.require_own()
    return _for_each_hook(folder.install)


def uninstall_hooks(directory: Path) -> list[str]:
    return _for_each_hook(_HookFolder(directory).uninstall)


def _for_each_hook(change: Callable[[str], str]) -> list[str]:
    try:
        return [f"{name}: {change(name)}" for name in HOOKS]
    except OSError as error:
        raise AnchorsError(f"cannot change {error.filename}: {error.strerror}") from None


class _HookFolder:
    def __init__(self, directory: Path) -> None:
        self._checkout = top, git_directory = find_checkout(directory)
        used = (top / git(top, "rev-parse", "--git-path", "hooks")).resolve()
        # husky rewrites `_` on every `npm install`, and runs the files above it with `sh -e`.
        self._is_husky = used.name == "_" and (used / "h").is_file()
        self._path = used.parent if self._is_husky else used
        # Any other folder may be committed, so it gets no path of this machine and no moves.
        self._is_private = self._path == git_directory.resolve() / "hooks"
        self._aside = self._path.with_name(_ASIDE)

    def require_own(self) -> None:
        top = self._checkout.top
        if self._path.exists() and not self._path.is_dir():
            raise AnchorsError(f"core.hooksPath turns hooks off: {self._path} is not a folder")
        scope = git(top, "config", "--show-scope", "--default=", "--get", "core.hooksPath")
        is_ours = self._is_private or self._path.is_relative_to(top.resolve())
        if scope.startswith(("global", "system")) and not is_ours:
            raise AnchorsError(
                f"core.hooksPath gives all your repositories the hooks in {self._path}; to index"
                f" them all, have each of {', '.join(HOOKS)} there run `anchors hooks run NAME`"
            )

    def install(self, name: str) -> str:
        hook = self._path / name
        old = read_file(hook)
        line = self._line(name)
        if not os.path.lexists(hook):
            new = _SHEBANG + line
        elif self._can_edit(hook, old):
            # First, since the script may end in `exit` or `exec`, and its last status counts.
            rest = _OUR_LINE.sub(b"", old)
            start = shebang.end() if (shebang := _SHELL_SHEBANG.match(rest)) else 0
            new = rest[:start] + line + rest[start:]
        elif self._is_private:
            self._wrap(hook, line)
            return f"installed in {hook}, which goes on to run yours from {self._aside}"
        else:
            return (
                f"NOT installed: {hook} is not an executable shell script of its own;"
                f" have it run `anchors hooks run {name}`"
            )
        if new == old:
            return f"already in {hook}"
        replace_file(hook, new, 0o777)
        return f"installed in {hook}"

    def uninstall(self, name: str) -> str:
        # `pre-commit install` gives the second name to a hook that it finds, and still runs it.
        hooks = (self._path / name, self._path / f"{name}.legacy")
        ours = [hook for hook in hooks if _OUR_LINE.search(read_file(hook))]
        for hook in ours:
            rest = _OUR_LINE.sub(b"", read_file(hook))
            if rest == _SHEBANG + _handover(name) and os.path.lexists(self._aside / name):
                self._unwrap(name, hook)
            elif rest in (_SHEBANG, _SHEBANG + _handover(name)):
                hook.unlink()
            else:
                replace_file(hook, rest)
        return f"removed from {ours[0]}" if ours else "was not installed"

    def _line(self, name: str) -> bytes:
        """Does not delay git, leaves pre-push's stdin unread, and cannot fail."""
        # Editors run git with a shorter PATH than a terminal has.
        folder = shlex.quote(str(own_program().parent))
        program = f'PATH="$PATH":{folder} anchors' if self._is_private else launcher()
        return os.fsencode(f"( {program} hooks run {name} & ) </dev/null >/dev/null 2>&1 {_MARK}\n")

    def _can_edit(self, hook: Path, content: bytes) -> bool:
        is_shell = _SHELL_SHEBANG.match(content) and os.access(hook, os.X_OK)
        return not hook.is_symlink() and bool(is_shell or self._is_husky)

    def _wrap(self, hook: Path, line: bytes) -> None:
        """The hook keeps its name, its depth and its neighbours, since it may rely on any."""
        moved = self._aside / hook.name
        if os.path.lexists(moved) and not self._is_neighbour_link(moved):
            raise AnchorsError(f"{moved} holds an earlier hook; delete it or move it back first")
        self._aside.mkdir(exist_ok=True)
        hook.replace(moved)
        try:
            replace_file(hook, _SHEBANG + line + _handover(hook.name), 0o777)
        except AnchorsError:
            moved.replace(hook)
            raise
        for neighbour in self._path.iterdir():
            with suppress(FileExistsError):
                (self._aside / neighbour.name).symlink_to(f"../hooks/{neighbour.name}")

    def _unwrap(self, name: str, hook: Path) -> None:
        (self._aside / name).replace(hook)
        left = list(self._aside.iterdir())
        if all(map(self._is_neighbour_link, left)):
            for link in left:
                link.unlink()
            self._aside.rmdir()

    def _is_neighbour_link(self, path: Path) -> bool:
        return path.is_symlink() and path.readlink() == Path("../hooks", path.name)


def _handover(name: str) -> bytes:
    earlier = f'"$(dirname "$0")/../{_ASIDE}/{name}"'
    return f'if [ -x {earlier} ]; then exec {earlier} "$@"; fi\n'.encode()
