"""A default branch's settings, by their words. It lives in memory, since it holds their values."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from intents.keys import Entry, ValueKind
from intents.match.areas import Areas
from intents.match.stems import name_stems, prose_stems, stem, word_class
from intents.vocabulary.tokens import parts_of

MAX_COMMENT_CHARACTERS = 300
MAX_VALUE_CHARACTERS = 200
MAX_LONGER_FORMS = 8
# So that rarity means something in a repository of five keys.
_IMAGINED_KEYS = 300
_LEADING_NUMBERS = re.compile(r"[v=<>~^ ]*(\d+\.\d+|\d{2,})")
_QUANTIFIER = re.compile(r"(max|min|num)([a-z]{4,})|([a-z]{3,})(size|timeout|count|limit|level)")


class Setting(NamedTuple):
    path: str
    entry: Entry
    # Stems: of what the key is called, of the sections around it, and of what is written by it.
    own: tuple[str, ...]
    around: tuple[str, ...]
    # Its names of several words, each as one: people write `nodelocal` for `node_local`.
    compounds: tuple[str, ...]
    comment: tuple[str, ...]
    value: tuple[str, ...]
    # False for a secret: a match would tell the channel that a guess was right.
    shows_value: bool


class KeyIndex:
    """Immutable. `weights` says, from 0 to 1, how likely each file is to hold a team's setting."""

    def __init__(
        self,
        files: Mapping[str, Sequence[Entry]],
        weights: Mapping[str, float] | None = None,
        edits: Mapping[tuple[str, str], int] | None = None,
        areas: Areas | None = None,
    ) -> None:
        self.areas = areas or Areas()
        self.weights = weights or {}
        # By path and key, how many recent commits changed it.
        self.edits = edits or {}
        self.paths = {path: _path_stems(path) for path in files}
        self.settings = [_setting(path, entry) for path in files for entry in files[path]]
        counts: Counter[str] = Counter()
        # By kind and word, the numbers of the settings that it describes, and of those near it.
        self._described: dict[ValueKind, dict[str, list[int]]] = {k: {} for k in ValueKind}
        self._near: dict[ValueKind, dict[str, list[int]]] = {k: {} for k in ValueKind}
        for number, setting in enumerate(self.settings):
            own = {*setting.own, *setting.compounds, *setting.comment, *setting.value}
            near = {*setting.around, *self.paths[setting.path]} - own
            counts.update(chain(own, near))
            if setting.shows_value and (mark := value_mark(setting.entry.value)):
                own.add(mark)
            for words, holders in ((own, self._described), (near, self._near)):
                for word in words:
                    holders[setting.entry.kind].setdefault(word, []).append(number)
        self._words = sorted(counts)
        size = len(self.settings) + _IMAGINED_KEYS
        self._rarity = {word: math.log(size / n) / math.log(size) for word, n in counts.items()}

    def rarity(self, word: str) -> float:
        """From 0 for a word that every key has, to 1. A word that none has gives 0."""
        return self._rarity.get(word, 0.0)

    def described_by(self, word: str, kind: ValueKind) -> list[int]:
        """The settings of this kind with the word in their own name, comment or value."""
        return self._described[kind].get(word, [])

    def near(self, word: str, kind: ValueKind) -> list[int]:
        """Those with the word only in their sections or their path."""
        return self._near[kind].get(word, [])

    def longer_forms(self, word: str) -> list[str]:
        """`prom` begins `prometheus`."""
        start = bisect_left(self._words, word)
        following = self._words[start : start + MAX_LONGER_FORMS]
        return [each for each in takewhile(lambda w: w.startswith(word), following) if each != word]

    def in_file(self, path: str) -> list[Setting]:
        return [setting for setting in self.settings if setting.path == path]


def own_name(entry: Entry) -> list[str]:
    """The last parts of its key, enough to mean something: `redis.enabled`, not `enabled`."""
    parts = entry.key.split(".")
    start = len(parts) - 1
    while start and (parts[start].isdigit() or stem(parts[start].lower()) in _structure()):
        start -= 1
    return parts[start:]


def short_package(entry: Entry) -> str:
    """`postgres` of `docker.io/library/postgres`, and `pgx` of `github.com/jackc/pgx/v5`."""
    return re.split("[/:]", re.sub(r"/v\d+$", "", entry.package))[-1]


def value_mark(value: str) -> str:
    """Finds a setting by its number, or by its version's first two."""
    found = _LEADING_NUMBERS.match(value)
    return f"={found[1]}" if found else ""


def is_secret(path: str, entry: Entry) -> bool:
    """Errs towards yes. A token's lifetime is no secret, unless it stands among secrets."""
    last = {stem(word) for word in parts_of(entry.key.rpartition(".")[2])}
    if entry.package:
        return False
    if "://" in entry.value and "@" in entry.value:
        return True
    if not last.isdisjoint(word_class("secret")):
        return last.isdisjoint(word_class("measure"))
    holder = f"{path.rpartition('/')[2]} {entry.key}".lower()
    return re.search("secret|credential|password|vault", holder) is not None


def _structure() -> frozenset[str]:
    return word_class("structure")


def _setting(path: str, entry: Entry) -> Setting:
    named = own_name(entry)
    own = (*named, short_package(entry))
    outer = entry.key.split(".")[: -len(named)]
    around = (*outer, entry.owner, *entry.package.split("/")[-2:])
    shows_value = not is_secret(path, entry)
    return Setting(
        path,
        entry,
        _stems(own),
        _stems(around),
        _run_together((*own, *around)),
        prose_stems(entry.comment[-MAX_COMMENT_CHARACTERS:]) if entry.comment else (),
        _value_stems(entry.value[:MAX_VALUE_CHARACTERS]) if shows_value else (),
        shows_value,
    )


@lru_cache(maxsize=20_000)
def _stems(names: tuple[str, ...]) -> tuple[str, ...]:
    words = [word for name in names for word in name_stems(name)]
    # `maxclients` and `poolsize` are two words each.
    halves = (found.groups() for found in map(_QUANTIFIER.fullmatch, words) if found)
    return tuple(dict.fromkeys(chain(words, (stem(h) for pair in halves for h in pair if h))))


@lru_cache(maxsize=20_000)
def _run_together(names: tuple[str, ...]) -> tuple[str, ...]:
    pairs = (pair for name in names for pair in pairwise(parts_of(name)))
    return tuple(dict.fromkeys(stem(first + second) for first, second in pairs))


@lru_cache(maxsize=20_000)
def _value_stems(value: str) -> tuple[str, ...]:
    return tuple(word for word in prose_stems(value) if not word[0].isdigit())


def _path_stems(path: str) -> tuple[str, ...]:
    names = tuple(re.split("[/.]", path))
    found = _stems(names) + _run_together(names)
    return tuple(word for word in found if word not in word_class("noise"))
