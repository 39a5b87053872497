"""Indexes on behalf of a command: on every core, with progress once the run proves long."""

import gc
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from anchors.graph.graph import Graph
from anchors.index.index import Index
from bot.services.code.indexing import IndexReport, open_repository, update_index

QUIET_SECONDS = 1.0
# Without a terminal, progress is a line this often.
LOG_SECONDS = 5.0
# Each takes about 50 MB, and resolving runs on one core anyway.
MAX_WORKERS = 6


@contextmanager
def indexed_repository(
    directory: Path, config_file: Path | None
) -> Iterator[tuple[Graph, IndexReport]]:
    # The index makes millions of small tuples and no cycles, so collecting only costs time.
    gc.disable()
    try:
        with open_repository(directory, config_file) as index:
            yield update_with_progress(index)
    finally:
        gc.enable()


def update_with_progress(index: Index) -> tuple[Graph, IndexReport]:
    with _Display() as display:
        return update_index(index, display.show, min(_cores(), MAX_WORKERS))


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


class _Display(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._silent_until = time.monotonic() + QUIET_SECONDS
        self._bar: Any = None

    def show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._silent_until:
            return
        if sys.stderr.isatty():
            if self._bar is None or self._bar.label != stage:
                self.close()
                bar = click.progressbar(length=total, label=stage, file=sys.stderr)
                self._bar = self.enter_context(bar)
            self._bar.update(done - self._bar.pos)
        else:
            click.echo(f"{stage}: {done:,} of {total:,} files", err=True)
            self._silent_until = time.monotonic() + LOG_SECONDS
