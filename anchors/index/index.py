"""The facts of every file in one commit or work tree, parsed on demand and cached by content."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from anchors.index import listing, skips
from anchors.index.blobs import blob_sizes, read_blobs
from anchors.index.cache import Cache, unpacked
from anchors.index.contents import language_of
from anchors.index.listing import Checkout, Listing, SkippedError
from anchors.index.parsing import Job, parse_all
from anchors.index.rows import Row, facts_of, key_of, language_in, row_of, words_of
from anchors.index.skips import IndexSettings
from anchors.languages.facts import FileFacts, Symbol

# About half a second of parsing.
MAX_WARM_BYTES = 500_000
MAX_WARM_FILES = 300
_MAX_DECODED_FILES = 256
_NO_SETTINGS = IndexSettings()

Progress = Callable[[int, int], None]


class File(NamedTuple):
    path: str
    language: str | None
    size: int
    blob: str


def open_index(
    directory: Path, commit: str | None = None, settings: IndexSettings = _NO_SETTINGS
) -> "Index":
    """List the work tree as it is now, or a commit. A bare repository defaults to its head."""
    place = listing.locate(directory)
    if commit is None and not place.is_bare:
        return Index(place, None, listing.list_work_tree(place, settings))
    commit = listing.full_commit_id(directory, commit or "HEAD")
    return Index(place, commit, listing.list_commit(place.root, commit, settings))


class Index:
    def __init__(self, place: Checkout, commit: str | None, listed: Listing) -> None:
        self.root = place.root
        self.commit = commit
        self.cache_directory = place.git_directory / "anchors"
        self.cache = Cache(self.cache_directory)
        self._place = place
        self._listed = listed
        self._keys = {path: key_of(path, blob) for path, blob in listed.blobs.items()}
        self._decoded: dict[str, FileFacts] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.cache.close()

    @property
    def paths(self) -> Collection[str]:
        return self._listed.blobs.keys()

    @cached_property
    def version(self) -> str:
        listed = "".join(f"{path}\0{blob}\0" for path, blob in self._listed.blobs.items())
        return hashlib.sha256(listed.encode()).hexdigest()[:16]

    def blob(self, path: str) -> str | None:
        return self._listed.blobs.get(path)

    def read(self, path: str) -> bytes | None:
        if path in self._listed.on_disk:
            return self._read_from_disk(path)
        blob = self.blob(path)
        if blob is None:
            return None
        # Starting git costs more than checking that the file on disk is this very blob.
        if self.commit is None and (content := self._read_from_disk(path)) is not None:
            return content
        if blob_sizes(self.root, [blob]).get(blob, 0) > skips.MAX_FILE_BYTES:
            return None
        return read_blobs(self.root, [blob]).get(blob)

    def facts(self, path: str) -> FileFacts:
        if path not in self._decoded:
            if len(self._decoded) >= _MAX_DECODED_FILES:
                del self._decoded[next(iter(self._decoded))]
            self._decoded[path] = self._load_facts(path)
        return self._decoded[path]

    def cached_facts(self, path: str, blob: str) -> FileFacts | None:
        """The facts of any version of a file, if the cache has them."""
        fields = self.cache.load("facts", key_of(path, blob))
        return facts_of(fields) if fields else None

    def facts_of_version(self, path: str, blob: str, content: bytes) -> FileFacts:
        """The facts of any version of a file, given its content."""
        return self.cached_facts(path, blob) or self._parse(key_of(path, blob), content)

    @property
    def is_cold(self) -> bool:
        unseen = self._unseen()
        if len(unseen) > MAX_WARM_FILES:
            return True
        jobs = self._plan(unseen)[0]
        return sum(job.size for job in jobs if language_of(unseen[job.key])) > MAX_WARM_BYTES

    def update(self, progress: Progress | None = None, workers: int = 1) -> int:
        """Read every file that the cache has not seen, and return how many there were."""
        unseen = self._unseen()
        jobs, unusable = self._plan(unseen)
        self._known.update({row.key: (row.size, row.skip) for row in unusable})
        self.cache.save("facts", [row for row in unusable if row.skip == skips.OVERSIZED])
        done = 0
        for rows in parse_all(self.root, jobs, workers):
            self._remember(rows)
            done += len(rows)
            if progress:
                progress(done, len(jobs))
        if done:
            self.cache.prune("facts", set(self._keys.values()))
        return done

    @cached_property
    def files(self) -> Mapping[str, File]:
        self.update()
        return {
            path: File(path, language_in(key), self._known[key][0], self._listed.blobs[path])
            for path, key in self._keys.items()
            if not self._known[key][1]
        }

    @cached_property
    def skipped_paths(self) -> Mapping[str, str]:
        """Why each file that exists is missing from `files`."""
        left_out = (path for path in self._keys if path not in self.files)
        return self._listed.skipped | {path: self._known[self._keys[path]][1] for path in left_out}

    @property
    def skipped(self) -> Mapping[str, int]:
        return dict(sorted(Counter(self.skipped_paths.values()).items()))

    def mentioning(self, word: str) -> list[str]:
        """The files with the word inside a defined name, an imported module or a part of a key."""
        word = word.lower()
        return [path for path, words in self._words.items() if word in words]

    def find_symbol(self, name: str) -> list[tuple[str, Symbol]]:
        """Where `Cache`, `Cache.get` or `get` is defined; exported and exact matches first."""
        matches = [
            (path, symbol)
            for path in self.mentioning(f"{name}\n")
            for symbol in symbols_named(self.facts(path), name)
        ]
        return sorted(matches, key=lambda match: (not match[1].exported, match[1].name != name))

    @cached_property
    def _known(self) -> dict[str, tuple[int, str]]:
        rows = self.cache.select("SELECT key, size, skip FROM facts")
        return {key: (size, skip) for key, size, skip in rows}

    @cached_property
    def _words(self) -> dict[str, str]:
        keys = {path: self._keys[path] for path in self.files}
        stored = dict(self.cache.select("SELECT key, words FROM facts"))
        return {
            path: stored[key] if key in stored else words_of(self.facts(path))
            for path, key in keys.items()
        }

    def _unseen(self) -> dict[str, str]:
        return {key: path for path, key in self._keys.items() if key not in self._known}

    def _plan(self, paths_by_key: dict[str, str]) -> tuple[list[Job], list[Row]]:
        """The files to parse, and rows for those that cannot be read."""
        blobs, on_disk = self._listed.blobs, self._listed.on_disk
        sizes = blob_sizes(self.root, [blobs[p] for p in paths_by_key.values() if p not in on_disk])
        jobs, unusable = [], []
        for key, path in paths_by_key.items():
            content = self._read_from_disk(path) if path in on_disk else None
            size = sizes.get(blobs[path]) if content is None else len(content)
            if size is None:
                unusable.append(Row(key, 0, skips.UNREADABLE))
            elif size > skips.MAX_FILE_BYTES:
                unusable.append(Row(key, size, skips.OVERSIZED))
            else:
                jobs.append(Job(key, blobs[path], size, content))
        return jobs, unusable

    def _read_from_disk(self, path: str) -> bytes | None:
        """None if the file has changed since it was listed: its facts would get the wrong key."""
        with suppress(SkippedError, FileNotFoundError):
            content = listing.read_from_disk(self.root, path)
            if listing.blob_id(self._place.hash_name, content) == self.blob(path):
                return content
        return None

    def _load_facts(self, path: str) -> FileFacts:
        blob = self.blob(path)
        if blob is None or not language_of(path):
            return FileFacts()
        if facts := self.cached_facts(path, blob):
            return facts
        key = self._keys[path]
        if self._known.get(key, (0, ""))[1] or (content := self.read(path)) is None:
            return FileFacts()
        return self._parse(key, content)

    def _parse(self, key: str, content: bytes) -> FileFacts:
        row = row_of(key, content)
        self._remember([row])
        return facts_of(unpacked(row.data)) if row.data else FileFacts()

    def _remember(self, rows: list[Row]) -> None:
        self.cache.save("facts", rows)
        self._known.update({row.key: (row.size, row.skip) for row in rows})


def symbols_named(facts: FileFacts, name: str) -> list[Symbol]:
    """By full name, by exported name, or by a method's own name."""
    local = dict(facts.exports).get(name)
    return [
        symbol
        for symbol in facts.definitions
        if symbol.name in (name, local) or symbol.name.endswith(f".{name}")
    ]
