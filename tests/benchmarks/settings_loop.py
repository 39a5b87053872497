"""From an #infra message to the key, the commit and the check, on real settings commits.

    python -m tests.benchmarks.settings_loop FOLDER_OF_CLONES tuning|held_out

The folder holds a full clone called OWNER+NAME for each file of cases. See settings/README.md.
"""

import argparse
import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.settings.cases import read_cases
from tests.benchmarks.settings.clone import Clone
from tests.benchmarks.settings.play import STAGES, play
from tests.benchmarks.settings.report import failure, table

CASES = Path(__file__).parent / "settings"


def play_repository(source, cases, until):
    with TemporaryDirectory() as scratch:
        clone = Clone(source, Path(scratch) / source.name.partition("+")[2])
        # Neighbours in time share most of their files.
        for case in sorted(cases, key=lambda c: clone.git("log", "-1", "--format=%ct", c.commit)):
            yield play(source.name, clone, case, until)


def _play_file(clones, until, file):
    outcomes = list(play_repository(clones / file.stem, read_cases(file), until))
    print(f"{file.stem} is played", file=sys.stderr)
    return outcomes


def _options(arguments):
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("half", choices=["tuning", "held_out"])
    parser.add_argument("--only", default="", metavar="NAME", help="part of a repository's name")
    parser.add_argument("--until", choices=STAGES, default=STAGES[-1], help="the last stage")
    parser.add_argument("--jobs", type=int, default=1, help="repositories at once")
    parser.add_argument("--failures", action="store_true", help="print each miss")
    options = parser.parse_args(arguments)
    if options.failures and options.half == "held_out":
        parser.error("held-out cases are never shown")
    files = sorted((CASES / options.half).glob("*.tsv"))
    options.files = [file for file in files if options.only.lower() in file.stem.lower()]
    if not options.files:
        parser.error("no repository of that half has such a name")
    if absent := [file.stem for file in options.files if not (options.clones / file.stem).is_dir()]:
        parser.error(f"{options.clones} has no clone called {', '.join(absent)}")
    return options


def main(arguments=None):
    options = _options(arguments)
    for name in [name for name in os.environ if name.startswith(("ANCHORS_", "GIT_"))]:
        del os.environ[name]
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    gc.set_threshold(50_000)
    outcomes = []
    with ProcessPoolExecutor(options.jobs) as pool:
        played = pool.map(partial(_play_file, options.clones, options.until), options.files)
        for outcome in chain.from_iterable(played):
            outcomes.append(outcome)
            for line in failure(outcome, options.until) if options.failures else ():
                print(line, flush=True)
    print(*table(outcomes, options.until), sep="\n")
    if broken := [" ".join(each.error.args[:2])[:120] for each in outcomes if each.error]:
        sys.exit(f"A command failed in {len(broken)} cases: {', '.join(sorted(set(broken)))}")


if __name__ == "__main__":
    main()
