"""Recall@10 of the files that a commit edits, given its subject. See docs/measurements.md.

Each search runs in a clone that is checked out at the commit's parent, through the real command.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from anchors_llamaindex import Anchors, AnchorsReranker, AnchorsRetriever
from llama_index.core.retrievers import BaseRetriever
from llama_index.retrievers.bm25 import BM25Retriever

from anchors.history.log import load_history
from intents.git import git
from tests.benchmarks.pack_cases import CODE
from tests.benchmarks.retrieval_corpus import CHUNKS, files_of, replay

TOP = 10
RESAMPLES = 10_000
RECENT_COMMITS = 100


class Recording(BaseRetriever):
    """Shows what the enriched query finds before anything is added or reordered."""

    def __init__(self, base):
        super().__init__()
        self.base, self.hits = base, []

    def _retrieve(self, query_bundle):
        self.hits = self.base.retrieve(query_bundle)
        return self.hits


def busiest_files(corpus):
    """Ignores the query: how much of the gain would a habit alone explain?"""
    tip = git(corpus.clone, "rev-parse", "HEAD")
    commits = load_history(corpus.clone, tip, corpus.clone / ".git/anchors").commits
    changes = [path for commit in commits[:RECENT_COMMITS] for path in commit.files]
    return sorted(corpus.nodes, key=lambda path: (-changes.count(path), path))


def rankings(corpus, query):
    nodes = [node for path in sorted(corpus.nodes) for node in corpus.nodes[path]]
    anchors = Anchors(corpus.clone)
    dense = corpus.index.as_retriever(similarity_top_k=CHUNKS)
    plain, enriched = dense.retrieve(query), Recording(dense)
    bm25 = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=CHUNKS)
    whole = AnchorsRetriever(enriched, nodes, anchors, top_n=TOP).retrieve(query)
    reranked = AnchorsReranker(anchors=anchors, top_n=TOP).postprocess_nodes(plain, query_str=query)
    return {
        "plain": files_of(plain),
        "BM25": files_of(bm25.retrieve(query)),
        "busiest files": busiest_files(corpus),
        "enriched query": files_of(enriched.hits),
        "reranker": files_of(reranked),
        "retriever": files_of(whole),
    }


def recalls(cases, method, counts=bool):
    wanted = [(case, set(filter(counts, case["edited"]))) for case in cases]
    return np.array([len(files & set(case[method])) / len(files) for case, files in wanted])


def report(name, cases):
    methods = [key for key in cases[0] if key not in ("query", "edited")]
    for title, counts in (("all files", bool), ("code files", CODE.search)):
        with_any = [case for case in cases if any(map(counts, case["edited"]))]
        found = {method: recalls(with_any, method, counts) for method in methods}
        draws = np.random.default_rng(0).integers(len(with_any), size=(RESAMPLES, len(with_any)))
        ours, plain = found["retriever"], found["plain"]
        low, high = np.percentile(ours[draws].mean(1) / plain[draws].mean(1), [2.5, 97.5])
        print(
            f"{name}, {len(with_any)} commits, {title}:",
            ", ".join(f"{method} {found[method].mean():.3f}" for method in methods) + ";",
            f"retriever / plain {ours.mean() / plain.mean():.2f} ({low:.2f} to {high:.2f})",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--scratch", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--commits", type=int, default=80)
    parser.add_argument("--chunk-size", type=int, default=1024)
    options = parser.parse_args()
    everything = []
    for repository in options.repositories:
        cases = []
        steps = replay(repository, options.scratch, options.commits, options.chunk_size)
        for corpus, query, edited in steps:
            found = {method: files[:TOP] for method, files in rankings(corpus, query).items()}
            cases.append({"query": query, "edited": sorted(edited), **found})
            print(json.dumps(cases[-1]), file=sys.stderr)
        report(repository.name, cases)
        everything += cases
    if len(options.repositories) > 1:
        report("together", everything)


if __name__ == "__main__":
    main()
