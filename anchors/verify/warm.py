"""Keeps the last few projects in memory, so that a server does not read their modules again."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from anchors.index.index import Index
from anchors.index.snapshot import Snapshot
from anchors.verify.project import Project

_MAX_PROJECTS = 4
# A project only grows, by the files that it read and the names that it was asked for.
_MAX_FILES_READ = 150
_MAX_USES = 500

_lock = threading.Lock()
_idle: dict[object, tuple[Project, int]] = {}


@contextmanager
def warm_project(index: Index) -> Iterator[Project]:
    """For one thread at a time; another gets a project of its own."""
    key = (index.root, index.commit, index.version)
    with _lock:
        held = _idle.pop(key, None)
    project, uses = held or (Project(Snapshot.of_index(index)), 0)
    project.definers = lambda name: index.mentioning(f"\n{name}\n")
    yield project
    project.definers = project.files.with_word
    if uses < _MAX_USES and project.files_read < _MAX_FILES_READ:
        with _lock:
            _idle[key] = project, uses + 1
            if len(_idle) > _MAX_PROJECTS:
                del _idle[next(iter(_idle))]
