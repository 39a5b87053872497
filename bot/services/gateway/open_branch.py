"""One branch's open code and pack, remade only when git or the store has changed."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from anchors.index.listing import locate
from anchors.index.skips import IndexSettings
from anchors.index.snapshot import Snapshot as Files
from anchors.pack.code import Code
from bot.services.code.context import PackRequest, RenderedPack, compress, open_scope
from bot.services.code.indexing import read_index_settings
from bot.services.gateway.branches import CodeSource, find_source
from bot.services.gateway.briefings import Briefings
from bot.services.repositories import WatchedRepository
from intents.model import Clock
from intents.store.briefing import Briefing

# A pack that changed with each heartbeat would cost the model server its prompt cache.
_HEARD_STEP_SECONDS = 600
_NO_STORE = "intents are unavailable: the gateway cannot read its store"


@dataclass(frozen=True)
class BranchSnapshot:
    code: Code
    rendered: RenderedPack
    # None if the store could not be read.
    briefing: Briefing | None
    index_settings: IndexSettings

    @cached_property
    def files(self) -> Files:
        return Files.of_index(self.code.index)


class OpenBranch:
    """All work on one branch runs on its own thread, so indexing it delays no other."""

    def __init__(
        self,
        repository: WatchedRepository,
        name: str | None,
        budget: int,
        briefings: Briefings,
        config: Path | None,
        clock: Clock,
    ) -> None:
        self._repository, self._briefings = repository, briefings
        self._config, self._clock = config, clock
        self._name, self._budget = name, budget
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="branch")
        # The requests that are waiting for the thread.
        self.users = 0
        self.snapshot: BranchSnapshot | None = None
        self._resources = ExitStack()
        self._source: CodeSource | None = None
        self._told: object = None
        self._checked_at = 0.0

    def close(self) -> None:
        """After the work that is waiting."""
        self.thread.submit(self._resources.close)
        self.thread.shutdown(wait=False)

    def as_of(self, moment: float) -> BranchSnapshot:
        """Requests that waited together share one look at git and the store."""
        if self.snapshot and moment <= self._checked_at:
            return self.snapshot
        started = time.monotonic()
        source = find_source(self._root, self._name, self._source)
        briefing = self._briefings.of(source.branch)
        heard = briefing and briefing.chat_last_heard
        told = briefing and (briefing.intents, heard and heard.timestamp() // _HEARD_STEP_SECONDS)
        if self.snapshot is None or (source, told) != (self._source, self._told):
            self.snapshot = self._taken(source, briefing)
            self._source, self._told = source, told
        if self.snapshot.code.graph is None:
            self._source = None
        self._checked_at = started
        return self.snapshot

    @cached_property
    def _root(self) -> Path:
        return locate(self._repository.directory).root

    def _taken(self, source: CodeSource, briefing: Briefing | None) -> BranchSnapshot:
        request = PackRequest(
            source.directory,
            config=self._config,
            commit=source.commit,
            branch=source.branch,
            budget=self._budget,
            format="markdown",
        )
        rendered = compress(request, self._clock(), briefing or _NO_STORE)
        settings = read_index_settings(request.config)
        if self.snapshot and source == self._source:
            return BranchSnapshot(self.snapshot.code, rendered, briefing, settings)
        with ExitStack() as opening:
            code, _, _ = opening.enter_context(open_scope(request))
            self._resources.close()
            self._resources.push(opening.pop_all())
        return BranchSnapshot(code, rendered, briefing, settings)
