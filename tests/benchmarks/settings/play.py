"""Plays one case from the chat message to the undoing, and says what happened at each step."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.benchmarks.settings.cases import Case, right_binds
from tests.benchmarks.settings.product import (
    CommandError,
    Product,
    anchors_of,
    likeliest_binds,
    objection,
)
from tests.benchmarks.settings.unrelated import unrelated_commits

STAGES = ("capture", "bind", "undo", "unrelated")
BLAND_MESSAGE = "update config"


class Pair(NamedTuple):
    """What an unrelated commit did to the decision."""

    commit: str
    is_recorded: bool
    objection: str | None

    @property
    def is_wrong(self):
        return self.is_recorded or self.objection == "fail"


@dataclass
class Outcome:
    repository: str
    case: Case
    right_binds: list[str]
    tags: list[str] = field(default_factory=list)
    is_in_pack: bool = False
    binds: list[str] = field(default_factory=list)
    is_recorded: bool = False
    objection: str | None = None
    pairs: list[Pair] = field(default_factory=list)
    # The steps after it count as misses.
    error: CommandError | None = None

    @property
    def has_right_file(self):
        return any(bind.partition("::")[0] in self.case.lines for bind in self.binds)

    def has_right_key(self, among):
        return any(bind in self.right_binds for bind in self.binds[:among])


def play(repository, clone, case, until=STAGES[-1]):
    outcome = Outcome(repository, case, right_binds(clone, case))
    with TemporaryDirectory() as stores:
        try:
            _play(clone, outcome, Path(stores), until)
        except CommandError as error:
            outcome.error = error
    return outcome


def _play(clone, outcome, stores, until):
    case = outcome.case
    clone.start_at(case.parent)
    product = Product(clone.path, stores / "loop")
    product.say(case.message)
    outcome.tags = _tags(product.decisions())
    if not outcome.tags or until == "capture":
        return
    just_told = product.with_a_copy_of_the_store(stores / "told")

    clone.cut("topic-1")
    anchors = anchors_of(product.pack(), outcome.tags)
    outcome.is_in_pack, outcome.binds = bool(anchors), likeliest_binds(anchors)
    if until == "bind":
        return

    clone.commit(case.commit, BLAND_MESSAGE)
    product.run("sync")
    outcome.is_recorded = _is_recorded(product.decisions())

    clone.merge("topic-1")
    product.run("sync")
    clone.cut("topic-2")
    clone.commit(case.parent, BLAND_MESSAGE)
    outcome.objection = objection(product.findings(), _tags(product.decisions()))
    if until == "undo":
        return

    clone.start_at(case.parent)
    for decision in just_told.decisions():
        if decision["state"] == "pending":
            just_told.run("keep", str(decision["id"]))
    for commit in unrelated_commits(clone, case):
        product = just_told.with_a_copy_of_the_store(stores / commit)
        outcome.pairs.append(_play_unrelated(clone, product, case, commit))


def _play_unrelated(clone, product, case, commit):
    tree = clone.applied(commit, case.parent)
    clone.start_at(case.parent if tree else f"{commit}^")
    clone.cut("topic-3")
    clone.commit(tree or commit, clone.git("log", "-1", "--format=%B", commit))
    product.run("sync")
    decisions = product.decisions()
    return Pair(commit, _is_recorded(decisions), objection(product.findings(), _tags(decisions)))


def _tags(decisions):
    return [decision["tag"] for decision in decisions]


def _is_recorded(decisions):
    return any(each["state"] == "recorded" for each in decisions)
