"""How often `verify` fails a real merged commit, and how many faults put into one it catches.

python -m tests.benchmarks.verify_commits [--commits N] [--skip N] [--language NAME]
    [--faults-every N] [--show] REPOSITORY...

Takes the newest commits of each main line that change code, and checks each against its first
parent and its own message's intents.
Every failure of an unaltered commit counts as false, even where it shows a real bug.
"""

import argparse
import gc
import random
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from anchors.changes.change import Change
from anchors.graph.graph import open_graph
from anchors.index.contents import language_of
from anchors.index.index import open_index
from anchors.index.skips import IndexSettings
from anchors.languages.registry import BY_DIALECT
from anchors.verify.checks import Checks
from anchors.verify.report import Status
from intents.errors import AnchorsError
from intents.git import git
from intents.history.extract.commits import commit_decisions
from intents.model import Intent, Source, State, utc_now
from tests.benchmarks.verify_faults import FAULTS, ROLES, VOCABULARY, Sites

FAULTS_IN_A_COMMIT = 3


def findings_of(change, intents=()):
    checks = Checks(intents)
    checks.check_change(change, IndexSettings(), ROLES)
    return checks.findings()


def intents_of(clone, commit):
    """What `sync` would take from the commit's own message."""
    decisions = commit_decisions(git(clone, "log", "-1", "--format=%B", commit), VOCABULARY)
    details = {"source": Source.COMMIT, "state": State.RECORDED, "decided_at": utc_now()}
    return [Intent(decision=each, repository="", branch="work", **details) for each in decisions]


def merged_commits(clone, count, only=None):
    """Each with the language that most of its files are in."""
    options = (
        "--first-parent",
        "--diff-merges=first-parent",
        "--name-only",
        "--no-renames",
        "--diff-filter=AM",
    )
    log = git(clone, "log", *options, "--format=%x00%H", f"-{count * 15}", timeout=300)
    found = []
    for entry in log.split("\0")[1:]:
        commit, *paths = entry.split()
        languages = [language_of(path) for path in paths if language_of(path) in BY_DIALECT]
        if languages:
            found.append((commit, max(languages, key=languages.count).replace("tsx", "typescript")))
    return [each for each in found if only in (None, each[1])][:count]


def inject(change, clone, commit, totals, show):
    """The kinds tried least so far go first, so that the rare ones are counted too."""
    with open_index(clone, commit) as index:
        sites = Sites(change, open_graph(index), random.Random(commit))
        kinds = sorted(FAULTS, key=lambda kind: totals["injected", kind])
        faults = ((kind, fault) for kind in kinds if (fault := FAULTS[kind](sites)))
        for _, (kind, fault) in zip(range(FAULTS_IN_A_COMMIT), faults, strict=False):
            after = change.after.with_files(fault.files)
            # The commit's other files are known to pass, and are not checked again.
            origins = {path: change.origins.get(path, path) for path in fault.files}
            found = findings_of(Change(change.before, after, origins), fault.intents)
            hits = {each.status for each in found if fault.is_shown_by(each)}
            totals["injected", kind] += 1
            totals["caught", kind] += Status.FAIL in hits
            totals["unsure", kind] += hits == {Status.UNKNOWN}
            if show and Status.FAIL not in hits:
                doubts = [each.evidence for each in found if fault.is_shown_by(each)]
                print(f"  missed {kind} in {commit[:9]}: {fault.note} {doubts[:1]}", flush=True)


def measure(repository, options, totals):
    with TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone.git")
        git(Path(scratch), "clone", "-q", "--bare", "--shared", str(repository), str(clone))
        print(f"{repository} at {git(clone, 'rev-parse', '--short=9', 'HEAD')}", flush=True)
        commits = merged_commits(clone, options.skip + options.commits, options.language)
        for number, (commit, language) in enumerate(commits[options.skip :]):
            started = time.process_time()
            try:
                change = Change.of_branch(clone, f"{commit}^", commit)
            except AnchorsError as error:
                print(f"  left out {commit[:9]}, as the clone is incomplete: {error}")
                continue
            own = intents_of(clone, commit)
            found = [each for each in findings_of(change, own) if each.status is not Status.PASS]
            totals["seconds", language] += time.process_time() - started
            failures = [each for each in found if each.status is Status.FAIL]
            totals["commits", language] += 1
            totals["failed", language] += bool(failures)
            totals["unknown", language] += len(found) > len(failures)
            for each in (found if options.show else failures)[:4]:
                print(f"  {each.status} {commit[:9]} {each.file}:{each.line} {each.evidence}")
            if options.faults_every and not number % options.faults_every and not failures:
                inject(change, clone, commit, totals, options.show)


def print_table(totals, whole, parts):
    rows = sorted(row for column, row in totals if column == whole)
    for name, chosen in [*((row, [row]) for row in rows), ("all", rows)] if rows else []:
        size = sum(totals[whole, row] for row in chosen)
        counts = {part: sum(totals[part, row] for row in chosen) for part in parts}
        shares = "  ".join(f"{part} {n:4} ({n / size:6.1%})" for part, n in counts.items())
        print(f"{name:20} {whole} {size:5}  {shares}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=50, help="of each repository")
    parser.add_argument("--skip", type=int, default=0, help="the newest, used for mending")
    parser.add_argument("--language", help="only commits that are mostly in it")
    parser.add_argument("--faults-every", type=int, default=1, help="commit; 0 for none")
    parser.add_argument("--show", action="store_true", help="list misses and unknowns too")
    options = parser.parse_args()
    totals = Counter()
    gc.set_threshold(50_000)
    try:
        for repository in options.repositories:
            measure(repository, options, totals)
    finally:
        print_table(totals, "commits", ("failed", "unknown"))
        print_table(totals, "injected", ("caught", "unsure"))
        seconds = sum(count for (column, _), count in totals.items() if column == "seconds")
        print(f"{seconds:.0f} CPU seconds for the unaltered commits, git's own not counted")


if __name__ == "__main__":
    main()
