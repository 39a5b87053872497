"""Files as some edits would leave them."""

from collections.abc import Callable

from bot.services.edits.file_edits import Copy, FileEdit, MisfitError

MAX_FILE_LENGTH = 2 * 2**20


class Draft:
    def __init__(self, read: Callable[[str], str | None]) -> None:
        """`read` gives the text that a path has now, or None if there is no such file."""
        self._read = read
        # Each file's text afterwards; None if it is deleted.
        self.written: dict[str, str | None] = {}
        # Of those that were moved or copied.
        self.origins: dict[str, str] = {}

    def apply(self, edit: FileEdit, path: str, source: str | None) -> None:
        """`source` is the path again, except for a copy. Raises MisfitError."""
        content = edit.applied(self._content(source) if source else None)
        if len(content or "") > MAX_FILE_LENGTH:
            raise MisfitError
        if isinstance(edit, Copy) and source:
            self.origins[path] = self.origins.get(source, source)
            if edit.moves:
                self.written[source] = None
        self.written[path] = content

    def contents(self) -> dict[str, bytes | None]:
        return {
            path: None if text is None else text.encode(errors="replace")
            for path, text in self.written.items()
        }

    def _content(self, path: str) -> str | None:
        if path in self.written:
            return self.written[path]
        text = self._read(path)
        return text and text.replace("\r\n", "\n")
