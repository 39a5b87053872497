"""Makes the context pack for a branch, a commit or some files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from anchors.changes.files import resolve_commit
from anchors.graph.graph import Graph, graph_is_cold, open_graph
from anchors.history.heat import load_heat
from anchors.history.log import CommitLog, load_history
from anchors.index.index import Index
from anchors.languages.facts import shortened
from anchors.pack.budget import DEFAULT_TOKENS, Budget, fit
from anchors.pack.code import Code, Focus
from anchors.pack.focus import focus_on_changes, focus_on_files
from anchors.pack.fuse import anchor_version, fuse, structure_only
from anchors.pack.model import Mode, Pack
from anchors.pack.render import RENDERERS
from anchors.pack.shards import RawSize, collect, raw_size
from anchors.pack.tokens import count_tokens
from bot.services.code.briefing import (
    HOOK_SECONDS,
    PATIENT_SECONDS,
    ReadBriefing,
    missed_intents_notice,
)
from bot.services.code.indexing import open_repository
from bot.services.code.settings import load_code_settings
from intents.errors import AnchorsError, SettingsError
from intents.git import GitError, current_branch, without_credentials
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from anchors.pack.binding import Binding

MAX_REASON_LENGTH = 200
_DETACHED = "HEAD is detached, so a branch's own intents are missing; give `--branch`"
_COLD = "the code index is not built yet, so relationships are missing; `anchors index` builds it"


@dataclass(frozen=True)
class CodeScope:
    """Which code a pack or bundle is about."""

    directory: Path
    _: KW_ONLY
    config: Path | None = None
    # The change is measured from here; by default from the default branch.
    base: str | None = None
    # These in place of the change.
    files: tuple[str, ...] = ()
    # This in place of the work tree. Bare mirrors need it.
    commit: str | None = None
    # The file that the result will be written to, which is no part of the change.
    output: Path | None = None
    # Make do with the changed files if the index is cold.
    quick: bool = False
    refresh: Callable[[Index], Graph] = open_graph

    def __post_init__(self) -> None:
        if any("\0" in name for name in (*self.files, self.base or "", self.commit or "")):
            raise AnchorsError("no file, branch or commit has a NUL character in its name")


@dataclass(frozen=True, kw_only=True)
class PackRequest(CodeScope):
    # Whose intents; by default the checked-out branch's, or none for a commit.
    branch: str | None = None
    budget: int = DEFAULT_TOKENS
    max_characters: int | None = None
    format: str = "json"
    measure_raw: bool = False


@dataclass(frozen=True)
class RenderedPack:
    # What to print, last newline included.
    text: str
    tokens: int
    pack: Pack
    # Every intent that applies and its places, including those that the budget left out.
    bindings: tuple["Binding", ...]
    # The caller should start `anchors index` in the background.
    index_is_cold: bool
    raw: RawSize | None


def compress(
    request: PackRequest, now: datetime, briefing: ReadBriefing | Briefing | str
) -> RenderedPack:
    """Falls to safe mode if the store or the index fails. Raises AnchorsError for bad input.

    A caller that asked the store itself passes its briefing, or the reason why it got none.
    """
    budget = Budget(request.budget, request.max_characters)
    with open_scope(request) as (code, focus, failure):
        is_cold = code.graph is None and not failure
        branch = request.branch or (None if request.commit else current_branch(code.index.root))
        told = failure or _briefing_or_failure(briefing, request, branch, now)
        if isinstance(told, str):
            fusion = structure_only(code, focus)
            reason = "; ".join(filter(None, [_brief(told), focus.missing_base]))
            empty = Pack(anchor_version(code.index.version, ()), Mode.SAFE, branch, reason=reason)
        else:
            fusion = fuse(code, focus, told.intents, now)
            version = anchor_version(code.index.version, [b.intent for b in fusion.bindings])
            reasons = (
                missed_intents_notice(request.config) or (_COLD if is_cold else ""),
                focus.missing_base,
                "" if branch or request.commit else _DETACHED,
                told.left_out_notice,
                told.store_failure and _brief(f"intents are unavailable: {told.store_failure}"),
                *map(_brief, told.faults[:1]),
            )
            reason = "; ".join(filter(None, reasons))
            mode = Mode.SAFE if told.store_failure else Mode.FULL
            empty = Pack(version, mode, branch, told.chat_last_heard, reason)
        render = RENDERERS[request.format]
        pack = fit(empty, fusion.sections, budget, render)
        measurable = request.measure_raw and code.graph and focus.seeds
        raw = raw_size(code, collect(code, focus).paths) if measurable else None
    text = render(pack)
    return RenderedPack(text, count_tokens(text), pack, fusion.bindings, is_cold, raw)


def _brief(reason: str) -> str:
    return shortened(without_credentials(reason), MAX_REASON_LENGTH)


def _briefing_or_failure(
    briefing: ReadBriefing | Briefing | str, request: PackRequest, branch: str | None, now: datetime
) -> Briefing | str:
    if not callable(briefing):
        return briefing
    seconds = HOOK_SECONDS if request.quick else PATIENT_SECONDS
    try:
        return briefing(branch, now, seconds)
    except SettingsError:
        raise
    except AnchorsError as error:
        return f"intents are unavailable: {error}"


@contextmanager
def open_scope(scope: CodeScope) -> Iterator[tuple[Code, Focus, str]]:
    """The code, the files in focus, and why the anchors could not be refreshed, if so."""
    settings = load_code_settings(scope.config)
    with open_repository(scope.directory, scope.config, scope.commit) as index:
        graph, history, failure = None, CommitLog([]), ""
        try:
            tip = index.commit or resolve_commit(index.root, "HEAD")
            history = load_history(index.root, tip, index.cache_directory)
            graph = None if scope.quick and graph_is_cold(index) else scope.refresh(index)
        except (GitError, OSError) as error:
            failure = f"the anchors are stale and cannot be refreshed: {error}"
        heat = load_heat(
            history,
            index.paths,
            lambda path: index.read(path) or b"",
            settings.calls_file,
            index.cache_directory,
        )
        if scope.files:
            focus = focus_on_files(index, heat, scope.directory, scope.files)
        else:
            focus = focus_on_changes(index, heat, scope.base, scope.output)
        yield Code(index, graph, history, heat, settings.roles, settings.terms), focus, failure
