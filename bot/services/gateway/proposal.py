"""The repository as a reply's tool calls would leave it, and what of them could not be followed."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

from anchors.index.snapshot import Snapshot
from anchors.verify.snippets import Snippet
from bot.services.edits.draft import Draft
from bot.services.edits.file_edits import Copy, FileEdit, MisfitError, Unread
from bot.services.edits.tool_calls import ToolCall, effects_of
from bot.services.gateway.reply_code import snippets_in
from intents.vocabulary.tokens import parts_of

MAX_EDITS = 500
# The newest.
MAX_EARLIER_EDITS = 2_000
MAX_PATH_LENGTH = 1_000
_MAX_SHOWN_LENGTH = 100


class Proposal:
    def __init__(self, files: Snapshot, calls: Sequence[ToolCall]) -> None:
        self._files = files
        self._draft = Draft(lambda path: files.text(path) if path in files.paths else None)
        self.written, self.origins = self._draft.written, self._draft.origins
        # Code whose place is not known.
        self.pieces: list[Snippet] = []
        self.unread: list[Unread] = []
        effects = [(call, effect) for call in calls for effect in effects_of(call)]
        if len(effects) > MAX_EDITS:
            self.unread.append(Unread(f"only the first {MAX_EDITS} edits were checked"))
        for call, effect in effects[:MAX_EDITS]:
            if isinstance(effect, FileEdit):
                self._apply(effect)
            else:
                cause = f"the call of `{_shown(call.name)}` was not checked: {effect.cause}"
                self.unread.append(effect._replace(cause=cause))
        for call in {call: None for call, effect in effects if isinstance(effect, Unread)}:
            self.pieces += _loose_code(call)

    def files(self) -> Snapshot:
        return self._files.with_files(self._draft.contents())

    def takes_out(self, code: str) -> bool:
        """Whether the calls change this old code: a model may quote the fault that it mends."""
        rows = _rows(code)
        return any(
            rows <= _rows(self._files.text(path)) and not rows <= _rows(text or "")
            for path, text in self.written.items()
        )

    def unseen(self, earlier: Sequence[ToolCall]) -> Iterator[str]:
        """What earlier calls wrote that is not here: the agent may work in another clone."""
        effects = (each for call in earlier for each in effects_of(call))
        for edit in islice(effects, MAX_EARLIER_EDITS):
            if isinstance(edit, FileEdit):
                path = self._placed(edit.path) or ""
                here = self._files.text(path)
                if path not in self._files.paths or any(
                    row not in here for row in _rows(edit.text)
                ):
                    yield f"{edit.path}\n{edit.text}"

    def _apply(self, edit: FileEdit) -> None:
        path = self._placed(edit.path)
        source = self._placed(edit.source) if isinstance(edit, Copy) else path
        if path is None:
            self._set_aside(edit, "", "is not known to be in the repository")
            return
        try:
            self._draft.apply(edit, path, source)
        except MisfitError:
            self._set_aside(edit, path, "could not be edited here as the call asks")

    def _set_aside(self, edit: FileEdit, path: str, why: str) -> None:
        cause = f"`{_shown(edit.path)}` {why}, so only the new lines were checked, by themselves"
        piece = Snippet(edit.text, edit.path.rpartition(".")[2], path)
        # The text of code is left out here, since it is checked as a piece below.
        self.unread.append(Unread(cause, edit.path + ("" if piece.is_code else f"\n{edit.text}")))
        if edit.text.strip():
            self.pieces.append(piece)

    def _placed(self, written: str) -> str | None:
        """From the top of the repository. An agent's absolute paths may be of another machine."""
        if len(written) > MAX_PATH_LENGTH or not written.isprintable():
            return None
        path = PurePosixPath(posixpath.normpath(written.replace("\\", "/")))
        root, parts = self._files.root, path.parts
        if not parts or parts[0] == "..":
            return None
        if not (path.is_absolute() or parts[0].startswith(("~", "$")) or parts[0].endswith(":")):
            return str(path)
        if path.is_relative_to(root):
            return "/".join(parts[len(root.parts) :]) or None
        tails = ["/".join(parts[start:]) for start in range(1, len(parts))]
        named = (tail for above, tail in zip(parts, tails, strict=False) if above == root.stem)
        known = (tail for tail in tails[:-1] if posixpath.dirname(tail) in self._files.folders)
        return next(known, None) or next(named, None)


def _loose_code(call: ToolCall) -> Iterator[Snippet]:
    """Of a tool that runs or submits code, or ends the task with an answer."""
    fields = call.fields() or {}
    code, language = fields.get("code"), fields.get("language") or fields.get("lang")
    # A tool may have its language in its name, as in `run_python`.
    named = (word for word in parts_of(call.name) if len(word) > 3 and Snippet("", word).is_code)
    if isinstance(code, str) and (language := language or next(named, None)):
        yield Snippet(code, str(language))
    elif not {"command", "cmd"} & fields.keys():
        for text in fields.values():
            yield from snippets_in(text) if isinstance(text, str) and "```" in text else ()


def _rows(text: str) -> set[str]:
    return {row.strip() for row in text.split("\n")} - {""}


def _shown(name: str) -> str:
    return "".join(filter(str.isprintable, name[:_MAX_SHOWN_LENGTH])).replace("`", "'")
