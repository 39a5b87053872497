"""The jobs that the active daemon runs on a schedule."""

import logging
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from bot.services.chat.capture import Capture
from bot.services.chat.catalog import Catalog
from bot.services.chat.door import Poster
from bot.services.digest.schedule import DigestSender
from bot.services.operations.vitals import Vitals
from bot.services.sync.job import Sync
from bot.settings import Settings
from intents.errors import AnchorsError
from intents.model import Clock, utc_now
from intents.store.retention import erase_outlived
from intents.store.store import Store

CATALOG_SECONDS = 30
HEARD_SECONDS = 3
RETENTION_SECONDS = 60
DIGEST_SECONDS = 60
MAX_SYNC_WAIT_SECONDS = 30

logger = logging.getLogger(__name__)


class Jobs:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        clock: Clock,
        catalog: Catalog,
        vitals: Vitals,
        sync: Sync,
        erase_copies: Callable[[Store], None],
    ) -> None:
        self._settings, self._store, self._clock = settings, store, clock
        self._syncer, self._erase_copies = sync, erase_copies
        self._catalog = catalog
        self._vitals = vitals
        self._notices: dict[str, tuple[str, ...]] = {}
        self._problems: dict[str, str | None] = {}
        self.synced = threading.Event()
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"misfire_grace_time": None}
        )
        # It warns whenever a job outlasts its interval, which only means that a turn is skipped.
        logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)

    def start(self) -> None:
        self._scheduler.start()
        self._every(self._settings.sync.interval, "sync", self._sync)
        self._every(RETENTION_SECONDS, "retention", self._erase_outlived)

    def add_chat_jobs(self, capture: Capture, posters: Callable[[], Sequence[Poster]]) -> None:
        self._every(CATALOG_SECONDS, "catalog", self._catalog.refresh)
        self._every(HEARD_SECONDS, "heard", capture.flush_heard)
        digests = DigestSender(self._settings.digest, self._store, self._clock, self._catalog)
        self._every(DIGEST_SECONDS, "digest", lambda: digests.send_due(posters()))

    def stop(self) -> None:
        """Start no more. One that is running goes on: each is safe beside another daemon's."""
        self._scheduler.shutdown(wait=False)

    def run(self, name: str, work: Callable[[], object]) -> None:
        """A failure is logged, and left to the job's next turn."""
        outcome = "failed"
        try:
            work()
        except AnchorsError as error:
            self._report(name, str(error))
        except Exception:
            logger.exception("%s failed", name)
        else:
            outcome = "ok"
            self._report(name, None)
        self._vitals.jobs.labels(name, outcome).inc()

    def _every(self, seconds: float, name: str, work: Callable[[], object]) -> None:
        self._scheduler.add_job(
            self.run, "interval", (name, work), seconds=seconds, next_run_time=utc_now()
        )

    def _sync(self) -> None:
        # A repository that hangs must not make the others miss their next turn.
        patience = self._settings.sync.interval / 2
        # The first turn may have every mirror to fetch, and chat waits for its end.
        if self.synced.is_set():
            patience = min(patience, MAX_SYNC_WAIT_SECONDS)
        try:
            self._syncer.forget_removed_organizations()
            for outcome in self._syncer.run(patience):
                self._report(f"sync of {outcome.repository}", outcome.problem)
                said = self._notices.get(outcome.repository, ())
                for notice in (each for each in outcome.notices if each not in said):
                    logger.warning("sync of %s: %s", outcome.repository, notice)
                self._notices[outcome.repository] = outcome.notices
            self._catalog.refresh()
        finally:
            self.synced.set()

    def _erase_outlived(self) -> None:
        retention = timedelta(days=self._settings.retention_days)
        erase_outlived(self._store.database, self._clock(), retention)
        # This also removes the copies of deleted messages' intents.
        self._erase_copies(self._store)

    def _report(self, subject: str, problem: str | None) -> None:
        """Once when a problem begins and once when it ends, not at every turn."""
        before, self._problems[subject] = self._problems.get(subject), problem
        if problem and problem != before:
            logger.warning("%s failed: %s", subject, problem)
        elif before and not problem:
            logger.info("%s works again", subject)
