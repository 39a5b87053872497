"""Finds the files that share rare words with a file, an edit or an intent."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from anchors.index.index import Index
from anchors.index.snapshot import Snapshot
from anchors.text import as_utf8
from intents.match.words import singular, singular_words

# Of each file's text.
MAX_BYTES_READ = 100_000
# A word in more paths than this points at none of them.
MAX_NAMESAKES = 100
_MIN_WORD_LENGTH = 4
# Keeps a best match of common words from counting as much as one of rare words.
_DOUBT = 0.5
# Keeps a file of a few words from matching well by chance.
_FEWEST_WORDS = 20
_TEST_WORDS = frozenset({"test", "spec"})
# These names say nothing; the folder's does.
_FOLDER_NAMED = frozenset({"index", "init", "main", "mod"})
# Splitting bytes is several times quicker than a pattern.
_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else ord(" ")
    for byte in range(256)
)


class Edit(NamedTuple):
    """The words on the lines that were added or removed."""

    words: frozenset[bytes]
    # Those that no added line has.
    dropped: frozenset[bytes] = frozenset()


def edit_between(old: str, new: str) -> Edit:
    before, after = (Counter(map(str.strip, text.split("\n"))) for text in (old, new))
    removed, added = words_in(before - after), words_in(after - before)
    return Edit(removed | added, removed - added)


def words_in(texts: Iterable[str]) -> frozenset[bytes]:
    return _split(" ".join(texts).encode(errors="replace"))


def _split(content: bytes) -> frozenset[bytes]:
    return frozenset(content[:MAX_BYTES_READ].translate(_ONLY_WORDS).split())


def read_words(index: Index, paths: Iterable[str]) -> dict[str, frozenset[bytes]]:
    """A file that is not indexed, such as a secret, is not read."""
    blobs = {path: blob for path in paths if (blob := index.blob(path))}
    files = Snapshot(index.root, index.commit, blobs, {})
    files.preload(blobs)
    return {path: _split(as_utf8(files.read(path) or b"") or b"") for path in blobs}


def _votes(words: Iterable[bytes], texts: Mapping[str, frozenset[bytes]]) -> dict[str, float]:
    """Each word has one vote, which the files that hold it share."""
    telling = frozenset(word for word in words if len(word) >= _MIN_WORD_LENGTH)
    if not telling:
        return {}
    shared = {path: telling & text for path, text in texts.items()}
    holders: Counter[bytes] = Counter()
    for found in shared.values():
        holders.update(found)
    return {path: math.fsum(1 / holders[w] for w in found) for path, found in shared.items()}


def holding(words: Iterable[bytes], texts: Mapping[str, frozenset[bytes]]) -> dict[str, float]:
    """From 0 to 1, by the rarer of a few words."""
    return _against_best(_votes(words, texts))


def alike(words: frozenset[bytes], texts: Mapping[str, frozenset[bytes]]) -> dict[str, float]:
    """From 0 to 1, by many words. A long file shares some with anything, so length counts."""
    votes = _votes(words, texts)
    scores = {path: votes[path] / math.sqrt(len(texts[path]) + _FEWEST_WORDS) for path in votes}
    best = max(scores.values(), default=0.0) or 1.0
    return {path: math.sqrt(score / best) for path, score in scores.items()}


def _against_best(votes: Mapping[str, float]) -> dict[str, float]:
    best = max(votes.values(), default=0.0) + _DOUBT
    return {path: math.sqrt(count / best) for path, count in votes.items()}


class PathWords:
    def __init__(self, paths: Iterable[str], words_of: Callable[[str], Iterable[str]]) -> None:
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            for word in set(words_of(path)):
                self._by_word[word].append(path)

    def sharing(self, words: Iterable[str], but: str) -> dict[str, float]:
        """From 0 to 1, by the rarer words that a file's path has."""
        votes: dict[str, float] = defaultdict(float)
        for word in sorted(self._by_word.keys() & set(map(singular, words))):
            paths = [path for path in self._by_word[word] if path != but]
            for path in paths if len(paths) <= MAX_NAMESAKES else ():
                votes[path] += 1 / len(paths)
        return _against_best(votes)


@lru_cache(maxsize=50_000)
def name_words(path: str) -> frozenset[str]:
    folder, _, name = path.rpartition("/")
    words = frozenset(singular_words(name.rpartition(".")[0] or name)) - _TEST_WORDS
    return frozenset(singular_words(folder.rpartition("/")[2])) if words <= _FOLDER_NAMED else words
