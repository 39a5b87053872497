"""Cuts the pretrained encoder down: its first layers, and the tokens of two languages."""

import json
import re
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from intents.reading.tokenizer import Tokenizer
from intents.vocabulary.lexicon import shipped_terms
from intents.vocabulary.tokens import fold
from tests.training.reader.network import Network

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPECIAL_TOKENS = 4
# Beside the tokens that the training texts use, the commonest of each kind.
COMMONEST = {r"▁?[!-@\[-~]+": 14_000, r"▁?[一-鿿]+": 10_000, r"▁?[!-@\[-~§。、→👍]?": 200}
_NAMES = {
    "attention.output.dense": "mixed",
    "attention.output.LayerNorm": "mixed_norm",
    "attention.self.query": "query",
    "attention.self.key": "key",
    "attention.self.value": "value",
    "intermediate.dense": "widened",
    "output.dense": "narrowed",
    "output.LayerNorm": "narrowed_norm",
}


def cut_down(texts):
    """The tokenizer, and the network with its pretrained weights."""
    described = Path(hf_hub_download(BASE, "tokenizer.json")).read_text(encoding="utf-8")
    pieces = [(token, round(score, 2)) for token, score in json.loads(described)["model"]["vocab"]]
    texts = [*map(fold, texts), *(alias for term in shipped_terms() for alias in term.aliases)]
    whole = Tokenizer(pieces)
    kept = {*range(SPECIAL_TOKENS), *(p.id for text in texts for p in whole.pieces(text))}
    by_frequency = sorted(range(len(pieces)), key=lambda id: -pieces[id][1])
    for pattern, count in COMMONEST.items():
        fitting = [id for id in by_frequency if re.fullmatch(pattern, pieces[id][0])]
        kept.update([id for id in fitting if fold(pieces[id][0]) == pieces[id][0]][:count])
    ids = sorted(kept)
    return Tokenizer([pieces[id] for id in ids]), _network(ids)


def _network(ids):
    weights = load_file(hf_hub_download(BASE, "model.safetensors"))
    network = Network(len(ids))
    own = network.state_dict()
    own["words.weight"] = weights["embeddings.word_embeddings.weight"][ids]
    own["positions.weight"] = (
        weights["embeddings.position_embeddings.weight"][: len(own["positions.weight"])]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    for part in ("weight", "bias"):
        own[f"norm.{part}"] = weights[f"embeddings.LayerNorm.{part}"]
        for number in range(len(network.layers)):
            for theirs, ours in _NAMES.items():
                own[f"layers.{number}.{ours}.{part}"] = weights[
                    f"encoder.layer.{number}.{theirs}.{part}"
                ]
    network.load_state_dict(own)
    return network
