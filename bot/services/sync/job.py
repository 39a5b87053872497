"""Syncs every repository, each apart from the others: the scheduler's job and `anchors sync`."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from bot.services.organizations import Organization, Watchlist
from bot.services.repositories import WatchedRepository
from bot.services.sync.access import Keyring
from bot.services.sync.following import Sighting, follow_organization
from bot.services.sync.repository import RepositorySync, SyncOutcome
from bot.services.sync.turns import Turns
from bot.settings import Settings
from intents.errors import AnchorsError, StoreError
from intents.history.forges.forge import RateLimitError
from intents.model import Clock
from intents.store.health import is_organization, repository_component
from intents.store.store import Store

# A sync that is found still running after this long is shown as a problem.
MAX_UNREMARKED = timedelta(minutes=1)

logger = logging.getLogger(__name__)


class Sync:
    """Keep one for as long as the process runs: it holds app tokens, and knows what is running."""

    def __init__(
        self,
        settings: Settings,
        config: Path | None,
        watchlist: Watchlist,
        store: Store,
        clock: Clock,
    ) -> None:
        """The store must have registered the repositories that are listed one by one."""
        self._watchlist, self._store, self._clock = watchlist, store, clock
        self._keyring = Keyring(clock)
        self._one = RepositorySync(settings, config, watchlist, self._keyring, store, clock)
        self._turns = Turns(clock)
        self._finished: list[SyncOutcome] = []
        self._limits: dict[str, RateLimitError] = {}

    def run(self, seconds: float | None = None) -> list[SyncOutcome]:
        """Sync each repository, and note how it went. Raises only a fault of the store.

        What has not finished within `seconds` goes on, and a later run returns its outcome.
        """
        began = time.monotonic()
        for organization in self._watchlist.organizations:
            self._take(organization.label, organization.label, partial(self._follow, organization))
        self._sync_each(self._watchlist.listed, {})
        self._turns.wait(began, seconds)
        outcomes = [self._finished.pop(0) for _ in range(len(self._finished))]
        places = {name: place for place, name in enumerate(self._watchlist.subjects())}
        return sorted(outcomes, key=lambda outcome: places.get(outcome.repository, -1))

    def forget_removed_organizations(self) -> None:
        labels = {each.label for each in self._watchlist.organizations}
        for name in self._store.health.failing_repositories().keys() - labels:
            if is_organization(name):
                self._store.health.forget(repository_component(name))

    def _follow(self, organization: Organization) -> None:
        label, sightings = organization.label, dict[int, Sighting]()

        def follow() -> SyncOutcome:
            if (limit := self._limits.get(label)) and limit.retry_at > self._clock():
                return SyncOutcome(label, problem=str(limit))
            try:
                followup = follow_organization(
                    organization, self._watchlist, self._keyring, self._store, self._clock
                )
            except RateLimitError as error:
                self._limits[label] = RateLimitError(error.retry_at)
                raise
            sightings.update(followup.sightings)
            return SyncOutcome(label, problem=followup.problem, notices=followup.news)

        self._attempt(label, follow)
        # With no listing, each is asked for itself.
        self._sync_each(self._watchlist.members(organization), sightings)

    def _sync_each(
        self, repositories: Sequence[WatchedRepository], sightings: Mapping[int, Sighting]
    ) -> None:
        failing = self._store.health.failing_repositories()
        for each in sorted(repositories, key=lambda repository: repository.name in failing):
            sync = partial(self._one.sync, each, sightings.get(each.forge_id or 0))
            self._take(each.directory, each.name, partial(self._attempt, each.name, sync))

    def _take(self, key: str | Path, name: str, work: Callable[[], None]) -> None:
        since: datetime | None = self._turns.take(key, work)
        if since and self._clock() - since > MAX_UNREMARKED:
            problem = f"the sync that began at {since:%Y-%m-%d %H:%M} UTC has not ended"
            self._note(SyncOutcome(name, problem=problem))

    def _attempt(self, name: str, work: Callable[[], SyncOutcome]) -> None:
        outcome = SyncOutcome(name)
        try:
            outcome = work()
        except StoreError:
            raise
        except AnchorsError as error:
            outcome = replace(outcome, problem=str(error))
        except Exception as error:
            logger.exception("sync of %s failed", name)
            outcome = replace(outcome, problem=f"unexpected {type(error).__name__}")
        self._note(outcome)

    def _note(self, outcome: SyncOutcome) -> None:
        # It was renamed, or went, while its sync ran.
        if outcome.repository not in self._watchlist.subjects():
            return
        component = repository_component(outcome.repository)
        if outcome.problem:
            self._store.health.failed(component, outcome.problem)
        else:
            self._store.health.succeeded(component, self._clock())
        self._finished.append(outcome)
