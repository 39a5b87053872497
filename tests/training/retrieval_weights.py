"""Fits the weights of anchors/locate/ranking.py, with the packages of the retrieval benchmark.

    python -m tests.training.retrieval_weights REPOSITORY SCRATCH

Never fit on a repository that the benchmark reports as held out.
"""

import sys
from pathlib import Path

import numpy as np

from anchors.locate import ranking
from anchors.locate.query import Query
from anchors.pack.scoring import log_odds, shares
from bot.services.code.context import CodeScope, open_scope
from tests.benchmarks.retrieval_corpus import CHUNKS, files_of, replay
from tests.training.pack_fitting import fit

COMMITS = 80


def fitted(names, examples):
    data = [
        (
            np.array([[row[name] for name in names] for row in evidence.values()]),
            np.array([path in edited for path in evidence], dtype=float),
        )
        for evidence, edited in examples
        if not edited.isdisjoint(evidence)
    ]
    weights = dict(zip(names, fit(data).round(2).tolist(), strict=True))
    print(weights)
    return weights


def main(repository, scratch):
    first, second, scopes = [], [], []
    for corpus, text, edited in replay(repository, scratch, COMMITS, chunk_size=1024):
        hits = files_of(corpus.index.as_retriever(similarity_top_k=CHUNKS).retrieve(text))
        scopes.append(CodeScope(corpus.clone, commit=corpus.commit, files=(".",)))
        with open_scope(scopes[-1]) as (code, _, _):
            known = [path for path in hits if path in code.index.files]
            first.append((ranking.own_evidence(code, Query(code, text), known), edited))
    weights = fitted(list(ranking.BY_ITSELF), first)
    for scope, (evidence, edited) in zip(scopes, first, strict=True):
        direct = shares({path: log_odds(evidence[path], weights) for path in evidence})
        with open_scope(scope) as (code, _, _):
            second.append((ranking.nearness_evidence(code, direct), edited))
    fitted(list(ranking.BY_NEARNESS), second)


if __name__ == "__main__":
    main(*(Path(path).resolve() for path in sys.argv[1:]))
