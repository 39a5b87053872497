"""How well the anchors work, from the code index, the local counts and the intent store."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from anchors.index.index import Index
from anchors.index.skips import OVERSIZED, UNREADABLE
from anchors.languages.facts import FileFacts
from anchors.pack.code import is_source
from anchors.pack.model import Check
from bot.services.code.indexing import open_repository
from bot.services.digest.items import counted_decisions
from bot.services.operations.counts import GATEWAY_REQUESTS, GATEWAY_STALE, Counts
from bot.services.repositories import WatchedRepository
from intents.store.queries import Scope
from intents.store.verdicts import VerdictCount

if TYPE_CHECKING:
    from intents.store.store import Store

COVERAGE_TARGET = 0.95
ALIGNMENT_TARGET = 0.90
PASS_RATE_TARGET = 0.98
STALE_RETRY_TARGET = 0.05


@dataclass(frozen=True)
class Figure:
    name: str
    count: int
    total: int
    # What `total` counts.
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def met(self) -> bool | None:
        if self.value is None or not (self.at_least or self.at_most):
            return None
        return (self.at_least or 0) <= self.value <= (self.at_most or 1)


@dataclass(frozen=True)
class Metrics:
    figures: tuple[Figure, ...]
    # Source files whose exports cannot be counted, so coverage knows nothing of them.
    unread_files: int


def measure(
    repositories: Sequence[WatchedRepository],
    config: Path | None,
    store: "Store | None",
    daily: Counts,
    days: int,
    now: datetime,
) -> Metrics:
    counts = daily.total(days, now)
    code: Counter[str] = Counter()
    for repository in repositories:
        # A mirror exists only after the first sync.
        if repository.directory.exists():
            with open_repository(repository.directory, config) as index:
                code += _coverage(index)
    since = now - timedelta(days)
    judged = store.verdicts.count(since, now) if store else VerdictCount()
    stale, requests = counts[GATEWAY_STALE], counts[GATEWAY_REQUESTS]
    figures = (
        Figure("anchor_coverage", code["anchored"], code["exported"], "exports", COVERAGE_TARGET),
        Figure("intent_alignment", *_passed(counts, [Check.NEGATIVE]), "checks", ALIGNMENT_TARGET),
        Figure("verification_pass_rate", *_passed(counts, list(Check)), "checks", PASS_RATE_TARGET),
        Figure("stale_anchor_retries", stale, requests, "requests", at_most=STALE_RETRY_TARGET),
        Figure("recorded_in_git", *_recorded(store, since, now), "decisions"),
        Figure("confirmed_by_people", judged.confirmed, judged.captured, "decisions read"),
        Figure("corrected_by_people", judged.corrected, judged.captured, "decisions read"),
        Figure("dismissed_by_people", judged.dismissed, judged.captured, "decisions read"),
    )
    return Metrics(figures, code["unread"])


def _passed(counts: Counter[str], kinds: Collection[Check]) -> tuple[int, int]:
    passed, failed = (sum(counts[f"{k}.{status}"] for k in kinds) for status in ("pass", "fail"))
    return passed, passed + failed


def _coverage(index: Index) -> Counter[str]:
    found: Counter[str] = Counter()
    for path in filter(is_source, index.files):
        facts = index.facts(path)
        # What is read around a syntax error may be wrong.
        found["anchored"] += 0 if facts.has_syntax_errors else len(facts.symbols)
        found["exported"] += len(facts.symbols) + len(_exports_without_anchor(facts))
    unread = (p for p, why in index.skipped_paths.items() if why in (OVERSIZED, UNREADABLE))
    found["unread"] = sum(map(is_source, unread))
    return found


def _exports_without_anchor(facts: FileFacts) -> set[str]:
    """A name that is imported and passed on counts where it is defined."""
    known = {symbol.name for symbol in facts.definitions}
    known.update(entry.alias for entry in facts.imports)
    return {public for public, local in facts.exports if local.partition(".")[0] not in known}


def _recorded(store: "Store | None", since: datetime, now: datetime) -> tuple[int, int]:
    if store is None:
        return 0, 0
    recent = store.decisions.since(Scope(), since, now)
    decisions = counted_decisions(each for each in recent if each.lead.decided_at > since)
    return sum(bool(each.done) for each in decisions), len(decisions)
