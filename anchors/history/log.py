"""Which files the recent commits changed, under the names that those files have today."""

import os
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from anchors import weights
from anchors.history.cache import read_cache, write_cache
from intents.git import git, git_bytes

MAX_COMMITS = 5_000
# A sweep (a reformat, a licence header) says nothing about which files belong together.
MAX_FILES_CHANGED_TOGETHER = 30
# Of a larger commit (a vendored library, an import) only the renames are kept.
MAX_FILES_REMEMBERED = 2_000
_CACHE_NAME = "history-2.json"

# A commit as git tells it: its time, the paths it left behind, and its renames from old to new.
_Entry: TypeAlias = tuple[int, list[str], dict[str, str]]


class LoggedCommit(NamedTuple):
    id: str
    time: int
    files: list[str]
    # A first commit, or the oldest of a shallow clone: it adds whatever there was.
    is_root: bool = False


class CommitLog:
    """Commits other than merges, newest first."""

    def __init__(self, commits: list[LoggedCommit]) -> None:
        self.commits = commits

    def changed_since(self, moment: datetime) -> frozenset[str]:
        start = moment.timestamp()
        return frozenset(
            path for commit in self.commits if commit.time >= start for path in commit.files
        )

    def recently_changed(self, now: datetime) -> frozenset[str]:
        return self.changed_since(now - timedelta(days=weights.RECENT_DAYS))

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """For each path, where in `commits` it changed, leaving out sweeps and roots."""
        found = defaultdict(list)
        for position, commit in enumerate(self.commits):
            if len(commit.files) <= MAX_FILES_CHANGED_TOGETHER and not commit.is_root:
                for path in commit.files:
                    found[path].append(position)
        return dict(found)

    def co_changes(self, path: str) -> dict[str, float]:
        """For each other file, the share of this file's commits that changed it too."""
        own = self.positions.get(path, [])
        counts = Counter(other for position in own for other in self.commits[position].files)
        return {other: count / len(own) for other, count in counts.items() if other != path}


def load_history(directory: Path, commit: str | None, cache_folder: Path) -> CommitLog:
    """The history up to a full commit id. Only commits that the cache lacks are read from git."""
    if commit is None:
        return CommitLog([])
    cache = read_cache(cache_folder / _CACHE_NAME)
    entries: dict[str, _Entry] = cache.get("entries", {})
    # A shallow clone may have been deepened since.
    if cache.get("tip") != commit or cache.get("shallow"):
        shallow = git(directory, "rev-parse", "--is-shallow-repository") == "true"
        listing = ("rev-list", "--no-merges", "--parents", f"--max-count={MAX_COMMITS}", commit)
        lines = git(directory, *listing, "--").splitlines()
        entries |= _read_entries(directory, [line for line in lines if line not in entries])
        entries = {line: entries[line] for line in lines}
        cache = {"tip": commit, "shallow": shallow, "entries": entries}
        write_cache(cache_folder / _CACHE_NAME, cache)
    return CommitLog(_under_current_names(entries))


def _read_entries(directory: Path, lines: list[str]) -> dict[str, _Entry]:
    """Entries by their `commit parent` line."""
    if not lines:
        return {}
    # Exact renames need no file contents, which a partial clone would have to download.
    output = git_bytes(
        directory,
        *("diff-tree", "--stdin", "--root", "--always", "-r", "-z", "-M100%"),
        *("--name-status", "--format=%x00%x00%ct"),
        stdin="".join(f"{line.partition(' ')[0]}\n" for line in lines).encode(),
    )
    records = os.fsdecode(output).rstrip("\0").split("\0\0")
    parsed = [_parse_entry(record.lstrip("\0")) for record in records if record.strip("\0")]
    return dict(zip(lines, parsed, strict=True))


def _parse_entry(record: str) -> _Entry:
    fields = iter(record.split("\0"))
    time = int(next(fields))
    by_status: dict[str, list[str]] = defaultdict(list)
    renames = {}
    for field in fields:
        status, path = field.strip()[:1], next(fields)
        if status == "R":
            renames[path] = next(fields)
        else:
            by_status[status].append(path)
    deleted = by_status.pop("D", [])
    changed = [path for paths in by_status.values() for path in paths]
    renames |= _moves(deleted, by_status.get("A", []))
    return time, changed if len(changed) <= MAX_FILES_REMEMBERED else [], renames


def _moves(deleted: list[str], added: list[str]) -> dict[str, str]:
    """A file that moved and was edited at once: the only one of its name to go and to come.

    The ending may differ, as when `pool.js` becomes `pool.ts`.
    """
    gone, came = _by_unique_name(deleted), _by_unique_name(added)
    return {path: came[name] for name, path in gone.items() if name in came}


def _by_unique_name(paths: list[str]) -> dict[str, str]:
    names = [re.sub(r"(?<=.)\.\w+$", "", path.rpartition("/")[2]) for path in paths]
    counts = Counter(names)
    return {name: path for name, path in zip(names, paths, strict=True) if counts[name] == 1}


def _under_current_names(entries: dict[str, _Entry]) -> list[LoggedCommit]:
    current: dict[str, str] = {}
    commits = []
    for line, (time, changed, renames) in entries.items():
        paths = dict.fromkeys([*changed, *renames.values()]) if renames else changed
        files = list(map(current.get, paths, paths))
        commit, _, parent = line.partition(" ")
        commits.append(LoggedCommit(commit, time, files, is_root=not parent))
        if renames:
            current |= {old: current.get(new, new) for old, new in renames.items()}
    return commits
