"""What an agent's hook says: the pack when a session starts, and only changes after that."""

import os
import time
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bot.services.code.briefing import HOOK_SECONDS, ReadBriefing
from bot.services.hooks.agent_memory import (
    SessionFile,
    SessionMemory,
    as_told,
    newsworthy,
    reminder,
    tell_news,
)
from bot.services.hooks.checkout import WorkTree
from bot.services.hooks.concern import named_in
from bot.services.hooks.detached import BACKGROUND_NICENESS, Errand, LateError, short_cause
from bot.services.hooks.refresh import start_indexing
from intents.errors import AnchorsError
from intents.store.briefing import Briefing

# Claude Code and Cursor count characters, Codex and Copilot bytes; this is the limit of all four.
MAX_BYTES = 10_000
# After this, a pack without intents is made alongside, in case they never come.
_PROMPT_STORE_SECONDS = 0.25
# How much longer than the pack the decisions are waited for. Agents give a hook ten seconds.
GRACE_SECONDS = 6.5

_ABOUT_THE_PROMPT = "# Team decisions about what this prompt names"


class _Packed(NamedTuple):
    text: str
    shown: frozenset[str]
    index_is_cold: bool


@dataclass(frozen=True)
class AgentDelivery:
    checkout: WorkTree
    config: Path | None
    branch: str | None
    now: datetime
    # The pack's, by time.monotonic.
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

    def at_prompt(self, session: str, prompt: str = "") -> str:
        file = SessionFile(self.checkout.agents_directory(), session)
        memory = file.load() or SessionMemory(self.branch)
        if memory.branch != self.branch:
            memory = SessionMemory(self.branch)
        if memory.pack_attempts:
            text = self._whole_pack(memory, explain=False)
        else:
            text = self._news(memory, prompt)
        file.save(memory)
        return text

    def for_subagent(self) -> str:
        """The decisions alone: its task says which code it is about."""
        briefing = self._load_briefing().result(self.deadline + GRACE_SECONDS)
        if isinstance(briefing, AnchorsError):
            return _no_decisions(briefing)
        in_force = newsworthy(briefing.intents)
        return tell_news(SessionMemory(self.branch), in_force, self.now, MAX_BYTES)

    def _whole_pack(self, memory: SessionMemory, *, explain: bool) -> str:
        """The best that is ready in time: the pack, its intents alone, or its structure alone."""
        loading, structure = self._load_briefing(), None
        if not loading.wait(min(time.monotonic() + _PROMPT_STORE_SECONDS, self.deadline)):
            structure = Errand(self._pack_of_structure)
        briefing = loading.result(self.deadline + GRACE_SECONDS)
        is_known = isinstance(briefing, Briefing) and not briefing.store_failure
        memory.lost_the_store = not is_known
        in_force = newsworthy(briefing.intents) if isinstance(briefing, Briefing) else {}
        packed: _Packed | AnchorsError = LateError()
        if time.monotonic() < self.deadline:
            packed = Errand(partial(self._pack, briefing)).result(self.deadline)
        if isinstance(packed, LateError) and structure and not in_force:
            packed = structure.result(self.deadline)
        if isinstance(packed, LateError) or (isinstance(packed, _Packed) and packed.index_is_cold):
            start_indexing(self.checkout, self.config)
        if isinstance(packed, AnchorsError):
            memory.pack_attempts -= 1
            news = tell_news(memory, in_force if is_known else None, self.now, MAX_BYTES)
            return news or (_no_pack(packed) if explain else "")
        memory.pack_attempts, memory.lost_a_tag = 0, False
        memory.told |= {tag: as_told(in_force[tag]) for tag in packed.shown & in_force.keys()}
        return packed.text

    def _news(self, memory: SessionMemory, prompt: str) -> str:
        briefing = self._load_briefing().result(self.deadline + GRACE_SECONDS)
        if isinstance(briefing, Briefing) and briefing.store_failure:
            # Else what the store had told would seem withdrawn.
            briefing = AnchorsError(briefing.store_failure)
        was_lost, memory.lost_the_store = memory.lost_the_store, isinstance(briefing, AnchorsError)
        if isinstance(briefing, AnchorsError):
            parts = [tell_news(memory, None, self.now), "" if was_lost else _no_decisions(briefing)]
        else:
            in_force = newsworthy(briefing.intents)
            known = [
                each for tag, each in in_force.items() if memory.told.get(tag) == as_told(each)
            ]
            named = reminder(_ABOUT_THE_PROMPT, named_in(prompt, known))
            parts = [tell_news(memory, in_force, self.now), named]
        return "\n\n".join(filter(None, parts))

    def _load_briefing(self) -> Errand[Briefing]:
        return Errand(partial(self.read_briefing, self.branch, self.now, HOOK_SECONDS))

    def _pack_of_structure(self) -> _Packed:
        # On a busy machine it must not slow the decisions down.
        os.nice(BACKGROUND_NICENESS)
        return self._pack(AnchorsError("the store is slow to answer"))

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
            made.index_is_cold,
        )


def _no_decisions(cause: AnchorsError) -> str:
    return f"The team's newest decisions are not available: {short_cause(cause)}."


def _no_pack(cause: AnchorsError) -> str:
    return (
        f"The context pack is not available: {short_cause(cause)}."
        " `anchors compress --format markdown` makes it on demand."
    )
