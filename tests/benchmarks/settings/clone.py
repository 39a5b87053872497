"""A scratch clone that is reshaped for each case, so that the product's caches stay warm."""

import os
import subprocess
from pathlib import Path

DEFAULT_BRANCH = "main"
_IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]


class Clone:
    def __init__(self, source: Path, path: Path):
        self.path = path
        self._trial_index = {"GIT_INDEX_FILE": str(path / ".git" / "trial-index")}
        path.mkdir(parents=True)
        self.git("clone", "-q", "--shared", "--no-checkout", "--no-tags", source.resolve(), ".")
        self.tip = self.git("rev-parse", "HEAD")
        # The product would read the source's branches as work in progress.
        self.git("remote", "remove", "origin")
        self.git("config", "gc.auto", "0")

    def run(self, *arguments, stdin=b"", check=True, **variables):
        return subprocess.run(
            ["git", *_IDENTITY, "-c", "core.quotePath=false", *arguments],
            cwd=self.path,
            env=os.environ | variables,
            input=stdin,
            capture_output=True,
            check=check,
        )

    def git(self, *arguments, **options):
        return self.run(*arguments, **options).stdout.decode(errors="replace").strip()

    def content(self, commit, path):
        """Empty if the commit has no such file."""
        return self.run("cat-file", "blob", f"{commit}:{path}", check=False).stdout

    def start_at(self, commit):
        """Leave only the default branch, checked out at this commit."""
        if tree := self._without_absent_files(commit):
            date = self.git("log", "-1", "--format=%cI", commit)
            dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
            commit = self.git("commit-tree", tree, "-p", commit, "-m", "tidy", **dates)
        self.git("checkout", "-q", "-f", "-B", DEFAULT_BRANCH, commit)
        branches = self.git("branch", "--format=%(refname:short)").split()
        if others := set(branches) - {DEFAULT_BRANCH}:
            self.git("branch", "-D", *others)

    def cut(self, branch):
        self.git("checkout", "-q", "-f", "-b", branch)

    def commit(self, tree, message, *other_parents):
        """Commit this tree, or this commit's, on the current branch, dated now."""
        parents = [word for each in ("HEAD", *other_parents) for word in ("-p", each)]
        tree = self._without_absent_files(tree) or f"{tree}^{{tree}}"
        made = self.git("commit-tree", tree, *parents, stdin=message.encode())
        self.git("reset", "-q", "--hard", made)

    def merge(self, branch):
        self.git("checkout", "-q", "-f", DEFAULT_BRANCH)
        self.commit(branch, f"Merge branch '{branch}'", branch)

    def applied(self, commit, base):
        """The tree of `base` with the commit's change, or None if that does not apply."""
        index = self._trial_index
        patch = self.run("diff", "--binary", f"{commit}^", commit, check=False).stdout
        self.git("read-tree", base, **index)
        if self.run("apply", "--cached", "--3way", stdin=patch, check=False, **index).returncode:
            return None
        tree = self.git("write-tree", "--missing-ok", **index)
        return None if tree == self.git("rev-parse", f"{base}^{{tree}}") else tree

    def _without_absent_files(self, tree):
        """A clone may lack its largest files, and cannot check them out. None if it has all."""
        objects = self.git("rev-list", "--objects", "--missing=print", f"{tree}^{{tree}}")
        absent = {row[1:] for row in objects.split("\n") if row.startswith("?")}
        if not absent:
            return None
        rows = self.run("ls-tree", "-r", "-z", tree).stdout.split(b"\0")[:-1]
        present = b"".join(row + b"\0" for row in rows if row.split()[2].decode() not in absent)
        self.git("read-tree", "--empty", **self._trial_index)
        self.git("update-index", "-z", "--index-info", stdin=present, **self._trial_index)
        return self.git("write-tree", **self._trial_index)
