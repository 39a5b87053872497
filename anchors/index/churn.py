"""How often recent commits changed each file and key, which teams tend to decide about again."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from intents.git import git
from intents.keys import Entry
from intents.match.key_index import short_package

MAX_COMMITS = 500
MAX_FILES = 60
MAX_SECONDS = 15
# A longer edit of one file is a rewrite, and says nothing of any one key.
MAX_LINES = 12

_LOG = ("log", "--format=", "--no-renames", "--no-show-signature", "--no-merges")
_PATCH = ("--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix")
_FIRST_NAME = re.compile(r"^-\W*(?:(?:export|ARG|ENV|FROM) )?([\w.@/-]+)", re.MULTILINE)


def file_changes(directory: Path, commit: str) -> Counter[str]:
    log = git(directory, *_LOG, "-z", "--name-only", f"--max-count={MAX_COMMITS}", commit, "--")
    return Counter(log.split("\0"))


def line_changes(directory: Path, commit: str, paths: Sequence[str]) -> dict[str, Counter[str]]:
    """By path, the names that began a replaced line. Parsing each old version would be slow."""
    if not paths:
        return {}
    recent = git(directory, "rev-list", f"--max-count={MAX_COMMITS}", commit, "--").split()
    log = git(
        directory,
        *("-c", "core.quotePath=false", "--literal-pathspecs", *_LOG, *_PATCH, "--diff-filter=M"),
        *(f"{recent[-1]}..{commit}", "--", *paths[:MAX_FILES]),
        timeout=MAX_SECONDS,
    )
    found: dict[str, Counter[str]] = {}
    for section in f"\n{log}".split("\ndiff --git ")[1:]:
        path, _, hunks = section.partition("\n+++ ")[2].partition("\n")
        if len(names := _FIRST_NAME.findall(hunks)) <= MAX_LINES:
            found.setdefault(path.rstrip("\t"), Counter()).update({n.lower() for n in names})
    return found


def times_changed(entry: Entry, names: Counter[str]) -> int:
    parts = entry.key.lower().split(".")
    endings = (".".join(parts[start:]) for start in range(len(parts)))
    return max(names[name] for name in (*endings, short_package(entry).lower()))
