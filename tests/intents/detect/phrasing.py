"""Model-written training phrases, and what makes a detected decision right in them.

A line is `none`, or decisions parted by `;`, then a tab and the text. A decision is its action and
each word that its tag must have. `|` parts alternatives, and `jwt>session` leaves JWT for sessions.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from intents.model import Action, words_of

FOLDER = Path(__file__).parent / "training"
LANGUAGES = ("english", "chinese")


@dataclass(frozen=True)
class Expected:
    """One decision. Every listed subject word is required; each is a set of alternatives."""

    actions: frozenset[Action]
    subjects: tuple[frozenset[str], ...]
    leaves: tuple[frozenset[str], ...]
    # Whether it matters which side a word is on: `jwt>session` is not `session>jwt`.
    directed: bool

    @classmethod
    def parse(cls, notation):
        actions, objects = notation.split(maxsplit=1)
        leaves, arrow, subjects = objects.rpartition(">")
        return cls(
            frozenset(map(Action, actions.split("|"))),
            _alternatives(subjects),
            _alternatives(leaves),
            directed=bool(arrow),
        )

    def is_met_by(self, decision):
        if decision.action not in self.actions:
            return False
        if self.directed and decision.action in {Action.MIGRATE, Action.REPLACE}:
            adopted = _covers(decision.subjects, self.subjects)
            return adopted and _covers(decision.leaves, self.leaves)
        return _covers(decision.subjects + decision.leaves, self.subjects + self.leaves)


@dataclass(frozen=True)
class Example:
    text: str
    notation: str

    @property
    def expected(self):
        if self.notation == "none":
            return []
        return [Expected.parse(part) for part in self.notation.split(";")]


def read_phrasing(language):
    path = FOLDER / f"{language}.tsv"
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [Example(text.replace("\\n", "\n"), notation) for notation, text in rows]


def _alternatives(words):
    return tuple(frozenset(map(_fold, word.split("|"))) for word in words.split())


def _covers(terms, required):
    # `health-check` is both `health` and `healthcheck`.
    spellings = words_of(terms) | {term.replace("-", "") for term in terms}
    found = set(map(_fold, spellings))
    return all(found & alternatives for alternatives in required)


def _fold(word):
    return _synonyms().get(_singular(word), _singular(word))


def _singular(word):
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


@cache
def _synonyms():
    lines = (FOLDER / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [list(map(_singular, line.split())) for line in lines if not line.startswith("#")]
    return {word: group[0] for group in groups for word in group}
