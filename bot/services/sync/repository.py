"""Merges one repository's chat intents with its commits and pull requests."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bot.services.repositories import WatchedRepository
from bot.services.sync.access import Access, Keyring
from bot.services.sync.comments import post_summaries, update_comments
from bot.services.sync.following import Sighting
from bot.services.sync.renames import follow_rename
from bot.services.sync.summaries import PullRequestSummaries
from bot.settings import Settings
from intents.git import GitError
from intents.history.endings import follow_pull_requests
from intents.history.mirror import Seen, note_seen, update_mirror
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

# Any number may wait for the network. Reading commits takes memory, so few do that at once.
MAX_READING = 2
_reading = threading.Semaphore(MAX_READING)


@dataclass(frozen=True)
class SyncOutcome:
    repository: str
    tally: SyncTally = field(default_factory=SyncTally)
    # With a forge's problem, git was still read and the tally counts.
    problem: str | None = None
    # What it could not see, and the limits that it reached.
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class RepositorySync:
    settings: Settings
    config: Path | None
    repositories: Sequence[WatchedRepository]
    keyring: Keyring
    store: Store
    clock: Clock

    def sync(self, repository: WatchedRepository, sighting: Sighting | None) -> SyncOutcome:
        """Asks the remote and the forge nothing that the sighting answers. Raises AnchorsError."""
        name, now = repository.name, self.clock()
        lifetime = timedelta(days=self.settings.sync.long_lived_days)
        access = self.keyring.access(repository)
        history = History(self.store.database)
        notices = []
        is_new = not history.memory(name).revision and repository.forge_id is None
        if is_new and len(self.store.team.repositories()) > 1:
            _fetch(repository, access)
            notices = follow_rename(self.store, repository, self.repositories)
        # Both before git is read, so that neither knows of a branch newer than the survey.
        memory = history.memory(name)
        awaited = history.awaited_branches(name, now)
        last = self.store.health.conditions().get(repository_component(name))
        trusted = None if last and last.problem else sighting
        polls = not (trusted and trusted.shows_no_pull_change(repository, memory))
        fetches = polls or not (trusted and trusted.shows_no_push(repository))
        if fetches:
            _fetch(repository, access)
        summaries = PullRequestSummaries(repository.directory, self.config)
        reader = cache(lambda: self._reader(repository, access, now, summaries))
        with _reading:
            survey = survey_branches(
                repository.directory,
                memory.branches,
                long_lived=repository.settings.long_lived,
                since=min(now - lifetime, history.longest_wait(name, now) - REPORTING_DELAY),
                awaited=awaited,
                last_sync=last.ok_at if last else None,
            )
            commit_intents = {
                branch: reader().commits(branch, commits, age) if commits else []
                for moved, age in ((survey.unmerged, None), (survey.arrived, lifetime))
                for branch, commits in moved.items()
            }
        with access.open_forge(self.clock) as forge:
            poll = Poll(memory.position)
            if forge and polls:
                poller = Poller(forge, memory.pull_requests, reader, now)
                poll = poller.poll(memory.position, now - lifetime)
            if forge:
                follow_pull_requests(survey, memory, poll, now)
            findings = SyncFindings(
                repository=name,
                memory=memory,
                survey=survey,
                poll=poll,
                lifetime=lifetime,
                commit_intents=commit_intents,
            )
            tally = self._apply(findings, now)
            problem = poll.failure
            if forge and repository.settings.comment and not problem:
                problem = update_comments(forge, self.store, name, now)
                problem = post_summaries(forge, summaries.texts) or problem
        if sighting and fetches and not poll.failure:
            note_seen(repository.directory, Seen(sighting.listed.pushes or "", sighting.listed_at))
        notices += sync_notices(repository.directory, survey, poll)
        notices += history.notices(name, now)
        return SyncOutcome(name, tally, problem, tuple(notices))

    def _apply(self, findings: SyncFindings, now: datetime) -> SyncTally:
        with self.store.database.writing():
            # It may have been renamed meanwhile; the next sync reads it under its new name.
            if findings.repository not in self.store.team.repositories():
                return SyncTally()
            return History(self.store.database).apply(findings, now)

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


def _fetch(repository: WatchedRepository, access: Access) -> None:
    if not access.clone_url:
        return
    token = access.token()
    try:
        update_mirror(repository.directory, access.clone_url, token)
    except GitError as error:
        # An app's token can be revoked before its time, and another can be had.
        if not (access.app and token and "Authentication failed" in str(error)):
            raise
        access.app.discard(token)
        update_mirror(repository.directory, access.clone_url, access.token())
