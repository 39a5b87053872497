"""Merges chat intents with commits and pull requests: the scheduler's job and `anchors sync`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.services.repositories import WatchedRepository
from bot.services.sync.access import Access, resolve_access
from bot.services.sync.comments import post_summaries, update_comments
from bot.services.sync.renames import follow_rename
from bot.services.sync.summaries import PullRequestSummaries
from bot.settings import Settings
from intents.errors import AnchorsError, StoreError
from intents.git import default_branch_ref
from intents.history.endings import follow_pull_requests
from intents.history.mirror import remote_default_branch, update_mirror
from intents.history.notices import sync_notices
from intents.history.polling import Poller
from intents.history.records import Poll, SyncFindings, SyncTally
from intents.history.survey import survey_branches
from intents.merge.recording import REPORTING_DELAY
from intents.model import Clock
from intents.store.health import repository_component
from intents.store.history import History
from intents.store.store import Store

if TYPE_CHECKING:
    from intents.history.reading import IntentReader

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SyncOutcome:
    repository: str
    tally: SyncTally = field(default_factory=SyncTally)
    # With a forge's problem, git was still read and the tally counts.
    problem: str | None = None
    # What it could not see, and the limits that it reached.
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sync:
    settings: Settings
    config: Path | None
    # The store must have registered them.
    repositories: Sequence[WatchedRepository]
    store: Store
    clock: Clock

    def run(self) -> list[SyncOutcome]:
        """Sync each repository, and note how it went. Only a fault of the store stops the rest."""
        outcomes = []
        for repository in self.repositories:
            outcome = self._sync_guarded(repository)
            component = repository_component(repository.name)
            if outcome.problem:
                self.store.health.failed(component, outcome.problem)
            else:
                self.store.health.succeeded(component, self.clock())
            outcomes.append(outcome)
        return outcomes

    def _sync_guarded(self, repository: WatchedRepository) -> SyncOutcome:
        try:
            return self._sync(repository)
        except StoreError:
            raise
        except AnchorsError as error:
            return SyncOutcome(repository.name, problem=str(error))
        except Exception as error:
            logger.exception("sync of %s failed", repository.name)
            return SyncOutcome(repository.name, problem=f"unexpected {type(error).__name__}")

    def _sync(self, repository: WatchedRepository) -> SyncOutcome:
        name, now = repository.name, self.clock()
        lifetime = timedelta(days=self.settings.sync.long_lived_days)
        access = resolve_access(repository)
        history = History(self.store.database)
        notices = []
        if not history.memory(name).revision and len(self.store.team.repositories()) > 1:
            if access.clone_url:
                update_mirror(repository.directory, access.clone_url, access.token)
            notices = follow_rename(self.store, repository, self.repositories)
        # Both before git is read, so that neither knows of a branch newer than the survey.
        memory = history.memory(name)
        awaited = history.awaited_branches(name, now)
        last = self.store.health.conditions().get(repository_component(name))
        if access.clone_url:
            update_mirror(repository.directory, access.clone_url, access.token)
        survey = survey_branches(
            repository.directory,
            memory.branches,
            long_lived=repository.settings.long_lived,
            since=min(now - lifetime, history.longest_wait(name, now) - REPORTING_DELAY),
            awaited=awaited,
            last_sync=last.ok_at if last else None,
        )
        summaries = PullRequestSummaries(repository.directory, self.config)
        reader = cache(lambda: self._reader(repository, access, now, summaries))
        commit_intents = {
            branch: reader().commits(branch, commits, age) if commits else []
            for moved, age in ((survey.unmerged, None), (survey.arrived, lifetime))
            for branch, commits in moved.items()
        }
        with access.open_forge(self.clock) as forge:
            poll = Poll(memory.position)
            if forge:
                poll = Poller(forge, memory.pull_requests, reader, now).poll(
                    memory.position, now - lifetime
                )
                follow_pull_requests(survey, memory, poll, now)
            findings = SyncFindings(
                repository=name,
                memory=memory,
                survey=survey,
                poll=poll,
                lifetime=lifetime,
                commit_intents=commit_intents,
            )
            tally = history.apply(findings, now)
            problem = poll.failure
            if forge and repository.settings.comment and not problem:
                problem = update_comments(forge, self.store, name, now)
                problem = post_summaries(forge, summaries.texts) or problem
        notices += sync_notices(repository.directory, survey, poll)
        notices += history.notices(name, now)
        return SyncOutcome(name, tally, problem, tuple(notices))

    def _reader(
        self,
        repository: WatchedRepository,
        access: Access,
        now: datetime,
        summaries: PullRequestSummaries,
    ) -> "IntentReader":
        """Made only when needed: the word lists take longer to load than an idle sync to run."""
        from anchors.changes.commits import commit_diffs
        from bot.services.chat.catalog import Catalog
        from bot.services.code.indexing import read_index_settings
        from intents.history.reading import IntentReader

        catalog = Catalog(self.settings, self.config, self.repositories, self.store, self.clock)
        vocabulary = catalog.vocabulary_for(repository)
        return IntentReader(
            repository.name,
            access.remote,
            vocabulary,
            now,
            partial(commit_diffs, repository.directory, settings=read_index_settings(self.config)),
            summaries.read_diff,
            self.settings.amounts,
        )


def check_repository(repository: WatchedRepository, directory: Path, clock: Clock) -> str:
    """Try git and the forge, change nothing, and say what works. Raises AnchorsError."""
    access = resolve_access(repository)
    if access.clone_url:
        remote_default_branch(directory, access.clone_url, access.token)
    else:
        default_branch_ref(repository.directory)
    with access.open_forge(clock) as forge:
        if forge is None:
            return f"commits only: {access.why_no_forge}"
        listing = forge.latest(None)
        next(iter(listing.pull_requests if listing else ()), None)
        return f"commits, and pull requests of {access.project} on {access.forge}"
