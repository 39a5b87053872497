"""Runs the fine-tuned encoder: windows of tokens go in, and statements come out."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from intents.reading.statement import ACTIONS, Role, Span, Stance, Statement
from intents.reading.tokenizer import OPENING, Piece, Tokenizer

WEIGHTS = Path(__file__).parent / "weights"
# How likely a window's second cue must be. Its first stands or falls with the window.
FURTHER_CUE = 0.5
# Past this, the attention between windows, which is thrown away, costs more than a batch saves.
MAX_BATCH_TOKENS = 128

Scores = NDArray[np.float32]
_ROLES: tuple[Role | None, ...] = (None, *Role)
_STANCES = tuple(Stance)


class Model:
    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.tokenizer = Tokenizer.load(WEIGHTS / "tokens.tsv")
        self._encoder, self._roles = (
            onnxruntime.InferenceSession(WEIGHTS / name, options, ["CPUExecutionProvider"])
            for name in ("encoder.onnx", "roles.onnx")
        )

    def read(self, windows: Sequence[Sequence[Piece]], least: float) -> Iterator[list[Statement]]:
        """For each window, the statements with at least this confidence."""
        for batch in _batches(windows):
            ids = [id for window in batch for id in (OPENING, *(piece.id for piece in window))]
            positions = [position for window in batch for position in range(len(window) + 1)]
            inputs = {"ids": np.array(ids, np.int64), "positions": np.array(positions, np.int64)}
            outputs, start = self._encoder.run(None, inputs), 0
            for window in batch:
                own = slice(start, start := start + len(window) + 1)
                yield list(self._statements(window, least, *(scores[own] for scores in outputs)))

    def _statements(
        self,
        window: Sequence[Piece],
        least: float,
        states: Scores,
        verdicts: Scores,
        cues: Scores,
        stances: Scores,
        actions: Scores,
    ) -> Iterator[Statement]:
        settled, proposed = map(float, verdicts[0])
        if max(settled, proposed) < least:
            return
        best = int(cues[1:].argmax()) + 1
        found = [
            at
            for at in range(1, len(cues))
            if at == best or (cues[at] >= FURTHER_CUE and cues[at] == cues[at - 1 : at + 2].max())
        ]
        (roles,) = self._roles.run(None, {"states": states, "cues": np.array(found, np.int64)})
        for at, parts in zip(found, roles, strict=True):
            stance = _STANCES[stances[at].argmax()]
            confidence = proposed if stance is Stance.PROPOSED else settled
            if confidence >= least:
                cue = _word_at(window, at - 1)
                action = ACTIONS[actions[at].argmax()]
                yield Statement(stance, action, cue, tuple(_spans(window, parts[1:])), confidence)


def _word_at(window: Sequence[Piece], at: int) -> tuple[int, int]:
    word = next(word for word in _words(window) if at in word)
    return window[word[0]].start, window[word[-1]].end


def _words(window: Sequence[Piece]) -> list[range]:
    starts = [at for at, piece in enumerate(window) if not (at and piece.continues)]
    return [range(start, end) for start, end in pairwise([*starts, len(window)])]


def _spans(window: Sequence[Piece], parts: Scores) -> Iterator[Span]:
    def role_of(word: range) -> Role | None:
        scores = parts[word.start : word.stop].mean(0)
        # A word that is surely some part is not left out for being torn between two.
        return _ROLES[scores[1:].argmax() + 1] if scores[0] < 0.5 else None

    for role, run in groupby(_words(window), role_of):
        if role:
            words = list(run)
            yield Span(role, window[words[0][0]].start, window[words[-1][-1]].end)


def _batches(windows: Sequence[Sequence[Piece]]) -> Iterator[list[Sequence[Piece]]]:
    batch: list[Sequence[Piece]] = []
    for window in windows:
        if sum(map(len, batch)) + len(window) > MAX_BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch
