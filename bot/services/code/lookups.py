"""Answers an agent's questions about one work tree. Each call sees it as it is now."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from anchors.graph.graph import open_graph
from anchors.pack.budget import DEFAULT_TOKENS
from anchors.pack.decisions import by_importance, status_of
from anchors.verify.report import Finding
from bot.services.code.briefing import PATIENT_SECONDS, ReadBriefing
from bot.services.code.context import PackRequest, compress
from bot.services.code.impact import weighted_impact
from bot.services.code.indexing import open_repository
from bot.services.code.verification import VerifyRequest
from intents.errors import AnchorsError
from intents.git import current_branch, without_credentials
from intents.model import Clock
from intents.store.briefing_json import intent_to_json

# Keeps an answer well under the 10,000 tokens at which Claude Code warns.
MAX_ENTRIES = 50
_INTENT_FIELDS = ("tag", "action", "subjects", "source", "branch", "state", "expires_at", "link")


@dataclass(frozen=True)
class Lookups:
    top: Path
    config: Path | None
    clock: Clock
    read_briefing: ReadBriefing
    check: Callable[[VerifyRequest], Sequence[Finding]]

    def pack(self, files: Sequence[str], base: str | None, budget: int | None) -> str:
        request = PackRequest(
            self.top,
            config=self.config,
            files=tuple(map(self.inside, files)),
            base=base,
            budget=DEFAULT_TOKENS if budget is None else budget,
            format="markdown",
        )
        return compress(request, self.clock(), self.read_briefing).text

    def intents(self) -> dict[str, object]:
        branch = current_branch(self.top)
        briefing = self.read_briefing(branch, self.clock(), PATIENT_SECONDS)
        entries = [
            {name: value for name, value in intent_to_json(i).items() if name in _INTENT_FIELDS}
            | {"status": status_of(i)}
            for i in by_importance(briefing.intents)
        ]
        heard = briefing.chat_last_heard and briefing.chat_last_heard.isoformat()
        listed = {"branch": branch, "chat_last_heard": heard, **_listed("intents", entries)}
        problems = [*filter(None, [briefing.store_failure]), *briefing.faults][:MAX_ENTRIES]
        return listed | ({"problems": list(map(without_credentials, problems))} if problems else {})

    def impact(self, path: str, symbol: str | None) -> dict[str, object]:
        subject = "::".join(filter(None, (self.inside(path), symbol)))
        with open_repository(self.top, self.config) as index:
            graph = open_graph(index)
            entries, related = weighted_impact(graph, subject, self.top, self.config, self.clock())
        return _listed("impact", [entry._asdict() for entry in entries]) | {
            "related_files": related
        }

    def symbols(self, name: str) -> dict[str, object]:
        with open_repository(self.top, self.config) as index:
            found = index.find_symbol(name)
        entries = [
            {"file": path, "line": s.line, "name": s.name, "kind": s.kind, "signature": s.signature}
            for path, s in found
        ]
        return _listed("symbols", entries)

    def verify(
        self, base: str | None, code: str | None, path: str | None, language: str | None
    ) -> dict[str, object]:
        request = VerifyRequest(
            self.top,
            config=self.config,
            base=base,
            given=None if code is None else code.encode(errors="replace"),
            path=self.inside(path) if path else "",
            language=language or "",
        )
        return _listed("verification_report", [each.as_json() for each in self.check(request)])

    def inside(self, path: str) -> str:
        """Refuses a path that leads out, so that no error can tell what exists there."""
        for reading in (path, path.replace("\\", "/").partition("::")[0]):
            if not Path(os.path.realpath(self.top / reading)).is_relative_to(self.top):
                raise AnchorsError(f"{path!r} is outside the repository")
        return path


def _listed(name: str, entries: Sequence[object]) -> dict[str, object]:
    return {name: entries[:MAX_ENTRIES], "omitted": len(entries[MAX_ENTRIES:])}
