"""Given one file of a real commit, how many of its other files does the pack list first?

    python -m tests.benchmarks.pack_ranking CLONES held_out --scratch FOLDER

CLONES holds a clone called OWNER+NAME of each repository in pack_repositories.toml. A scratch
clone is checked out at the commit's parent. The pack is asked for the file by name, and again with
the commit's edit of that file alone in the work tree. Its order is read from the printed JSON.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from anchors.history.log import load_history
from bot.services.code.context import PackRequest, compress
from intents.git import git
from intents.model import utc_now
from intents.store.briefing import Briefing
from tests.benchmarks.pack_cases import TEST, at_parent, pick_cases, pinned, with_edit

FIRST = 10
DRAWS = 2_000
PACKS = ("pack, file named", "pack, file edited")
BASELINES = ("co-change", "recent co-change")


def recall(ranked, others):
    """Of all the other files, and of those that are not tests; NaN if there is none."""
    first = set(ranked[:FIRST])
    groups = (others, [path for path in others if not TEST.search(path)])
    return [len(first.intersection(group)) / len(group) if group else np.nan for group in groups]


def co_change(history, given, existing):
    """By the number of commits shared with the file, through renames. Ties go to the latest."""
    shares = history.co_changes(given)
    return sorted(filter(existing.__contains__, shares), key=lambda path: -shares[path])


def recent_co_change(history, given, existing):
    """The best that we could make of history alone without fitting.

    Newer and smaller commits count for more, and the busiest files fill a short list.
    """
    own, busy = Counter(), Counter()
    for age, position in enumerate(history.positions.get(given, ())):
        files = history.commits[position].files
        own.update(dict.fromkeys(files, 0.5 ** (age / 20) / max(len(files) - 1, 1) ** 0.5))
    for path, positions in history.positions.items():
        busy[path] = sum(0.5 ** (position / 150) for position in positions)
    return sorted(existing - {given}, key=lambda path: (-own[path], -busy[path], path))


def printed_order(clone, **scope):
    text = compress(PackRequest(clone, **scope), utc_now(), Briefing()).text
    return json.loads(text)["related_files"]


def replay(clone, case):
    """The recalls of each of PACKS and BASELINES."""
    at_parent(clone, case)
    named = printed_order(clone, files=(case.given,))
    with_edit(clone, case)
    edited = printed_order(clone, base="HEAD")
    return [recall(named, case.others), recall(edited, case.others), *baselines(clone, case)]


def baselines(clone, case):
    history = load_history(clone, case.parent, clone / ".git" / "anchors")
    existing = set(git(clone, "ls-tree", "-r", "-z", "--name-only", case.parent).split("\0"))
    orders = (rank(history, case.given, existing) for rank in (co_change, recent_co_change))
    return [recall(ranked, case.others) for ranked in orders]


def resampled(repositories):
    """Means over the repositories, with each one's commits drawn again."""
    random = np.random.default_rng(0)
    draws = (each[random.integers(len(each), size=(DRAWS, len(each)))] for each in repositories)
    return np.mean([np.nanmean(draw, axis=1) for draw in draws], axis=0)


def report(recalls, packs=PACKS):
    """Takes, for each repository, an array by commit, method and measure."""
    means = {name: np.nanmean(each, axis=0) for name, each in recalls.items()}
    means["mean"] = mean = np.mean(list(means.values()), axis=0)
    methods = (*packs, *BASELINES)
    print(f"{'all files / not tests':32}" + "".join(f"{method:>20}" for method in methods))
    for name, row in means.items():
        print(f"{name:32}" + "".join(f"{every:12.3f} / {rest:.3f}" for every, rest in row))
    draws = resampled(recalls.values())
    for ours, pack in enumerate(packs):
        for theirs, baseline in enumerate(BASELINES, len(packs)):
            low, high = np.percentile(draws[:, ours] - draws[:, theirs], [2.5, 97.5], axis=0)
            leads = zip(mean[ours] - mean[theirs], low, high, strict=True)
            cells = ("{:+.3f} ({:+.3f} to {:+.3f})".format(*lead) for lead in leads)
            print(f"{pack}, over {baseline}: {' / '.join(cells)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=lambda path: Path(path).resolve())
    parser.add_argument("group", choices=["fitted", "held_out"])
    parser.add_argument("--scratch", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--commits", type=int, default=60)
    options = parser.parse_args()
    recalls = {}
    for name, clone, tip in pinned(options.clones, options.group, options.scratch):
        cases = pick_cases(clone, options.commits, tip)
        recalls[name] = np.array([replay(clone, case) for case in cases])
        print(f"replayed {len(cases)} commits of {name}", file=sys.stderr)
    report(recalls)


if __name__ == "__main__":
    main()
