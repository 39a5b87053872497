"""What a reader may ask of the files around it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol


class Files(Protocol):
    @property
    def paths(self) -> Collection[str]: ...

    @property
    def folders(self) -> Mapping[str, list[str]]:
        """The files directly in each folder."""

    @property
    def skipped(self) -> Mapping[str, str]:
        """Files that exist but are not read, each with the reason."""

    def read(self, path: str) -> bytes | None:
        """As saved. None if the file is absent, skipped or too large."""

    def text(self, path: str) -> str: ...

    def preload(self, paths: Iterable[str]) -> None:
        """Worth calling before many files are read."""

    def with_word(self, word: str) -> list[str]:
        """The text files that hold it whole. Each new word costs a search of the repository."""

    def with_any_word(self, words: Collection[str]) -> list[str]: ...

    def may_be_hidden(self, path: str) -> bool:
        """Whether a file could be there without git showing it."""
