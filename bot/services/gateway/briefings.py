"""Reads one repository's intents for the gateway."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.services.code.briefing import PATIENT_SECONDS, ask_daemon, is_remote
from bot.services.code.rules import with_rules
from bot.services.repositories import SQLITE, WatchedRepository, is_name_guessed, refuse_namesake
from bot.settings import Settings
from intents.errors import StoreError
from intents.model import Clock
from intents.store.briefing import Briefing

if TYPE_CHECKING:
    from intents.store.store import Store

# In case a file system keeps coarse times, and hides a write.
_HELD_SECONDS = 60

logger = logging.getLogger(__name__)


class Briefings:
    def __init__(
        self,
        repository: WatchedRepository,
        settings: Settings,
        store_url: str,
        open_store: Callable[[], "Store | None"],
        clock: Clock,
    ) -> None:
        """The store may be created while the gateway runs; until then `open_store` gives None."""
        self._repository, self._settings, self._store_url = repository, settings, store_url
        self._open_store, self._clock = open_store, clock
        self._held = Briefing()
        self._stamp: object = None
        self._failure = ""

    def of(self, branch: str | None) -> Briefing | None:
        """None if the store cannot be read."""
        now, files = self._clock(), _sqlite_files(self._store_url)
        stamp = (branch, files, now.timestamp() // _HELD_SECONDS)
        has_lapsed = any(i.expires_at and i.expires_at <= now for i in self._held.intents)
        if files and stamp == self._stamp and not has_lapsed:
            return self._held
        try:
            self._held = with_rules(partial(self._read, branch), self._repository.directory, now)
        except StoreError as error:
            self._note(str(error))
            return None
        if self._held.store_failure:
            self._stamp = None
            self._note(self._held.store_failure)
            return replace(self._held, store_failure="the store cannot be read")
        self._stamp, self._failure = stamp, ""
        return self._held

    def _note(self, failure: str) -> None:
        """It names the store's host and user, which the client must not see."""
        if failure != self._failure:
            logger.warning("packs are in safe mode: %s", failure)
        self._failure = failure

    def _read(self, branch: str | None) -> Briefing:
        repository = self._repository
        given = repository.settings.name
        if is_remote(self._store_url):
            return ask_daemon(self._store_url, repository.directory, given, branch, PATIENT_SECONDS)
        if (store := self._open_store()) is None:
            return Briefing()
        registered = store.following.registered()
        name = given or registered.name_at(repository.remote)
        if not name:
            name = repository.name
            if self._settings.may_share_store and is_name_guessed(repository, self._settings.store):
                refuse_namesake(registered, name, repository.remote)
        if registered and name not in registered:
            raise StoreError(f"the store knows no repository called {name}")
        return store.queries.briefing(name, branch, self._clock())


def _sqlite_files(url: str) -> list[tuple[int, int]]:
    """Changes with each write. Empty for any other store."""
    found = []
    for ending in ("", "-wal") if url.startswith(SQLITE) else ():
        with suppress(OSError):
            status = Path(url.removeprefix(SQLITE) + ending).stat()
            found.append((status.st_size, status.st_mtime_ns))
    return found
