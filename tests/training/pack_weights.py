"""Fits `weights.RELATED_FILE` and `weights.SIGNATURE` to repositories' history. Needs numpy.

    python -m tests.training.pack_weights related|signatures REPOSITORY...

Fit the related files first, since the signatures' evidence depends on them. Never fit on the
repositories that pack_replay reports on.
"""

import sys
from pathlib import Path

import numpy as np

from anchors import weights
from anchors.pack.related import Witness, related_files
from anchors.pack.symbols import symbol_evidence
from bot.services.code.context import CodeScope, open_scope
from tests.benchmarks.pack_cases import TEST, called_definitions, pick_cases

COMMITS = 100
# An agent finds a file's test by itself, so the other files count for more.
NON_TEST_WORTH = 3
RIDGE = 0.3
STEPS = 25


def related_example(repository, case, code):
    found = Witness(code).evidence(case.given)
    return list(found.values()), [
        (path in case.others) * (1 if TEST.search(path) else NON_TEST_WORTH) for path in found
    ]


def signature_example(repository, case, code):
    found = symbol_evidence(code, [case.given], related_files(code, [case.given]))
    called = called_definitions(repository, case, code.index).values()
    wanted = {place for places in called for place in places}
    return list(found.values()), [(path, symbol.name) in wanted for path, symbol in found]


def examples(repositories, names, example):
    for repository in repositories:
        for case in pick_cases(repository, COMMITS):
            scope = CodeScope(repository, commit=case.parent, files=(case.given,))
            with open_scope(scope) as (code, _, _):
                rows, hits = example(repository, case, code)
            if any(hits):
                table = [[row.get(name, 0.0) for name in names] for row in rows]
                yield np.array(table), np.array(hits, dtype=float)
        print(f"read {repository.name}", file=sys.stderr)


def fit(data):
    """Newton's method on the likelihood of picking each commit's true items from its candidates."""
    size = data[0][0].shape[1]
    fitted = np.zeros(size)
    for _ in range(STEPS):
        gradient, hessian = RIDGE * fitted, RIDGE * np.eye(size)
        for table, hits in data:
            odds = table @ fitted
            shares = np.exp(odds - odds.max())
            shares /= shares.sum()
            mean = shares @ table
            gradient += mean - hits @ table / hits.sum()
            hessian += (table.T * shares) @ table - np.outer(mean, mean)
        step = np.linalg.solve(hessian, gradient)
        fitted -= step / max(1.0, np.linalg.norm(step))
    return fitted


def main(what, *repositories):
    names, example = {
        "related": (list(weights.RELATED_FILE), related_example),
        "signatures": (list(weights.SIGNATURE), signature_example),
    }[what]
    data = list(examples([Path(path).resolve() for path in repositories], names, example))
    for name, weight in zip(names, fit(data), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
