"""Trains the reader and writes it into the package. Run again, it resumes from its last round.

python -m tests.training.reader CLONES WORK_FOLDER [--rounds N]
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch

from intents.reading.model import WEIGHTS
from intents.reading.tokenizer import Tokenizer
from tests.training.reader import examples, fitting
from tests.training.reader.export import export
from tests.training.reader.network import Network
from tests.training.reader.pretrained import cut_down

ROUNDS = 76
TOKENS_IN_ROUND = 45_000
BODY_RATE, HEAD_RATE, WORD_RATE = 1.2e-4, 1e-3, 6e-4
# The share of the rounds, at the end, over which the rates fall to nothing.
COOLING = 0.6
CALIBRATION_WINDOWS = 60
# The weights that ship are partly those of halfway, which do better on unfamiliar communities.
HALFWAY_SHARE = 0.3


class Run:
    def __init__(self, folder, texts):
        self.checkpoint, vocabulary = folder / "checkpoint.pt", folder / "tokens.tsv"
        self.halfway = folder / "halfway.pt"
        saved = torch.load(self.checkpoint) if self.checkpoint.exists() else None
        if saved:
            self.tokenizer = Tokenizer.load(vocabulary)
            self.network = Network(len(self.tokenizer.tokens))
        else:
            self.tokenizer, self.network = cut_down(texts())
            rows = (f"{token}\t{score}\n" for token, score in self.tokenizer.tokens)
            vocabulary.write_text("".join(rows), encoding="utf-8")
        net = self.network
        body = [*net.positions.parameters(), *net.norm.parameters(), *net.layers.parameters()]
        groups = [{"params": body}, {"params": net.heads.parameters()}]
        self.dense = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.sparse = torch.optim.SparseAdam(net.words.parameters(), eps=1e-4)
        self.rounds, self.history = (saved["rounds"], saved["history"]) if saved else (0, {})
        for name in ("network", "dense", "sparse") if saved else ():
            getattr(self, name).load_state_dict(saved[name])

    def train_round(self, pool, last_round, workers, threads):
        chance = random.Random(self.rounds)
        chosen = fitting.choose(pool, self.history, TOKENS_IN_ROUND, chance)
        steps, total = fitting.steps(fitting.varied(chosen, self.history, chance)), 0.0
        for number, rows in enumerate(steps):
            done = self.rounds + (number + 0.5) / len(steps)
            learn = partial(self._learn, count=sum(map(len, rows)))
            shares = [rows[n::threads] for n in range(min(threads, len(rows)))]
            scored = [one for share in workers.map(learn, shares) for one in share]
            self._step(min(done, 1, (1 - done / last_round) / COOLING))
            for key, loss in scored:
                self.history[key] = self.history.get(key, (0,))[0] + 1, loss
                total += loss
        self.rounds += 1
        if self.rounds == (last_round + 1) // 2:
            torch.save(self.network.state_dict(), self.halfway)
        self._save()
        return total / len(chosen)

    def averaged(self):
        last, halfway = self.network.state_dict(), torch.load(self.halfway)
        network = Network(len(self.tokenizer.tokens))
        network.load_state_dict({n: last[n].lerp(halfway[n], HALFWAY_SHARE) for n in last})
        return network

    def _learn(self, rows, count):
        torch.set_flush_denormal(True)
        scored = fitting.losses(self.network, rows)
        (torch.stack([loss for _, loss in scored]).sum() / count).backward()
        return [(key, loss.item()) for key, loss in scored]

    def _step(self, pace):
        groups = [*self.dense.param_groups, *self.sparse.param_groups]
        for group, rate in zip(groups, (BODY_RATE, HEAD_RATE, WORD_RATE), strict=True):
            group["lr"] = rate * pace
        torch.nn.utils.clip_grad_norm_([*groups[0]["params"], *groups[1]["params"]], 3.0)
        for optimiser in (self.dense, self.sparse):
            optimiser.step()
            optimiser.zero_grad()

    def _save(self):
        parts = {name: getattr(self, name).state_dict() for name in ("network", "dense", "sparse")}
        unfinished = self.checkpoint.with_suffix(".partial")
        torch.save(parts | {"rounds": self.rounds, "history": self.history}, unfinished)
        unfinished.replace(self.checkpoint)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone of each source, as OWNER+NAME")
    parser.add_argument("folder", type=Path, help="for the checkpoint")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    # Each thread takes whole rows, so that they seldom wait for one another.
    torch.set_num_threads(1)
    workers = ThreadPoolExecutor(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    spanned = examples.labelled_with_spans(options.clones)
    plain = list(examples.labelled_without_spans(options.clones))
    run = Run(options.folder, lambda: [m.text for m in spanned] + [text for text, *_ in plain])
    with_spans = {message.text for message in spanned}
    plain = [row for row in plain if row[0] not in with_spans]
    pool = [
        *examples.examples_with_spans(spanned, run.tokenizer),
        *examples.examples_without_spans(plain, run.tokenizer),
    ]
    while run.rounds < options.rounds:
        loss = run.train_round(pool, options.rounds, workers, options.threads)
        print(f"round {run.rounds}: loss {loss:.3f}, {time.process_time():.0f} s", flush=True)
    samples = random.Random(0).sample(sorted(run.history), CALIBRATION_WINDOWS)
    export(run.averaged(), samples, options.folder / "tokens.tsv", WEIGHTS)


if __name__ == "__main__":
    main()
