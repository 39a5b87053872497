"""Trains the model that gives source files their roles, and writes it into the package.

    uv run --with scikit-learn python -m tests.training.role_weights CLONES

CLONES holds the repositories of role_labels/; see tests/benchmarks/roles/README.md.
Nothing held out is read.
"""

import json
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path
from statistics import mean

import click
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from anchors.roles.evidence import HINT, evidence_of
from anchors.roles.learned import WEIGHTS, RoleModel
from tests.benchmarks.roles.corpus import read_examples

TRAINING = Path(__file__).with_name("role_labels")
PENALTY = 0.05
# A word of one or two repositories says nothing about the next.
MIN_REPOSITORIES = 3
SCALE = 1000
MIN_WEIGHT = 8
FOLDS = 6
# Far above nine in ten, since the hints were written with these repositories in view: a model
# that validated at 94% was right for 84% on new ones.
MIN_PRECISION = 0.97
# Each role must earn its place, among more guesses than will be given.
MIN_ROLE_PRECISION, JUDGED_AT = 0.88, 0.95


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
@click.option("--without", multiple=True, help="Only validate, without evidence such as `hint-`.")
def main(clones, without):
    examples = [
        (e, {name: x for name, x in evidence_of(e.file).items() if not name.startswith(without)})
        for e in read_examples(TRAINING, clones)
        if e.is_source
    ]
    verdicts = sorted(cross_validate(examples), key=lambda verdict: -verdict[0].lead)
    by_role = defaultdict(list)
    for guess, is_right in surest(verdicts, JUDGED_AT):
        by_role[guess.role].append(is_right)
    roles = sorted(role for role, own in by_role.items() if mean(own) >= MIN_ROLE_PRECISION)
    given = surest([verdict for verdict in verdicts if verdict[0].role in roles], MIN_PRECISION)
    for role, own in sorted(by_role.items()):
        click.echo(f"  {role:<16} {sum(own)} of {len(own)}{'' if role in roles else ', withheld'}")
    for title, part in (("all", verdicts), ("sure", given)):
        click.echo(
            f"cross-validated, {title}: {mean(is_right for _, is_right in part):.1%} right, "
            f"of {len(part)} files or {len(part) / len(verdicts):.1%}"
        )
    if not without:
        model = RoleModel(round(given[-1][0].lead), roles, fit(examples))
        WEIGHTS.write_text(json.dumps(model._asdict(), indent=0) + "\n", encoding="utf-8")
        click.echo(f"{len(model.weights)} features from {len(examples)} files")


def surest(verdicts, precision):
    """As many of the first as are right often enough."""
    rights = enumerate(accumulate(is_right for _, is_right in verdicts), start=1)
    return verdicts[: max(count for count, right in rights if right >= precision * count)]


def cross_validate(examples):
    """Each drawn file's guess and whether it is right, by a model that never saw its repository."""
    repositories = sorted({example.repository for example, _ in examples})
    for fold in range(FOLDS):
        unseen = repositories[fold::FOLDS]
        model = RoleModel(0, (), fit([p for p in examples if p[0].repository not in unseen]))
        for example, evidence in examples:
            if example.repository in unseen and example.is_drawn:
                guess = model.guess(evidence)
                yield guess, guess.role == example.label


def fit(examples):
    seen_in = defaultdict(set)
    for example, evidence in examples:
        for name in evidence:
            seen_in[name].add(example.repository)
    shared = {n for n, seen in seen_in.items() if len(seen) >= MIN_REPOSITORIES or HINT in n}
    columns = DictVectorizer()
    matrix = columns.fit_transform({n: row[n] for n in row if n in shared} for _, row in examples)
    # The solver takes only 32-bit indexes.
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    classifier = fit_classifier(matrix, [example for example, _ in examples])
    weights = {}
    columns_of_weights = (classifier.coef_.T * SCALE).round().astype(int).tolist()
    roles = classifier.classes_.tolist()
    for name, column in zip(columns.feature_names_, columns_of_weights, strict=True):
        pairs = zip(roles, column, strict=True)
        if kept := [f"{role} {w}" for role, w in pairs if abs(w) >= MIN_WEIGHT]:
            weights[name] = " ".join(kept)
    return weights


def fit_classifier(matrix, examples):
    # Forty notifiers of one repository are not forty lessons.
    alike = Counter((example.repository, example.label) for example in examples)
    weights = [alike[example.repository, example.label] ** -0.5 for example in examples]
    scale = len(weights) / sum(weights)
    classifier = LinearSVC(C=PENALTY, dual=True, fit_intercept=False, tol=0.01, random_state=0)
    labels = [example.label for example in examples]
    return classifier.fit(matrix, labels, sample_weight=[weight * scale for weight in weights])


if __name__ == "__main__":
    main()
