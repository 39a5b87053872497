"""Joins the role labels with the files that they point to."""

import hashlib
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import click

from anchors.graph.graph import open_graph
from anchors.index.index import open_index
from anchors.roles.cards import is_for_the_model
from anchors.roles.subject import Subject, subject_of
from intents.errors import AnchorsError

HELD_OUT = Path(__file__).with_name("held_out")
# So that no repository outweighs the others.
MAX_DRAWN = 50


@dataclass(frozen=True)
class Example:
    repository: str
    file: Subject
    label: str
    # At random. The others were labelled for being hard.
    is_drawn: bool

    @property
    def is_source(self):
        return is_for_the_model(self.file.path)


def read_labels(file):
    """The repository, its commit, and each labelled path's role."""
    header, *rows = file.read_text(encoding="utf-8").splitlines()
    _, repository, commit = header.split()
    return repository, commit, dict(row.split("\t") for row in rows)


def drawing_orders(paths):
    """The source files and the others, each in the order in which they are drawn."""
    shuffled = sorted(paths, key=lambda path: hashlib.sha256(path.encode()).digest())
    return [[p for p in shuffled if is_for_the_model(p) == wanted] for wanted in (True, False)]


def read_examples(split, clones):
    for labels_file in sorted(split.glob("*.tsv")):
        repository, commit, labels = read_labels(labels_file)
        clone = clones / repository
        if not clone.is_dir():
            raise click.ClickException(f"clone {repository} into {clone}")
        try:
            index = open_index(clone, commit)
        except AnchorsError as error:
            raise click.ClickException(f"{clone}: {error}") from None
        with index:
            graph = open_graph(index)
            orders = drawing_orders(index.files)
            drawn = {p for o in orders for p in takewhile(labels.__contains__, o[:MAX_DRAWN])}
            for path in filter(index.files.__contains__, labels):
                around = graph.external(path), graph.dependencies(path), graph.dependents(path)
                file = subject_of(path, index.facts(path), *around)
                yield Example(repository, file, labels[path], path in drawn)
