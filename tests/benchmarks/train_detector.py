"""Trains the weights with which the detector scores clauses, and writes them into the package.

    uv run --with numpy python -m tests.benchmarks.train_detector IRCLOGS KB

The arguments are clones of the two openly licensed tuning sources in chat/README.md. The rest of
the training text is model-written. Nothing held out is read. The result is deterministic.
"""

import json
import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path

import click
import numpy as np

from intents.detect.reading import read_message
from intents.detect.scoring import BIAS, THRESHOLD, WEIGHTS, scopes
from intents.detect.words import DATA
from intents.vocabulary.vocabulary import Vocabulary
from intents.vocabulary.word_lists import read_lines
from tests.benchmarks.chat.announcements import read_announcements
from tests.benchmarks.chat.corpus import COFACTS, DURASPACE, Community, read_community
from tests.benchmarks.chat.phrasing import LANGUAGES, Example, read_examples
from tests.intents.detect.phrasing import TRAINING, read_phrasing

# How strongly a weight is held to its prior: for a language, for a voice and for one frame.
PULLS = (4.0, 10.0, 8.0)
FEWEST_SIGHTINGS = 2
SMALLEST_WEIGHT = 0.05
STEPS = 120
STEP_SIZE = 0.1
FOLDS = 5
LONGEST_PAIRED = 36
JOINTS = {"english": (" and ", ". ", ", and "), "chinese": ("，", "。", "，然后")}
# How much a message counts, by its source and by whether it is a decision.
IMPORTANCE = {
    ("chat", True): 3,
    ("chat", False): 4.5,
    ("english", True): 3,
    ("english", False): 3,
    ("chinese", True): 3,
    ("chinese", False): 5,
}


class FlaggedMessages(Community):
    """Messages that earlier weights flagged, model-labelled afterwards: mostly false alarms."""

    @property
    def labels(self):
        return TRAINING / f"{self.name}.tsv"


FLAGGED = FlaggedMessages(**vars(DURASPACE) | {"name": "duraspace-flagged"})


@dataclass(frozen=True)
class Sample:
    """One message: the features of each clause, and whether it is the decision (None: unknown)."""

    source: str
    fold: int
    is_decision: bool
    clauses: list
    importance: float


@click.command(help=__doc__)
@click.argument("irclogs", type=click.Path(exists=True, path_type=Path))
@click.argument("kb", type=click.Path(exists=True, path_type=Path))
@click.option("--cross-validate", is_flag=True, help="Print five-fold scores and write nothing.")
def main(irclogs, kb, cross_validate):
    samples = list(read_samples(irclogs, kb))
    if cross_validate:
        print_cross_validation(samples)
        return
    kept = defaultdict(dict)
    for (scope, name), weight in sorted(fit(samples).items()):
        if abs(weight) >= SMALLEST_WEIGHT:
            kept[scope][name] = round(weight, 2)
    WEIGHTS.write_text(json.dumps(kept, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
    click.echo(f"{sum(map(len, kept.values()))} weights from {len(samples)} messages")


def read_samples(irclogs, kb):
    vocabulary = Vocabulary.load()
    for community, clone in ((DURASPACE, irclogs), (FLAGGED, irclogs), (COFACTS, kb)):
        for message in read_community(community, clone):
            if message.label != "unsure":
                yield chat_sample(community.name, message, vocabulary)
    for language in LANGUAGES:
        for source, examples in (("tuning", read_examples), ("training", read_phrasing)):
            for example in examples(language):
                yield written_sample(language, source, example, vocabulary)
        for example in paired(read_phrasing(language), JOINTS[language]):
            yield written_sample(language, "paired", example, vocabulary)
    for announcement in read_announcements():
        yield announcement_sample(announcement, vocabulary)


def paired(examples, joints):
    """Short decisions two to a message, which few of the written ones are."""
    short = [e for e in examples if e.expected and len(e.text.encode()) <= LONGEST_PAIRED]
    short.sort(key=lambda example: zlib.crc32(example.text.encode()))
    for one, other, joint in zip(short[::3], short[1::3], cycle(joints)):
        yield Example(one.text + joint + other.text, f"{one.notation};{other.notation}")


def chat_sample(source, message, vocabulary):
    """A label belongs to a message, so its clause is the one that best fits its words."""

    def fit_to_label(candidate):
        clause = message.text[candidate.start : candidate.end].lower()
        named = any(subject in clause for subject in message.subjects)
        return 2 * named + (candidate.decision.action is message.action)

    candidates = statements(message.text, vocabulary)
    is_decision = message.label == "decision"
    best = max(candidates, key=fit_to_label, default=None)
    clauses = [
        (keys_of(c), (True if c is best and fit_to_label(c) else None) if is_decision else False)
        for c in candidates
    ]
    importance = IMPORTANCE["chat", is_decision]
    return Sample(source, fold_of(message.window), is_decision, clauses, importance)


def written_sample(language, source, example, vocabulary):
    def verdict(decision):
        if any(expected.is_met_by(decision) for expected in example.expected):
            return True
        # The right action on the wrong words is a fault of the grammar, not of the weights.
        return None if any(decision.action in e.actions for e in example.expected) else False

    clauses = [(keys_of(c), verdict(c.decision)) for c in statements(example.text, vocabulary)]
    is_decision = bool(example.expected)
    importance = IMPORTANCE[language, is_decision]
    return Sample(f"{language} {source}", fold_of(example.text), is_decision, clauses, importance)


def announcement_sample(announcement, vocabulary):
    """The decision is the last clause with the right action. What comes before is its reason."""
    candidates = statements(announcement.text, vocabulary)
    fitting = [c for c in candidates if announcement.is_met_by(c.decision)]
    best = (fitting or candidates or [None])[-1]

    def verdict(candidate):
        if candidate is best:
            return True
        return False if candidate.end <= best.start and candidate not in fitting else None

    clauses = [(keys_of(c), verdict(c)) for c in candidates]
    return Sample("settings", fold_of(announcement.text), True, clauses, IMPORTANCE["chat", True])


def statements(text, vocabulary):
    candidates = read_message(text, vocabulary).candidates
    return [c for c in candidates if not c.is_proposal and not c.is_guess]


def fold_of(key):
    return zlib.crc32(key.encode()) % FOLDS


def keys_of(candidate):
    """The weights that count for a clause, each as its scope and its feature."""
    names = sorted({BIAS, *candidate.features})
    return list(product(scopes(candidate.language, candidate.frame), names))


def read_priors():
    priors = defaultdict(float)
    for languages, line in read_lines(DATA / "priors.txt"):
        weight, *features = line.split()
        for language in languages.split():
            for feature in features:
                *narrower, name = feature.split("&")
                priors[" ".join([language, *narrower]), name] += float(weight)
    return dict(priors)


def pull_on(scope):
    _, _, narrower = scope.partition(" ")
    return PULLS[0 if not narrower else 1 if narrower.endswith("direct") else 2]


def fit(samples):
    """Logistic regression with a Gaussian prior, by Adam over all the rows at once."""
    rows = [(*row, s.importance) for s in samples for row in s.clauses if row[1] is not None]
    priors = read_priors()
    sightings = Counter(key for keys, _, _ in rows for key in keys)
    keys = sorted({key for key, seen in sightings.items() if seen >= FEWEST_SIGHTINGS} | {*priors})
    column_of = {key: column for column, key in enumerate(keys)}
    columns = [[column_of[key] for key in row[0] if key in column_of] for row in rows]
    row_at = np.repeat(np.arange(len(rows)), list(map(len, columns)))
    column_at = np.concatenate(columns)
    truth, importance = np.array([row[1:] for row in rows], dtype=float).T
    prior = np.array([priors.get(key, 0.0) for key in keys])
    pull = np.array([pull_on(scope) for scope, _ in keys])
    weights, mean, square = prior.copy(), 0.0, 0.0
    for step in range(STEPS):
        chance = 1 / (1 + np.exp(-np.bincount(row_at, weights[column_at], len(rows))))
        error = importance * (chance - truth)
        slope = np.bincount(column_at, error[row_at], len(keys)) + pull * (weights - prior)
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= STEP_SIZE * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-8)
    return dict(zip(keys, weights.tolist(), strict=True))


def print_cross_validation(samples):
    trained = [fit([s for s in samples if s.fold != fold]) for fold in range(FOLDS)]
    for source in dict.fromkeys(sample.source for sample in samples):
        own = [sample for sample in samples if sample.source == source]
        flagged = [sample for sample in own if is_flagged(sample, trained[sample.fold])]
        right = sum(sample.is_decision for sample in flagged)
        precision, recall = right / len(flagged), right / sum(s.is_decision for s in own)
        click.echo(f"{source:<19} precision {precision:.2f}  recall {recall:.2f}")


def is_flagged(sample, weights):
    scores = (sum(weights.get(key, 0.0) for key in keys) for keys, _ in sample.clauses)
    return any(1 / (1 + np.exp(-score)) >= THRESHOLD for score in scores)


if __name__ == "__main__":
    main()
