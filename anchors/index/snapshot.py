"""The files of a commit or a work tree, perhaps with a patch laid over them."""

import os
import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from anchors.index import listing, skips
from anchors.index.blobs import blob_sizes, read_blobs
from anchors.index.index import Index
from anchors.languages.registry import LANGUAGES
from anchors.languages.shared.words import word_pattern
from anchors.paths import folder_of, folders_above, joined
from anchors.text import WIDE_MARKS, spellings, text_of
from intents.git import GitError, git_bytes

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_HELD_BYTES = 16 * 1024 * 1024
# Generated and vendored code is not checked, but it defines names that the project uses.
_EVERYTHING = skips.IndexSettings(include=("*",))
_MAX_WORDS_IN_A_SEARCH = 500


class _Contents:
    """The blobs last read, shared by every snapshot of the process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: OrderedDict[str, bytes] = OrderedDict()
        self._size = 0

    def get(self, blob: str) -> bytes | None:
        with self._lock:
            if blob in self._held:
                self._held.move_to_end(blob)
            return self._held.get(blob)

    def add(self, blob: str, content: bytes) -> None:
        with self._lock:
            self._size += len(content) - len(self._held.get(blob, b""))
            self._held[blob] = content
            while self._size > _MAX_HELD_BYTES:
                self._size -= len(self._held.popitem(last=False)[1])


_contents = _Contents()


@dataclass(frozen=True)
class Snapshot:
    root: Path
    # None for the work tree.
    commit: str | None
    blobs: Mapping[str, str]
    # Files that exist but are not read, each with the reason.
    skipped: Mapping[str, str]
    # None stands for a deleted file.
    overlay: Mapping[str, bytes | None] = field(default_factory=dict)
    _searches: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def open(cls, directory: Path, commit: str | None = None) -> "Snapshot":
        place = listing.locate(directory)
        if commit is None and not place.is_bare:
            listed = listing.list_work_tree(place, _EVERYTHING)
        else:
            commit = listing.full_commit_id(directory, commit or "HEAD")
            listed = listing.list_commit(place.root, commit, _EVERYTHING)
        return cls(place.root, commit, listed.blobs, listed.skipped)

    @classmethod
    def of_index(cls, index: Index) -> "Snapshot":
        blobs = {path: index.blob(path) or "" for path in index.paths}
        return cls(index.root, index.commit, blobs, index.skipped_paths)

    @classmethod
    def of_paths(cls, root: Path, commit: str, paths: Collection[str]) -> "Snapshot":
        """Only these files, which is quicker than listing a large commit."""
        return cls(root, commit, _blobs_at(root, commit, *paths) if paths else {}, {})

    def emptied(self) -> "Snapshot":
        """What came before a first commit."""
        return Snapshot(self.root, None, {}, {})

    def with_files(self, files: Mapping[str, bytes | None]) -> "Snapshot":
        return replace(self, overlay={**self.overlay, **files}, _searches={})

    @cached_property
    def paths(self) -> Collection[str]:
        listed = {**self.blobs, **self.skipped, **self.overlay}
        return {path: None for path, entry in listed.items() if entry is not None}.keys()

    @cached_property
    def folders(self) -> Mapping[str, list[str]]:
        """The files directly in each folder."""
        folders = defaultdict(list)
        for path in self.paths:
            folders[folder_of(path)].append(path)
        return dict(folders)

    def read(self, path: str) -> bytes | None:
        """None if the file is absent, skipped or too large."""
        if path in self.overlay:
            return self.overlay[path]
        if path not in self.blobs:
            return None
        self.preload([path])
        return _contents.get(self.blobs[path])

    def text(self, path: str) -> str:
        return text_of(self.read(path))

    def preload(self, paths: Iterable[str]) -> None:
        """Read many files with two calls of git."""
        wanted = {
            self.blobs[path]: path
            for path in paths
            if path in self.blobs and _contents.get(self.blobs[path]) is None
        }
        for blob, path in list(wanted.items()) if self.commit is None else ():
            with suppress(listing.SkippedError, FileNotFoundError):
                content = listing.read_from_disk(self.root, path)
                if listing.blob_id("sha1" if len(blob) == 40 else "sha256", content) == blob:
                    _contents.add(blob, content)
                    del wanted[blob]
        sizes = blob_sizes(self.root, wanted)
        small = [blob for blob, size in sizes.items() if size <= skips.MAX_FILE_BYTES]
        for blob, content in read_blobs(self.root, small).items():
            _contents.add(blob, content)

    def with_word(self, word: str) -> list[str]:
        if word not in self._searches:
            self._searches[word] = self.with_any_word([word])
            self.preload(self._searches[word])
        return self._searches[word]

    def with_any_word(self, words: Collection[str]) -> list[str]:
        """The text files that hold one of the words whole."""
        ordered = sorted(filter(None, words))
        if not ordered:
            return []
        encoded = sorted(each for word in ordered for each in spellings(word))
        found = {
            path
            for start in range(0, len(encoded), _MAX_WORDS_IN_A_SEARCH)
            for path in self._grep(encoded[start : start + _MAX_WORDS_IN_A_SEARCH], ("-I", "-w"))
            if path in self.blobs and path not in self.overlay
        }
        pattern = word_pattern(ordered)
        unsearched = (*self.overlay, *self._wide)
        return sorted(found.union(path for path in unsearched if pattern.search(self.text(path))))

    def may_be_hidden(self, path: str) -> bool:
        """Whether a file could be there without git showing it: ignored, linked or a submodule."""
        folders = folders_above(folder_of(path))
        if any(folder in self.skipped for folder in folders):
            return True
        for folder in folders:
            rules = self.text(joined(folder, ".gitignore"))
            # The nearest file that has a rule for it decides.
            verdict = rules and _ignoring(rules).check_file(path.removeprefix(f"{folder}/")).include
            if isinstance(verdict, bool):
                return verdict
        return False

    @cached_property
    def _absent(self) -> list[str]:
        """A clone may lack its large files, and git will not search past one."""
        if self.commit is None:
            return []
        blobs = _blobs_at(self.root, self.commit)
        present = blob_sizes(self.root, set(blobs.values()))
        return [path for path, blob in blobs.items() if blob not in present]

    @cached_property
    def _wide(self) -> list[str]:
        """The code in UTF-16, in which git finds no word."""
        code = (f":(icase)*{ending}" for language in LANGUAGES for ending in language.endings)
        marked = [path for path in self._grep(WIDE_MARKS, ("-a",), *code) if path in self.blobs]
        self.preload(marked)
        return marked

    def _grep(self, words: Collection[bytes], how: tuple[str, ...], *pathspecs: str) -> list[str]:
        options = (*how, "-l", "-z", "-F", "--no-color", "--no-recurse-submodules", "-f", "-")
        try:
            output = git_bytes(
                self.root,
                *("grep", *options, self.commit or "--untracked", "--", *pathspecs),
                stdin=b"\n".join(words),
                environment={"LC_ALL": "C"},
            )
        except GitError as error:
            # That is how git says that it found nothing.
            if str(error).endswith("exit status 1"):
                return []
            absent = [f":(exclude,literal){path}" for path in self._absent]
            if not absent or absent[0] in pathspecs:
                raise
            return self._grep(words, how, *pathspecs, *absent)
        return [name.removeprefix(f"{self.commit}:") for name in os.fsdecode(output).split("\0")]


def _blobs_at(root: Path, commit: str, *paths: str) -> dict[str, str]:
    entries = git_bytes(
        root,
        *("ls-tree", "-r", "-z", "--full-tree", commit, "--", *paths),
        environment={"GIT_LITERAL_PATHSPECS": "1"},
    )
    return {path: blob for blob, path in re.findall(r" blob (\w+)\t([^\0]+)", os.fsdecode(entries))}


@lru_cache(maxsize=64)
def _ignoring(gitignore: str) -> "GitIgnoreSpec":
    # Most checks never ask.
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    patterns = []
    for row in gitignore.splitlines():
        # Git passes over a pattern that it cannot read.
        with suppress(ValueError, re.error):
            patterns.append(GitIgnoreSpecPattern(row))
    return GitIgnoreSpec(patterns)
