"""Fits anchors/pack/related_weights.toml, and scores it with each repository left out in turn.

    python -m tests.training.pack_weights CLONES --scratch FOLDER

CLONES is as for tests/benchmarks/pack_ranking.py. The evidence is kept in FOLDER/evidence; remove
that when the evidence changes. A new name needs a line in the weights' file first. Only the files
that the present weights shortlist are read, so run it twice after a large change.
"""

import argparse
import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchors.pack.related import WEIGHTS_FILE, fitted_weights, gather, seeds_of, weighed
from anchors.pack.scoring import best_first
from bot.services.code.context import CodeScope, open_scope
from intents.git import git
from intents.history.extract.commits import commit_decisions
from intents.vocabulary.vocabulary import Vocabulary
from tests.benchmarks.pack_cases import TEST, at_parent, pick_cases, pinned, with_edit
from tests.benchmarks.pack_ranking import PACKS, baselines, recall, report
from tests.training.pack_fitting import fit, table_of

# An agent finds a file's test by itself. This is the worth of the recall of the other files,
# against 1 for the recall of all.
NON_TEST_WORTH = 1.0
SETTINGS = (*PACKS, "pack, with intent")
HEADER = """\
# Written by tests/training/pack_weights.py. The log odds that a file changes along with a given one
# are the sum of its evidence (witness.py) times these: first to choose the files to read, then to
# rank them.
"""


class Example(NamedTuple):
    others: list[str]
    baselines: list
    # For each of SETTINGS, by stage: the candidates, and a row of evidence for each.
    evidence: list[dict[str, tuple[list[str], np.ndarray]]]


def evidence_of(code, seed):
    stages = zip(fitted_weights().items(), gather(code, [seed]), strict=True)
    return {
        stage: (list(found), table_of(found.values(), names)) for (stage, names), (found,) in stages
    }


def purpose_of(subject):
    """The commit's subject stands in for what its branch set out to do."""
    decisions = commit_decisions(subject, Vocabulary.load({}))
    return {word for each in decisions[:3] if not each.is_rule for word in each.words}


def example(clone, case):
    at_parent(clone, case)
    with open_scope(CodeScope(clone, files=(case.given,))) as (code, focus, _):
        (seed,) = seeds_of(focus)
        evidence = [evidence_of(code, seed)]
    with_edit(clone, case)
    purpose = purpose_of(git(clone, "log", "-1", "--format=%s", case.commit))
    with open_scope(CodeScope(clone, base="HEAD")) as (code, focus, _):
        seed = next((each for each in seeds_of(focus) if each.path == case.given), seed)
        evidence += [evidence_of(code, each) for each in (seed, seed._replace(purpose=purpose))]
    return Example(case.others, baselines(clone, case), evidence)


def examples(clones, scratch, commits):
    (scratch / "evidence").mkdir(parents=True, exist_ok=True)
    for name, clone, tip in pinned(clones, "fitted", scratch):
        saved = scratch / "evidence" / f"{clone.name}-{commits}"
        if not saved.exists():
            cases = pick_cases(clone, commits, tip)
            saved.write_bytes(pickle.dumps([tuple(example(clone, case)) for case in cases]))
        yield name, [Example(*fields) for fields in pickle.loads(saved.read_bytes())]


def choices(found, stage):
    for each in found:
        rest = [path for path in each.others if not TEST.search(path)]
        worth = dict.fromkeys(each.others, 1 / len(each.others))
        worth |= {path: worth[path] + NON_TEST_WORTH / len(rest) for path in rest}
        for paths, table in (setting[stage] for setting in each.evidence):
            yield table, np.array([worth.get(path, 0.0) / len(SETTINGS) for path in paths])


def recalls(each, fitted):
    for paths, table in (setting["final"] for setting in each.evidence):
        rows = (dict(zip(fitted, row, strict=True)) for row in table.tolist())
        order = best_first(weighed([dict(zip(paths, rows, strict=True))], fitted))
        yield recall(order, each.others)
    yield from each.baselines


def left_out(by_repository, start):
    data = {name: list(choices(found, "final")) for name, found in by_repository.items()}
    for name, found in by_repository.items():
        values = fit([pair for other in data if other != name for pair in data[other]], start)
        fitted = dict(zip(fitted_weights()["final"], values.tolist(), strict=True))
        yield name, np.array([list(recalls(each, fitted)) for each in found])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=lambda path: Path(path).resolve())
    parser.add_argument("--scratch", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--commits", type=int, default=64)
    parser.add_argument("--dry-run", action="store_true", help="leave the weights as they are")
    options = parser.parse_args()
    by_repository = dict(examples(options.clones, options.scratch, options.commits))
    everything = [each for found in by_repository.values() for each in found]
    values = {stage: fit(choices(everything, stage)) for stage in fitted_weights()}
    text = HEADER
    for stage, names in fitted_weights().items():
        lines = (
            f"{name} = {value:.2f}\n" for name, value in zip(names, values[stage], strict=True)
        )
        text += f"\n[{stage}]\n{''.join(lines)}"
    if not options.dry_run:
        WEIGHTS_FILE.write_text(text)
    report(dict(left_out(by_repository, values["final"])), SETTINGS)


if __name__ == "__main__":
    main()
