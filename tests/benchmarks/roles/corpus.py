"""Joins the role labels with the files that they point to."""

from dataclasses import dataclass
from pathlib import Path

import click

from anchors.graph.graph import open_graph
from anchors.index.index import open_index
from anchors.languages.facts import FileFacts
from anchors.languages.registry import is_code
from anchors.roles.rules import UNKNOWN, RoleRules, is_test
from intents.errors import AnchorsError

HELD_OUT = Path(__file__).with_name("held_out")
# A wrong role misleads and `unknown` does not, so one wrong guess cancels this many right ones.
WRONG_COSTS = 2


@dataclass(frozen=True)
class Example:
    repository: str
    path: str
    facts: FileFacts
    packages: list[str]
    # What the shipped rules say.
    ruled: str
    label: str | None

    @property
    def is_left_unknown(self):
        return self.ruled == UNKNOWN.name

    @property
    def is_source(self):
        return is_code(self.path) and not is_test(self.path)


def read_labels(file):
    """The repository, its commit, and each labelled path's role."""
    header, *rows = file.read_text(encoding="utf-8").splitlines()
    _, repository, commit = header.split()
    return repository, commit, dict(row.split("\t") for row in rows)


def read_examples(split, clones):
    """Every indexed file of the split's repositories, labelled or not."""
    rules = RoleRules()
    for file in sorted(split.glob("*.tsv")):
        repository, commit, labels = read_labels(file)
        clone = clones / repository
        if not clone.is_dir():
            raise click.ClickException(f"clone {repository} into {clone}")
        try:
            index = open_index(clone, commit)
        except AnchorsError as error:
            raise click.ClickException(f"{clone}: {error}") from None
        with index:
            graph = open_graph(index)
            for path in index.files:
                packages = list(graph.external(path))
                ruled = rules.role_of(path, packages).name
                facts = index.facts(path)
                yield Example(repository, path, facts, packages, ruled, labels.get(path))
