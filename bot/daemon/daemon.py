"""The daemon's main loop: stand by until the lock is free, then work until it is lost."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.daemon.shift import Shift
from bot.services.operations.vitals import DaemonRole, Vitals
from intents.errors import StoreError
from intents.store.leadership import leadership_of
from intents.store.store import Store

TURN_SECONDS = 1.0
# This plus ANSWER_SECONDS must be less than PostgreSQL waits before it frees an idle lock.
LET_GO_SECONDS = 8
# For a sync or digest that is under way.
FINISH_JOBS_SECONDS = 5
_GLANCE_SECONDS = 0.05

logger = logging.getLogger(__name__)
# Starts, stops and changes of role are logged at every level: supervisors wait for them.
logger.setLevel(logging.INFO)


class Daemon:
    def __init__(
        self, store: Store, make_shift: Callable[[], Shift], vitals: Vitals, *, has_chat: bool
    ) -> None:
        self._make_shift = make_shift
        self._has_chat = has_chat
        self._vitals = vitals
        self._lock = leadership_of(store.database)
        self._stopping = False
        self._store_problem: str | None = None
        self._address: str | None = None

    def run(self, address: str | None) -> None:
        """Until SIGTERM or SIGINT. Raises SettingsError if every platform rejects us."""
        self._address = address
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._ask_to_stop)
        while not self._stopping:
            if self._acquire():
                try:
                    self._work()
                finally:
                    self._lock.release()
            if not self._stopping:
                self._become(DaemonRole.STANDBY)
                self._pause(TURN_SECONDS)
        self._vitals.role = DaemonRole.STOPPING
        logger.info("stopped")

    def _ask_to_stop(self, *_: object) -> None:
        # A plain flag: a handler that takes a lock can deadlock with the code it interrupted.
        self._stopping = True

    def _pause(self, seconds: float) -> None:
        self._vitals.note_turn()
        until = time.monotonic() + seconds
        while not self._stopping and time.monotonic() < until:
            time.sleep(_GLANCE_SECONDS)

    def _acquire(self) -> bool:
        try:
            taken = self._lock.acquire()
        except StoreError as error:
            if self._vitals.role is DaemonRole.STARTING:
                raise
            if str(error) != self._store_problem:
                logger.error("%s", error)
            self._store_problem = str(error)
            return False
        self._store_problem = None
        return taken

    def _work(self) -> None:
        shift = self._make_shift()
        shift.start()
        while (held := self._lock.is_held()) and shift.is_alive() and not self._stopping:
            if begun := shift.begun.is_set():
                self._become(DaemonRole.ACTIVE)
            self._pause(TURN_SECONDS if begun else _GLANCE_SECONDS)
        if not held:
            logger.warning("lost the store's lock; letting go of chat")
        shift.end(has_lock=held)
        shift.join(LET_GO_SECONDS)
        if shift.is_alive():
            # Ending the process is the one sure way to close a connection that will not close.
            logger.error("could not wind down within %d s; exiting", LET_GO_SECONDS)
            os._exit(0 if self._stopping else 1)
        if isinstance(shift.failure, StoreError):
            logger.error("%s", shift.failure)
        elif shift.failure:
            raise shift.failure

    def _become(self, role: DaemonRole) -> None:
        before, self._vitals.role = self._vitals.role, role
        if before is DaemonRole.STARTING:
            if not self._has_chat:
                logger.warning(
                    "no chat platform is configured, so only git is read; set SLACK_BOT_TOKEN and "
                    "SLACK_APP_TOKEN, or DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET"
                )
            logger.info("ready: %s, API %s", role, self._address or "off")
        elif before is not role:
            logger.info("now %s", role)


@contextmanager
def prompt_exit() -> Iterator[None]:
    """Python waits for running jobs before it exits, and a first clone can take minutes."""
    status = 2
    try:
        yield
        status = 0
    finally:
        timer = threading.Timer(FINISH_JOBS_SECONDS, os._exit, (status,))
        timer.daemon = True
        timer.start()
