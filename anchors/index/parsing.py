"""Parses the files that the cache has not seen, in batches, on several cores if that pays."""

import gc
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from anchors.index import skips
from anchors.index.blobs import read_blobs
from anchors.index.rows import Row, row_of

_MAX_BATCH_BYTES = 1024 * 1024
# Below this much source, starting a process costs more than it saves.
_BYTES_PER_WORKER = 2 * 1024 * 1024


class Job(NamedTuple):
    key: str
    blob: str
    size: int
    # Given if git may not have it.
    content: bytes | None = None


def parse_batch(root: Path, jobs: list[Job]) -> list[Row]:
    stored = read_blobs(root, [job.blob for job in jobs if job.content is None])
    return [
        row_of(job.key, stored[job.blob] if job.content is None else job.content) for job in jobs
    ]


def parse_all(root: Path, jobs: list[Job], workers: int) -> Iterator[list[Row]]:
    workers = min(workers, sum(job.size for job in jobs) // _BYTES_PER_WORKER)
    if workers > 1:
        yield from parse_in_workers(root, list(_batches(jobs)), workers)
    else:
        yield from (parse_batch(root, batch) for batch in _batches(jobs))


def _batches(jobs: list[Job]) -> Iterator[list[Job]]:
    batch, size = [], 0
    for job in jobs:
        batch.append(job)
        size += job.size
        if size >= _MAX_BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def parse_in_workers(root: Path, batches: list[list[Job]], workers: int) -> Iterator[list[Row]]:
    """A parser that kills its process costs one file, not the run."""
    from concurrent.futures import ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool
    from multiprocessing import get_context

    while batches:
        done = 0
        # Forking would copy the caller's threads' locks and its SQLite connection.
        try:
            pool = ProcessPoolExecutor(workers, get_context("spawn"), initializer=gc.disable)
            pool.submit(int).result()
        except (OSError, NotImplementedError, BrokenProcessPool):
            # Some sandboxes allow no workers, which is no file's fault.
            yield from (parse_batch(root, batch) for batch in batches)
            return
        try:
            for rows in pool.map(parse_batch, [root] * len(batches), batches):
                done += 1
                yield rows
            return
        except BrokenProcessPool:
            suspect, *batches = batches[done:]
        finally:
            pool.shutdown(cancel_futures=True)
        if workers > 1:
            yield from parse_in_workers(root, [suspect], workers=1)
        elif len(suspect) > 1:
            batches = [[job] for job in suspect] + batches
        else:
            yield [Row(suspect[0].key, suspect[0].size, skips.UNREADABLE)]
