"""What an agent's hook says: the pack when a session starts, and only changes after that."""

import time
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from anchors.markup import code_span
from bot.services.code.briefing import ReadBriefing
from bot.services.hooks.agent_memory import (
    SessionFile,
    SessionMemory,
    as_told,
    newsworthy,
    tell_news,
)
from bot.services.hooks.checkout import WorkTree
from bot.services.hooks.detached import Errand, LateError
from bot.services.hooks.held_briefing import hook_briefing
from bot.services.hooks.refresh import start_indexing
from intents.errors import AnchorsError
from intents.store.briefing import Briefing

# Claude Code and Cursor count characters, Codex and Copilot bytes; this is the limit of all four.
MAX_BYTES = 10_000
# After this, a pack without intents is made alongside, in case they never come.
_PROMPT_STORE_SECONDS = 0.25
_MAX_CAUSE_LENGTH = 300


class _Packed(NamedTuple):
    text: str
    shown: frozenset[str]
    # Of every tag that applies.
    places: dict[str, tuple[str, ...]]
    index_is_cold: bool


@dataclass(frozen=True)
class AgentDelivery:
    checkout: WorkTree
    config: Path | None
    branch: str | None
    now: datetime
    # By time.monotonic.
    deadline: float
    read_briefing: ReadBriefing

    def at_start(self, session: str | None) -> str:
        file = SessionFile(self.checkout.agents_directory(), session) if session else None
        if file:
            # Cursor sends the first prompt without waiting for this hook.
            file.save(SessionMemory(self.branch, pack_attempts=0))
        memory = SessionMemory(self.branch)
        text = self._whole_pack(memory, explain=True)
        if file:
            file.save(memory)
        return text

    def at_prompt(self, session: str) -> str:
        file = SessionFile(self.checkout.agents_directory(), session)
        memory = file.load() or SessionMemory(self.branch)
        if memory.branch != self.branch:
            memory = SessionMemory(self.branch)
        text = (
            self._whole_pack(memory, explain=False) if memory.pack_attempts else self._news(memory)
        )
        file.save(memory)
        return text

    def _whole_pack(self, memory: SessionMemory, *, explain: bool) -> str:
        """The best that is ready in time: the pack, its intents alone, or its structure alone."""
        loading, structure = self._load_briefing(), None
        if not loading.wait(min(time.monotonic() + _PROMPT_STORE_SECONDS, self.deadline)):
            structure = Errand(partial(self._pack, AnchorsError("the store is slow to answer")))
        briefing = loading.result(self.deadline)
        is_known = isinstance(briefing, Briefing)
        in_force = newsworthy(briefing.intents) if isinstance(briefing, Briefing) else {}
        packed: _Packed | AnchorsError = LateError()
        if not isinstance(briefing, LateError):
            packed = Errand(partial(self._pack, briefing)).result(self.deadline)
        if isinstance(packed, LateError) and structure and not in_force:
            packed = structure.result(self.deadline)
        if isinstance(packed, LateError) or (isinstance(packed, _Packed) and packed.index_is_cold):
            start_indexing(self.checkout, self.config)
        if isinstance(packed, AnchorsError):
            memory.pack_attempts -= 1
            news = tell_news(memory, in_force if is_known else None, {}, self.now)
            return news or (_no_pack(packed) if explain else "")
        memory.pack_attempts, memory.lost_a_tag = 0, False
        memory.told |= {tag: as_told(in_force[tag]) for tag in packed.shown & in_force.keys()}
        return packed.text

    def _news(self, memory: SessionMemory) -> str:
        briefing = self._load_briefing().result(self.deadline)
        if isinstance(briefing, AnchorsError):
            return tell_news(memory, None, {}, self.now)
        in_force = newsworthy(briefing.intents)
        untold = in_force.keys() - memory.told.keys()
        places: dict[str, tuple[str, ...]] = {}
        if untold:
            news = Briefing(tuple(in_force[tag] for tag in untold))
            packed = Errand(partial(self._pack, news)).result(self.deadline)
            if isinstance(packed, _Packed):
                places = packed.places
                if packed.index_is_cold:
                    start_indexing(self.checkout, self.config)
        return tell_news(memory, in_force, places, self.now)

    def _load_briefing(self) -> Errand[Briefing]:
        return Errand(
            partial(
                hook_briefing, self.checkout, self.config, self.branch, self.now, self.read_briefing
            )
        )

    def _pack(self, briefing: Briefing | AnchorsError) -> _Packed:
        from bot.services.code.context import PackRequest, compress

        request = PackRequest(self.checkout.top, config=self.config, format="markdown", quick=True)
        told = (
            briefing if isinstance(briefing, Briefing) else f"intents are unavailable: {briefing}"
        )
        characters = MAX_BYTES
        while True:
            made = compress(replace(request, max_characters=characters), self.now, told)
            size = len(made.text.encode())
            if size <= MAX_BYTES:
                break
            characters = len(made.text) * MAX_BYTES // size
        return _Packed(
            made.text,
            frozenset(tag for one in made.pack.intent_anchors for tag in (one.tag, *one.like)),
            {one.intent.tag: tuple(map(str, one.places)) for one in made.bindings},
            made.index_is_cold,
        )


def _no_pack(cause: AnchorsError) -> str:
    return (
        f"The context pack is not available: {code_span(str(cause)[:_MAX_CAUSE_LENGTH])}."
        " `anchors compress --format markdown` makes it on demand."
    )
