"""What binding costs against 50,000 keys: time per decision, and memory.

    python -m tests.benchmarks.binding_speed FOLDER_OF_CLONES

The keys are those of the settings benchmark's tuning repositories, repeated under other folders
if there are too few.
"""

import sys
import time
import tracemalloc
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from statistics import quantiles

from anchors.index.settings import SettingsReader
from anchors.index.skips import IndexSettings
from intents.git import git
from intents.match.binding import bind_decision
from intents.match.key_index import KeyIndex
from intents.match.said import read_said
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary
from tests.benchmarks.settings.cases import read_cases

KEYS = 50_000
CASES = sorted((Path(__file__).parent / "settings" / "tuning").glob("*.tsv"))


def real_settings(clones):
    for clone in (clones / file.stem for file in CASES):
        index = SettingsReader(clone, IndexSettings()).index_at(git(clone, "rev-parse", "HEAD"))
        yield from ((f"{clone.name}/{each.path}", each.entry) for each in index.settings)


def large_index(real):
    files = {}
    for copy, (path, entry) in islice(((n, pair) for n in count() for pair in real), KEYS):
        # Copied, so that the strings count towards the memory.
        texts = {name: f"{getattr(entry, name)} "[:-1] for name in ("key", "value", "comment")}
        files.setdefault(f"region{copy}/{path}", []).append(replace(entry, **texts))
    return KeyIndex(files)


def main():
    real, vocabulary = list(real_settings(Path(sys.argv[1]))), Vocabulary.load()
    tracemalloc.start()
    index = large_index(real)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    cases = [case for file in CASES for case in read_cases(file)]
    times = []
    for case in [*cases[:5], *cases, *cases]:
        started = time.process_time()
        said = read_said(case.message, 0, len(case.message), vocabulary)
        bind_decision(Decision(Action(case.action)), said, index, vocabulary, amounts=False)
        times.append(1000 * (time.process_time() - started))
    cuts = quantiles(times[5:], n=100)
    print(f"{len(index.settings):,} keys, {megabytes:.0f} MB at the peak")
    print(f"CPU per decision: median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms")


if __name__ == "__main__":
    main()
