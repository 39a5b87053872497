"""What the daemon runs while it holds the store's lock: its jobs and its chat connections."""

import gc
import logging
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from bot.daemon.chat import DoorKeeper, Platform
from bot.daemon.jobs import Jobs
from bot.services.chat.capture import Capture
from bot.services.chat.capture_worker import Ahead, CaptureError, CaptureWorker
from bot.services.chat.catalog import Catalog
from bot.services.chat.commands import Commands
from bot.services.chat.door import ChatServices
from bot.services.chat.events import Event
from bot.services.chat.listening import Listening
from bot.services.chat.understanding import Understanding
from bot.services.operations.vitals import Vitals
from bot.settings import Settings
from intents.errors import SettingsError
from intents.model import Clock
from intents.store.messages import MessageChange
from intents.store.store import Store

# Messages read before a mirror is fetched would get no branch, so chat waits for it, briefly.
MIRROR_WAIT_SECONDS = 8
# With no mirror at all they would get no key either, and go to every repository.
FIRST_MIRROR_WAIT_SECONDS = 240
# An event takes Python's lock a dozen times, and beside a command waits this long each time.
SWITCH_SECONDS = 0.0005
_GLANCE_SECONDS = 0.1

logger = logging.getLogger(__name__)


class Shift(threading.Thread):
    """A thread, so that the main loop can watch the lock and signals during a slow start."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        clock: Clock,
        make_catalog: Callable[[], Catalog],
        make_jobs: Callable[[Catalog], Jobs],
        platforms: Sequence[Platform],
        vitals: Vitals,
    ) -> None:
        super().__init__(name="shift", daemon=True)
        self._settings, self._store, self._clock = settings, store, clock
        self._make_catalog, self._make_jobs = make_catalog, make_jobs
        self._platforms = platforms
        self._vitals = vitals
        self._ending = threading.Event()
        self._has_lock = True
        self.begun = threading.Event()
        self.failure: Exception | None = None

    def end(self, *, has_lock: bool) -> None:
        self._has_lock = has_lock
        self._ending.set()

    def run(self) -> None:
        try:
            with ExitStack() as stack:
                self._begin(stack)
                self._ending.wait()
        except Exception as error:
            self.failure = error

    def _begin(self, stack: ExitStack) -> None:
        settings, store, clock = self._settings, self._store, self._clock
        catalog = self._make_catalog()
        jobs = self._make_jobs(catalog)
        jobs.run("catalog", catalog.refresh)
        deadline = time.monotonic() + _mirror_wait(catalog)
        jobs.start()
        stack.callback(jobs.stop)
        while time.monotonic() < deadline and not jobs.synced.wait(_GLANCE_SECONDS):
            if self._ending.is_set():
                return
        capture = Capture(store, clock, catalog)
        stack.callback(jobs.run, "heard", capture.flush_heard)
        worker = _MeasuredWorker(capture, catalog.refresh_branches, self._vitals)
        stack.callback(worker.stop)
        commands = Commands(store, clock, catalog, settings.maintainers)
        listening = Listening(store, clock, settings.share_private)
        understanding = Understanding(store, clock, catalog, commands)
        services = ChatServices(settings, store, clock, worker, commands, understanding, listening)
        if self._platforms:
            # Loads the model, which would hold up the first messages.
            capture.read_ahead([])
        sys.setswitchinterval(SWITCH_SECONDS)
        # A full collection over the modules and word lists would stall every acknowledgement.
        gc.collect()
        gc.freeze()
        keepers = [DoorKeeper(platform, services, self._ending) for platform in self._platforms]
        for keeper in keepers:
            keeper.start()
            stack.callback(self._close, keeper)
        for keeper in keepers:
            while not keeper.tried.wait(_GLANCE_SECONDS):
                if self._ending.is_set():
                    return
        _report_rejections(keepers)
        jobs.add_chat_jobs(capture, lambda: [each.poster for each in keepers if each.poster])
        self.begun.set()

    def _close(self, keeper: DoorKeeper) -> None:
        self._ending.set()
        keeper.join()
        # Once the lock is lost, another daemon records the connection's state.
        if self._has_lock and not keeper.rejection:
            keeper.note_down("the daemon was stopped")


def _mirror_wait(catalog: Catalog) -> float:
    mirrors = {each.name for each in catalog.repositories if each.settings.url}
    if missing := sum(each.name in mirrors and not each.branches for each in catalog.known.places):
        logger.info("chat waits for the first sync; repositories to fetch: %d", missing)
        return FIRST_MIRROR_WAIT_SECONDS
    return MIRROR_WAIT_SECONDS if mirrors else 0


def _report_rejections(keepers: Sequence[DoorKeeper]) -> None:
    rejections = [keeper.rejection for keeper in keepers if keeper.rejection]
    if keepers and len(rejections) == len(keepers):
        raise SettingsError("; ".join(rejections))
    for keeper in keepers:
        if keeper.rejection:
            logger.error("going on without %s: %s", keeper.platform.name, keeper.rejection)


class _MeasuredWorker(CaptureWorker):
    def __init__(self, capture: Capture, before: Callable[[], None], vitals: Vitals) -> None:
        super().__init__(capture, before)
        self._vitals = vitals

    def handle(self, event: Event, ahead: Ahead = None) -> MessageChange:
        began = time.monotonic()
        try:
            change = super().handle(event, ahead)
        except CaptureError:
            self._vitals.events.labels("failed").inc()
            raise
        self._vitals.events.labels("ok").inc()
        self._vitals.intents.inc(len({each.id for each in change.added}))
        self._vitals.capture_seconds.observe(time.monotonic() - began)
        return change
