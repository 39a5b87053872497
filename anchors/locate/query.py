"""What a query's words say about each file: through its path, its names and its past commits."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from anchors.languages.facts import Symbol
from anchors.pack.code import Code
from anchors.pack.scoring import best_first
from intents.git import git
from intents.match.words import singular_words

# Each word costs a scan of the index, and a pasted log has thousands.
MAX_WORDS = 40
MAX_SUBJECTS = 2_000
MAX_SIMILAR_COMMITS = 20
# In commits of the repository.
SIMILAR_COMMIT_HALF_LIFE = 600
# A shorter word is inside too many unrelated names.
_MIN_CLUE_LENGTH = 3
# Rare in names, so they would count for much: `the` is in `other`.
_FILLERS = frozenset(
    {"and", "are", "for", "how", "not", "that", "the", "this", "what", "when", "why"}
)


def words_in(text: str) -> list[str]:
    """In order, each once. Numbers are issue numbers and versions, which never come again."""
    return [word for word in dict.fromkeys(singular_words(text)) if not word.isdigit()]


class Query:
    def __init__(self, code: Code, text: str) -> None:
        self._code = code
        self.words = frozenset(words_in(text)[:MAX_WORDS])

    def in_paths(self) -> dict[str, float]:
        paths = self._code.index.paths
        return _by_rarity(self._holders({path: path for path in paths}), len(paths))

    def in_names(self) -> dict[str, float]:
        """Defined names, imported modules and config keys."""
        index = self._code.index
        clues = (word for word in self.words - _FILLERS if len(word) >= _MIN_CLUE_LENGTH)
        return _by_rarity({word: index.mentioning(word) for word in clues}, len(index.paths))

    def defining(self, paths: Iterable[str]) -> dict[str, float]:
        """Those of the files that define a name in the query; less if others define it too."""
        definers = defaultdict(set)
        for path in paths:
            for symbol in self.symbols_in(path):
                definers[symbol.name.rpartition(".")[2]].add(path)
        widest_first = sorted(definers.values(), key=len, reverse=True)
        return {path: 1 / len(found) for found in widest_first for path in found}

    def spelling_out(self) -> dict[str, float]:
        """The share of each file's own name that the query holds."""
        return {path: self._share_of(_own_name(path)) for path in self._code.index.paths}

    def in_similar_commits(self) -> dict[str, float]:
        """Each file's share of the commits whose subjects read most like the query."""
        commits = self._code.history.commits[:MAX_SUBJECTS]
        if not commits:
            return {}
        log = git(
            self._code.index.root,
            *("rev-list", "--no-merges", "--no-commit-header", "--format=%H %<(200,trunc)%s"),
            *(f"--max-count={len(commits)}", commits[0].id, "--"),
        )
        subjects = dict(line.partition(" ")[::2] for line in log.split("\n"))
        likeness = _by_rarity(self._holders(subjects), len(subjects))
        worth = {
            commit.id: likeness[commit.id] ** 2 * 0.5 ** (age / SIMILAR_COMMIT_HALF_LIFE)
            for age, commit in enumerate(commits)
            if commit.id in likeness and not commit.is_root
        }
        files = {commit.id: commit.files for commit in commits}
        shares: dict[str, float] = defaultdict(float)
        closest = best_first(worth, MAX_SIMILAR_COMMITS)
        total = sum(worth[commit] for commit in closest)
        for commit in closest:
            for path in files[commit]:
                shares[path] += worth[commit] / total / math.sqrt(len(files[commit]))
        return shares

    def symbols_in(self, path: str) -> list[Symbol]:
        """Those whose whole name is in the query, longest first."""
        definitions = self._code.index.facts(path).definitions
        named = (s for s in definitions if self._share_of(s.name.rpartition(".")[2]) == 1)
        return sorted(named, key=lambda symbol: -len(symbol.name.rpartition(".")[2]))

    def _share_of(self, name: str) -> float:
        words = set(words_in(name))
        return len(words & self.words) / (len(words) or 1)

    def _holders(self, texts: Mapping[str, str]) -> dict[str, list[str]]:
        """For each of the query's words, the keys of the texts that hold it."""
        holders = defaultdict(list)
        for key, text in texts.items():
            for word in self.words.intersection(singular_words(text)):
                holders[word].append(key)
        return holders


def _by_rarity(holders: Mapping[str, Collection[str]], count: int) -> dict[str, float]:
    """A rare word is worth more than a common one. The best holder scores 1."""
    scores: dict[str, float] = defaultdict(float)
    for _, keys in sorted(holders.items()):
        for key in keys:
            scores[key] += math.log((count + 1) / len(keys))
    best = max(scores.values(), default=1.0)
    return {key: score / best for key, score in scores.items()}


def _own_name(path: str) -> str:
    """`cors/index.test.ts` is named `cors`."""
    folder, _, name = path.rpartition("/")
    words = set(words_in(name.rpartition(".")[0] or name)) - {"test", "spec", "index", "init"}
    return " ".join(sorted(words)) or folder.rpartition("/")[2]
