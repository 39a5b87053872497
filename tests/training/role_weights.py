"""Trains the model that guesses roles, and writes it into the package.

    uv run --with scikit-learn python -m tests.training.role_weights CLONES

CLONES holds the repositories of role_labels/; see tests/benchmarks/roles/README.md.
Nothing held out is read.
"""

import json
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path

import click
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from anchors.roles.evidence import evidence_of
from anchors.roles.learned import WEIGHTS, RoleModel
from tests.benchmarks.roles.corpus import WRONG_COSTS, read_examples

TRAINING = Path(__file__).with_name("role_labels")
PENALTY = 0.05
# A word of one repository says nothing about the next.
MIN_REPOSITORIES = 2
# Files that the rules cover teach the same roles, but the model is never asked about them.
COVERED_WEIGHT = 0.5
SCALE = 1000
MIN_WEIGHT = 5
FOLDS = 5


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
def main(clones):
    examples = [example for example in read_examples(TRAINING, clones) if example.label]
    verdicts = sorted(cross_validate(examples), reverse=True)
    gains = list(accumulate(1 if is_right else -WRONG_COSTS for _, is_right in verdicts))
    answered = verdicts[: gains.index(max(gains)) + 1]
    model = RoleModel(round(answered[-1][0]), fit(examples))
    WEIGHTS.write_text(json.dumps(model._asdict(), indent=0) + "\n", encoding="utf-8")
    click.echo(f"{len(model.weights)} features from {len(examples)} files")
    for title, part in (("all", verdicts), (f"lead of {model.confident_lead}", answered)):
        right = sum(is_right for _, is_right in part)
        click.echo(f"cross-validated, {title}: {right / len(part):.1%} of {len(part)} right")


def cross_validate(examples):
    """Each guess's lead and whether it is right, from a model that never saw its repository."""
    repositories = sorted({example.repository for example in examples})
    for fold in range(FOLDS):
        unseen = repositories[fold::FOLDS]
        model = RoleModel(0, fit([e for e in examples if e.repository not in unseen]))
        for example in examples:
            if example.repository in unseen and example.is_left_unknown:
                guess = model.guess(evidence_in(example))
                yield guess.lead, guess.role == example.label


def fit(examples):
    rows = [evidence_in(example) for example in examples]
    seen_in = defaultdict(set)
    for example, row in zip(examples, rows, strict=True):
        for name in row:
            seen_in[name].add(example.repository)
    shared = {name for name, seen in seen_in.items() if len(seen) >= MIN_REPOSITORIES}
    columns = DictVectorizer()
    matrix = columns.fit_transform({n: row[n] for n in row if n in shared} for row in rows)
    # The solver takes only 32-bit indexes.
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    classifier = fit_classifier(matrix, examples, PENALTY)
    weights = {}
    for name, column in zip(columns.feature_names_, classifier.coef_.T, strict=True):
        pairs = zip(classifier.classes_, (round(w * SCALE) for w in column), strict=True)
        if kept := [f"{role} {w}" for role, w in pairs if abs(w) >= MIN_WEIGHT]:
            weights[name] = " ".join(kept)
    return weights


def fit_classifier(matrix, examples, penalty):
    # Forty notifiers of one repository are not forty lessons.
    alike = Counter((example.repository, example.label) for example in examples)
    weights = [
        (1 if e.is_left_unknown else COVERED_WEIGHT) / alike[e.repository, e.label] ** 0.5
        for e in examples
    ]
    scaled = [weight * len(weights) / sum(weights) for weight in weights]
    classifier = LinearSVC(C=penalty, dual=True, fit_intercept=False, random_state=0)
    return classifier.fit(matrix, [example.label for example in examples], sample_weight=scaled)


def evidence_in(example):
    return evidence_of(example.path, example.facts, example.packages)


if __name__ == "__main__":
    main()
