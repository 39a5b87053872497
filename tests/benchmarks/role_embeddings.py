"""Scores the role model's classifier on MiniLM embeddings in place of its words.

    uv run --with scikit-learn --with onnxruntime --with huggingface-hub --with 'tokenizers<0.23' \\
        python -m tests.benchmarks.role_embeddings CLONES
"""

from pathlib import Path

import click
import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

from tests.benchmarks.role_accuracy import report
from tests.benchmarks.roles.corpus import HELD_OUT, read_examples
from tests.training.role_weights import TRAINING, fit_classifier

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 64
PENALTY = 0.5


@click.command(help=__doc__)
@click.argument("clones", type=click.Path(exists=True, path_type=Path))
def main(clones):
    training = [e for e in read_examples(TRAINING, clones) if e.label]
    left = [e for e in read_examples(HELD_OUT, clones) if e.label and e.is_left_unknown]
    vectors = np.array(list(embed(map(describe, training + left))))
    vectors -= vectors[: len(training)].mean(axis=0)
    classifier = fit_classifier(vectors[: len(training)], training, PENALTY)
    roles = classifier.predict(vectors[len(training) :])
    report("MiniLM right", [(e, e.label == str(r)) for e, r in zip(left, roles, strict=True)])


def describe(example):
    names = " ".join(symbol.name for symbol in example.facts.definitions[:15])
    packages = " ".join(example.packages[:6])
    return f"{example.path}. {example.facts.summary} {names} imports {packages}"


def embed(texts):
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.no_padding()
    for text in texts:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vector = session.run(None, inputs)[0][0].sum(axis=0)
        yield vector / np.linalg.norm(vector)


if __name__ == "__main__":
    main()
