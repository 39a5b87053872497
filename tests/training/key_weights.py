"""Fits intents/match/key_weights.toml to the tuning half of the settings benchmark.

    python -m tests.training.key_weights FOLDER_OF_CLONES [--write] [--misses]

It prints how the weights do on each repository when that one is left out of the fit.
"""

import argparse
import random
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchors.index.settings import SettingsReader
from anchors.index.skips import IndexSettings
from intents.detect.detector import Detector, Turn
from intents.git import git
from intents.match import ranking
from intents.match.binding import choose
from intents.match.key_index import KeyIndex
from intents.match.said import read_said
from intents.model import Action, Decision
from intents.vocabulary.vocabulary import Vocabulary
from tests.benchmarks.settings.cases import read_cases

CASES = Path(__file__).parents[1] / "benchmarks" / "settings" / "tuning"
WEIGHTS = Path(ranking.__file__).with_name("key_weights.toml")
NAMES = (*ranking.Fit._fields, "bias")
AGAINST = (
    "new_value_unfit",
    "product_missing",
    "measure_missing",
    "unsaid_environment",
    "only_a_label",
    "many_keys",
    "bias",
)
# What another repository's message counts for. It shows what no fit looks like.
STRANGER_WEIGHT = 0.3
SMALL = " (small)"
PULL_TO_ZERO = 0.1


class Example(NamedTuple):
    repository: str
    message: str
    keys: list[str]
    evidence: np.ndarray
    is_right: np.ndarray
    # own, new (the commit adds the key) or stranger.
    kind: str
    wanted: str = ""


def readings(case, vocabulary):
    """As the detector reads it; where it finds no decision, as the label does."""
    found = []
    turn = Turn("infra", "1", None, datetime.now(UTC))
    Detector(vocabulary).read(turn, case.message, (), lambda *pair: found.append(pair) or {})
    whole = read_said(case.message, 0, len(case.message), vocabulary)
    return found or [(Decision(Action(case.action)), whole)]


def example(name, case, index, vocabulary, kind):
    ranked = [
        each
        for decision, said in readings(case, vocabulary)
        for each in ranking.rank_settings(decision, said, index, vocabulary)
    ]
    lines = case.lines if kind == "own" else {}
    wanted = [s for s in index.settings if s.entry.line in lines.get(s.path, ())]
    return Example(
        name,
        case.message,
        [f"{each.setting.path}::{each.setting.entry.key}" for each in ranked],
        np.array([(*each.fit, 1.0) for each in ranked]).reshape(-1, len(NAMES)),
        np.array([each.setting in wanted for each in ranked], dtype=bool),
        kind,
        " ".join(f"{each.path}::{each.entry.key}" for each in wanted[:1]),
    )


def only_files(index, paths):
    """A small repository, which the weights must suit too: sixty keys around the labelled ones."""
    files = {}
    for path, lines in paths.items():
        nearest = sorted(index.in_file(path), key=lambda s: abs(s.entry.line - min(lines)))
        files[path] = [setting.entry for setting in nearest[:60]]
    return KeyIndex(files, dict.fromkeys(files, 1.0))


def examples(clones):
    by_name = {file.stem: read_cases(file) for file in sorted(CASES.glob("*.tsv"))}
    chance = random.Random(12)
    for name, cases in by_name.items():
        clone = clones / name
        reader = SettingsReader(clone, IndexSettings())
        strangers = [case for other in by_name if other != name for case in by_name[other]]
        for case in sorted(cases, key=lambda c: git(clone, "log", "-1", "--format=%ct", c.commit)):
            commit = git(clone, "rev-parse", case.parent)
            index = reader.index_at(commit)
            vocabulary = Vocabulary.load({}, reader.names_at(commit))
            kind = "new" if case.adds_a_key else "own"
            for label, keys in ((name, index), (name + SMALL, only_files(index, case.lines))):
                yield example(label, case, keys, vocabulary, kind)
                yield example(label, chance.choice(strangers), keys, vocabulary, "stranger")


def fit(found):
    """A softmax over an example's settings and "none of them", which scores 0."""
    usable = [e for e in found if e.is_right.any() or (e.kind != "own" and e.keys)]
    signs = np.array([-1.0 if name in AGAINST else 1.0 for name in NAMES])
    weights, speed = np.zeros(len(NAMES)), np.zeros(len(NAMES))
    evidence, is_right = (
        np.concatenate([getattr(e, n) for e in usable]) for n in ("evidence", "is_right")
    )
    owner = np.repeat(np.arange(len(usable)), [len(each.keys) for each in usable])
    worth = np.array([1.0 if each.kind == "own" else STRANGER_WEIGHT for each in usable])[owner]
    for _ in range(600):
        odds = np.exp(evidence @ weights)
        right = np.bincount(owner, odds * is_right)[owner]
        error = odds / (1 + np.bincount(owner, odds)[owner]) - odds * is_right / (right + 1e-300)
        gradient = (error * worth) @ evidence + PULL_TO_ZERO * np.append(weights[:-1], 0.0)
        speed = 0.92 * speed - gradient / len(usable)
        weights = signs * np.maximum(signs * (weights + speed), 0)
    return weights


def chosen(each, weights):
    scores = each.evidence @ weights
    order = np.argsort(-scores, kind="stable")
    return order[: choose(scores[order].tolist())]


def report(name, outcomes):
    own = [(each, picks) for each, picks in outcomes if each.kind == "own"]
    sure = [(each, picks) for each, picks in own if len(picks) == 1]
    others = [picks for each, picks in outcomes if each.kind == "stranger"]
    print(
        f"{name:34} cases {len(own):3}  a candidate {sum(e.is_right.any() for e, _ in own):3}"
        f"  among three {sum(e.is_right[p].any() for e, p in own):3}"
        f"  first {sum(e.is_right[p[:1]].any() for e, p in own):3}"
        f"  unbound {sum(not len(p) for _, p in own):3}"
        f"  sure and right {sum(e.is_right[p].any() for e, p in sure)}/{len(sure)}"
        f"  strangers bound {sum(bool(len(p)) for p in others)}/{len(others)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    found, outcomes, small = list(examples(options.clones)), [], []
    for name in dict.fromkeys(each.repository.removesuffix(SMALL) for each in found):
        weights = fit([each for each in found if not each.repository.startswith(name)])
        own = [(each, chosen(each, weights)) for each in found if each.repository == name]
        outcomes += own
        small += [(e, chosen(e, weights)) for e in found if e.repository == name + SMALL]
        report(name, own)
        for each, picks in own if options.misses else ():
            if each.kind == "own" and not each.is_right[picks].any():
                best = each.keys[np.argmax(each.evidence @ weights)] if each.keys else ""
                marks = f"{len(picks)} bound, {'a' if each.is_right.any() else 'no'} candidate"
                print(f"  {each.message}\n    want {each.wanted[-90:]}")
                print(f"    best {best[-90:]} ({marks})")
    report("all", outcomes)
    report("all" + SMALL, small)
    table = "".join(
        f"{name} = {weight:.2f}\n" for name, weight in zip(NAMES, fit(found), strict=True)
    )
    print(table)
    if options.write:
        WEIGHTS.write_text(
            f"# Written by tests/training/key_weights.py.\n{table}", encoding="utf-8"
        )


if __name__ == "__main__":
    main()
