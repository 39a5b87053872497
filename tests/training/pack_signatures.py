"""Fits `weights.SIGNATURE` to repositories' history, and prints it.

    python -m tests.training.pack_signatures REPOSITORY...

Never fit on the held-out repositories of tests/benchmarks/pack_repositories.toml.
"""

import sys
from pathlib import Path

import numpy as np

from anchors import weights
from anchors.pack.related import related_files, seeds_of
from anchors.pack.symbols import symbol_evidence
from bot.services.code.context import CodeScope, open_scope
from tests.benchmarks.pack_cases import called_definitions, pick_cases
from tests.training.pack_fitting import fit, table_of

COMMITS = 100


def example(repository, case):
    scope = CodeScope(repository, commit=case.parent, files=(case.given,))
    with open_scope(scope) as (code, focus, _):
        found = symbol_evidence(code, focus.seeds, related_files(code, seeds_of(focus)))
        called = called_definitions(repository, case, code.index).values()
    wanted = {place for places in called for place in places}
    hits = np.array([(path, symbol.name) in wanted for path, symbol in found])
    return table_of(found.values(), weights.SIGNATURE), hits / max(hits.sum(), 1)


def main(*paths):
    repositories = [Path(path).resolve() for path in paths]
    data = [example(each, case) for each in repositories for case in pick_cases(each, COMMITS)]
    for name, weight in zip(weights.SIGNATURE, fit(data), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
