"""Given one file of a real commit, how many of its other files does the pack list first?

    python -m tests.benchmarks.pack_ranking CLONES held_out --scratch FOLDER [--aider PYTHON]

CLONES holds a clone called OWNER+NAME of each repository in pack_repositories.toml. A scratch
clone is checked out at the commit's parent. The pack is asked for the file by name, and again with
the commit's edit of that file alone in the work tree. Its order is read from the printed JSON.
"""

import argparse
import json
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from anchors.history.log import load_history
from bot.services.code.context import PackRequest, compress
from intents.git import git
from intents.model import utc_now
from intents.store.briefing import Briefing
from tests.anchors.pack.qwen import stock_count
from tests.benchmarks.pack_baselines import aider_maps, co_change, recent_co_change
from tests.benchmarks.pack_cases import CODE, TEST, at_parent, pick_cases, pinned, with_edit
from tests.benchmarks.pack_contents import contents, report_contents

FIRST = 10
DRAWS = 2_000
PACKS = ("pack, file named", "pack, file edited")
BASELINES = ("co-change", "recent co-change")


def recall(ranked, others):
    """Of all the other files, those that are not tests, and the code among those; NaN if none."""
    first = set(ranked[:FIRST])
    rest = [path for path in others if not TEST.search(path)]
    groups = (others, rest, list(filter(CODE.search, rest)))
    return [len(first.intersection(group)) / len(group) if group else np.nan for group in groups]


def replay(clone, case, aider):
    """The recalls of each of PACKS, BASELINES and aider's map, if any; and the other measures."""
    at_parent(clone, case)
    named = compress(PackRequest(clone, files=(case.given,)), utc_now(), Briefing())
    measures = list(contents(clone, case, named, aider))
    with_edit(clone, case)
    edited = compress(PackRequest(clone, base="HEAD"), utc_now(), Briefing())
    texts = (named.text, edited.text)
    measures += [("tokens", stock_count(text)) for text in texts]
    recalls = [recall(json.loads(text)["related_files"], case.others) for text in texts]
    recalls += baselines(clone, case)
    if aider:
        recalls.append(recall(aider["files"], case.others))
    return recalls, measures


def baselines(clone, case):
    history = load_history(clone, case.parent, clone / ".git" / "anchors")
    existing = set(git(clone, "ls-tree", "-r", "-z", "--name-only", case.parent).split("\0"))
    orders = (rank(history, case.given, existing) for rank in (co_change, recent_co_change))
    return [recall(ranked, case.others) for ranked in orders]


def resampled(recalls, seed):
    """One repository's means, with its commits drawn again."""
    drawn = np.random.default_rng(seed).integers(len(recalls), size=(DRAWS, len(recalls)))
    return np.nanmean(recalls[drawn], axis=1)


def report(recalls, packs=PACKS, rivals=BASELINES):
    """Takes, for each repository, an array by commit, method and measure."""
    means = {name: np.nanmean(each, axis=0) for name, each in recalls.items()}
    means["mean"] = np.mean(list(means.values()), axis=0)
    print(f"{'all files / not tests / code':32}", *(f"{name:>23}" for name in (*packs, *rivals)))
    for name, row in means.items():
        print(f"{name:32}", *("  {:.3f} / {:.3f} / {:.3f}".format(*cell) for cell in row))
    draws = {name: resampled(each, seed) for seed, (name, each) in enumerate(recalls.items())}
    draws["mean"] = np.mean(list(draws.values()), axis=0)
    for (ours, pack), (theirs, rival) in product(enumerate(packs), enumerate(rivals, len(packs))):
        print(f"\n{pack}, over {rival}, with 95% intervals")
        for name, drawn in draws.items():
            low, high = np.nanpercentile(drawn[:, ours] - drawn[:, theirs], [2.5, 97.5], axis=0)
            leads = zip(means[name][ours] - means[name][theirs], low, high, strict=True)
            cells = ("{:+.3f} ({:+.3f} to {:+.3f})".format(*lead) for lead in leads)
            print(f"{name:32}{' / '.join(cells)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=lambda path: Path(path).resolve())
    parser.add_argument("group", choices=["fitted", "held_out"])
    parser.add_argument("--scratch", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--commits", type=int, default=60)
    parser.add_argument("--aider", metavar="PYTHON", help="a Python that has aider-chat installed")
    options = parser.parse_args()
    recalls, overall = {}, defaultdict(list)
    for name, clone, tip in pinned(options.clones, options.group, options.scratch):
        cases = pick_cases(clone, options.commits, tip)
        maps = aider_maps(options.aider, clone, cases, options.scratch) if options.aider else {}
        replays = [replay(clone, case, maps.get((case.parent, case.given))) for case in cases]
        recalls[name] = np.array([found for found, _ in replays])
        own = defaultdict(list)
        for measure, value in (pair for _, measures in replays for pair in measures):
            own[measure].append(value)
            overall[measure].append(value)
        report_contents(name, own)
    report_contents("all", overall)
    report(recalls, rivals=(*BASELINES, "aider") if options.aider else BASELINES)


if __name__ == "__main__":
    main()
