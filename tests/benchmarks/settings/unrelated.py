"""Picks real commits that come after a case and leave its keys alone."""

from itertools import islice

from tests.benchmarks.settings.candidates import SETTINGS_FILE
from tests.benchmarks.settings.cases import changed_keys, entries_at

COUNT = 5
MAX_COMMITS_AHEAD = 100
MAX_FILES = 50


def unrelated_commits(clone, case):
    """Those in the case's own files first, then those in other settings, each oldest first."""
    later = _later_commits(clone, case)
    related = set()
    for path in case.lines:
        touching = [commit for commit, paths in later.items() if path in paths]
        related.update(_related(clone, case, path, touching))

    def distance(commit):
        paths = later[commit]
        return paths.isdisjoint(case.lines), not any(map(SETTINGS_FILE.search, paths))

    usable = (each for each in later if each not in related and 0 < len(later[each]) <= MAX_FILES)
    return list(islice(sorted(usable, key=distance), COUNT))


def _later_commits(clone, case):
    span = f"{case.commit}..{clone.tip}"
    commits = clone.git("rev-list", "--no-merges", "--ancestry-path", "--reverse", span).split()
    if not commits:
        return {}
    options = ["--no-walk=unsorted", "--no-renames", "--name-only", "--format=%x00%H"]
    log = clone.git("log", *options, *commits[:MAX_COMMITS_AHEAD])
    records = (list(filter(None, record.split("\n"))) for record in log.split("\0")[1:])
    return {commit: set(paths) for commit, *paths in records}


def _related(clone, case, path, commits):
    entries = entries_at(clone, case.parent, path)
    keys = {entry.key for entry in entries if entry.line in case.lines[path]}
    if keys := keys or changed_keys(clone, case.commit, path):
        return [commit for commit in commits if keys & changed_keys(clone, commit, path)]
    # No key can be read there, so follow the lines themselves from one edit to the next.
    followed = set().union(*_hunks(clone, case.commit, path))
    related = []
    for commit in commits:
        if edits := [hunk for hunk in _hunks(clone, commit, path) if hunk & followed]:
            followed.update(*edits)
            related.append(commit)
    return related


def _hunks(clone, commit, path):
    diff = clone.git("diff", "-U0", f"{commit}^", commit, "--", path)
    return [
        {row[1:].strip() for row in hunk.split("\n")[1:] if row.startswith(("+", "-"))} - {""}
        for hunk in diff.split("\n@@")[1:]
    ]
