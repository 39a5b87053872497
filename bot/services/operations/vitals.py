"""How a daemon is doing: the answers behind /healthz, /readyz and /metrics."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily

from bot.services.chat.listening import MAX_UNNOTICED_GAP
from intents.errors import StoreError
from intents.model import Clock
from intents.store.health import Condition, delivery_component, repository_component
from intents.store.store import Store
from intents.store.verdicts import Verdict

# The main loop turns every second, and no step of it may take this long.
STUCK_SECONDS = 120
_CAPTURE_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 1, 3, 10)


class DaemonRole(StrEnum):
    STARTING = "starting"
    ACTIVE = "active"
    STANDBY = "standby"
    STOPPING = "stopping"


class Vitals:
    """Anyone who can reach the port may read these, so they name no channel, branch or tag."""

    def __init__(
        self,
        store: Store,
        clock: Clock,
        repositories: Callable[[], Iterable[str]],
        platforms: tuple[str, ...],
    ) -> None:
        self._store, self._clock = store, clock
        self._repositories = repositories
        self._platforms = platforms
        self._turned_at = time.monotonic()
        self.role = DaemonRole.STARTING
        self.registry = registry = CollectorRegistry()
        self.events = Counter(
            "anchors_chat_events", "Chat events handled.", ["outcome"], registry=registry
        )
        self.intents = Counter("anchors_chat_intents", "Decisions captured.", registry=registry)
        self.capture_seconds = Histogram(
            "anchors_capture_seconds",
            "From the start of an event's turn to its commit.",
            buckets=_CAPTURE_BUCKETS,
            registry=registry,
        )
        self.jobs = Counter(
            "anchors_job_runs", "Scheduled jobs run.", ["task", "outcome"], registry=registry
        )
        self.requests = Counter(
            "anchors_api_requests", "API requests answered.", ["status"], registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(self)

    def note_turn(self) -> None:
        self._turned_at = time.monotonic()

    def is_alive(self) -> bool:
        return time.monotonic() - self._turned_at < STUCK_SECONDS

    def is_ready(self) -> bool:
        """Whether the API can answer. A chat outage does not stop that."""
        return (
            self.role in (DaemonRole.ACTIVE, DaemonRole.STANDBY) and self._conditions() is not None
        )

    def collect(self) -> Iterator[GaugeMetricFamily]:
        conditions = self._conditions()
        active = self.role is DaemonRole.ACTIVE
        yield GaugeMetricFamily("anchors_active", "1 if active, 0 on standby.", active)
        yield GaugeMetricFamily("anchors_store_up", "1 if it can be read.", conditions is not None)
        if conditions is None:
            return
        chat = GaugeMetricFamily("anchors_chat_up", "1 if it is heard.", labels=["platform"])
        for platform in self._platforms:
            delivers = delivery_component(platform) not in conditions
            chat.add_metric([platform], delivers and self._is_heard(conditions.get(platform)))
        yield chat
        syncs = (conditions.get(repository_component(name)) for name in self._repositories())
        failing = sum(bool(sync and sync.problem) for sync in syncs)
        yield GaugeMetricFamily("anchors_repositories_failing", "Whose last sync failed.", failing)
        with suppress(StoreError):
            yield self._verdicts()

    def _verdicts(self) -> GaugeMetricFamily:
        """A gauge, since people change their minds and old decisions leave the week."""
        now = self._clock()
        count = self._store.verdicts.count(now - timedelta(days=7), now)
        gauge = GaugeMetricFamily(
            "anchors_decisions_last_week",
            "Decisions read from chat in 7 days, by what people made of them.",
            labels=["verdict"],
        )
        gauge.add_metric(["none"], count.captured - count.judged)
        for verdict in Verdict:
            gauge.add_metric([verdict], getattr(count, verdict))
        return gauge

    def _is_heard(self, condition: Condition | None) -> bool:
        if condition is None or condition.problem or condition.ok_at is None:
            return False
        return self._clock() - condition.ok_at <= MAX_UNNOTICED_GAP

    def _conditions(self) -> dict[str, Condition] | None:
        try:
            return self._store.health.conditions()
        except StoreError:
            return None
