"""Cuts text into the model's tokens, with their offsets, which the tokenizers library drops."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

OPENING, UNKNOWN = 0, 3
WORD_START = "▁"
MAX_TOKEN_LENGTH = 16
_UNKNOWN_SCORE = -30.0
# A Latin word is cut the same way whether or not a space parts it from Chinese.
_RUN = re.compile(r"[^\s一-鿿;]{1,200}|[一-鿿]{1,200}|;")
_INSIDE_WORD = re.compile(r"(?<=\w)(?:\w|\.\w)|(?<=\w\.)\w", re.ASCII)


class Piece(NamedTuple):
    id: int
    start: int
    end: int
    # Whether it goes on with the Latin word or the number that the token before began.
    continues: bool = False


class Tokenizer:
    """SentencePiece's unigram model: the likeliest way to spell each word in known tokens."""

    def __init__(self, tokens: Sequence[tuple[str, float]]) -> None:
        self.tokens = tokens
        self._known = {token: (id, score) for id, (token, score) in enumerate(tokens) if score}
        self._endings = {token[start:] for token in self._known for start in range(len(token))}

    @classmethod
    def load(cls, path: Path) -> "Tokenizer":
        rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
        return cls([(token, float(score)) for token, score in rows])

    def pieces(self, text: str) -> Iterator[Piece]:
        for run in _RUN.finditer(text):
            # "İ" is longer in lower case.
            word = WORD_START + "".join([letter.lower()[0] for letter in run[0]])
            before = run.start() - len(WORD_START)
            for id, start, end in self._likeliest(word):
                if end > len(WORD_START):
                    continues = _INSIDE_WORD.match(word, start) is not None
                    yield Piece(id, max(before + start, run.start()), before + end, continues)

    def _likeliest(self, word: str) -> list[tuple[int, int, int]]:
        """The id, start and end of each token."""
        # For each length, the best score of that much of the word, and its last piece.
        scores, pieces = [0.0], [(UNKNOWN, 0, 0)]
        for end in range(1, len(word) + 1):
            top, last = scores[-1] + _UNKNOWN_SCORE, (UNKNOWN, end - 1, end)
            for start in range(end - 1, max(0, end - MAX_TOKEN_LENGTH) - 1, -1):
                if (token := word[start:end]) not in self._endings:
                    break
                if (known := self._known.get(token)) and scores[start] + known[1] >= top:
                    top, last = scores[start] + known[1], (known[0], start, end)
            scores.append(top)
            pieces.append(last)
        found = [pieces[-1]]
        while start := found[-1][1]:
            found.append(pieces[start])
        return found[::-1]
