"""Lists the commits of a clone that may change a setting, in a seeded order, for labelling.

python -m tests.benchmarks.settings.candidates CLONE COUNT
"""

import random
import re
import subprocess
import sys
from difflib import SequenceMatcher

MAX_FILES = 3
MAX_LINES = 4
SETTINGS_FILE = re.compile(
    r"\.(ya?ml|json|toml|properties|ini|conf|cnf|cfg|tf|tfvars|gradle|j2)$"
    r"|(^|/)(\.env[\w.]*|Dockerfile[\w.-]*|pom\.xml|requirements[\w-]*\.txt|go\.mod)$"
    r"|(settings|conf|config)[\w.]*\.py$|(^|/)group_vars/"
)
NOT_SETTINGS = re.compile(r"(^|/)(\.github|docs?|tasks|handlers|secrets|static)/|lock")
ASSIGNMENT = re.compile(r"""\s*(?:- )?(?:ARG |ENV |FROM )?["'<]?[\w./-]+["']?\s*[:=>\s]\s*\S""")


def git(clone, *arguments):
    return subprocess.check_output(["git", "-C", clone, *arguments], text=True, errors="replace")


def small_commits(clone):
    """Commits that only modify a few files of settings."""
    log = git(clone, "log", "--no-merges", "--no-renames", "--raw", "--format=%x00%H")
    for record in log.split("\0")[1:]:
        commit, *rows = filter(None, record.split("\n"))
        files = [row.split(" ", 4)[4].split("\t") for row in rows]
        if 0 < len(files) <= MAX_FILES and all(
            status == "M" and SETTINGS_FILE.search(path) and not NOT_SETTINGS.search(path)
            for status, path in files
        ):
            yield commit


def changes_a_setting(clone, commit):
    """A few lines that keep their start and change their value, or one that comes or goes."""
    rows = git(clone, "show", "--format=", "-U0", "-w", commit).split("\n")
    old, new = (
        [row[1:] for row in rows if row.startswith(sign) and not row.startswith(sign * 3)]
        for sign in "-+"
    )
    if max(len(old), len(new)) > MAX_LINES:
        return False
    old, new = ([row for row in side if ASSIGNMENT.match(row)] for side in (old, new))
    return len(old + new) == 1 or any(
        before != after and SequenceMatcher(None, before, after).find_longest_match()[:2] == (0, 0)
        for before in old
        for after in new
    )


def main(clone, count):
    commits = sorted(small_commits(clone))
    random.Random(1).shuffle(commits)
    found = (commit for commit in commits if changes_a_setting(clone, commit))
    for _, commit in zip(range(int(count)), found, strict=False):
        print(commit)


if __name__ == "__main__":
    main(*sys.argv[1:])
