"""Lists an organisation, follows what came, went or moved, and says where to look for changes."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.services.organizations import Organization, Watchlist, followed_mirror
from bot.services.repositories import WatchedRepository
from bot.services.sync.access import Keyring
from bot.services.sync.roster import Roster
from intents.errors import AnchorsError
from intents.history.forges.listing import Listed, Listing
from intents.history.mirror import last_seen
from intents.history.polling import SETTLING_TIME
from intents.history.records import SyncMemory
from intents.model import Clock
from intents.store.store import Store

# After this long, a repository is asked whatever the listing says.
MAX_UNASKED = timedelta(hours=1)
GONE_MIRROR_RETENTION = timedelta(days=7)


@dataclass(frozen=True)
class Sighting:
    """What a listing showed of one repository."""

    listed: Listed
    listed_at: datetime
    is_overdue: bool

    def shows_no_push(self, repository: WatchedRepository) -> bool:
        seen = last_seen(repository.directory)
        return not self.is_overdue and seen is not None and seen.pushes == self.listed.pushes

    def shows_no_pull_change(self, repository: WatchedRepository, memory: SyncMemory) -> bool:
        read_until, changed_at = memory.position.updated_at, self.listed.pulls_changed_at
        is_settled = all(pull.settled for pull in memory.pull_requests.values())
        if self.is_overdue or read_until is None or memory.position.retry_at or not is_settled:
            return False
        if seen := last_seen(repository.directory):
            read_until = max(read_until, seen.at - SETTLING_TIME)
        return changed_at is None or changed_at <= read_until


@dataclass(frozen=True)
class Followup:
    # By the forge's id.
    sightings: dict[int, Sighting]
    problem: str | None
    news: tuple[str, ...]


def follow_organization(
    organization: Organization, watchlist: Watchlist, keyring: Keyring, store: Store, clock: Clock
) -> Followup:
    """Raises AnchorsError, and then changes nothing."""
    now = clock()
    listing = list_repositories(organization, keyring, clock)
    known = {each.forge_id for each in watchlist.members(organization)}
    if not listing.problem and known - listing.repositories.keys():
        # A deletion between two pages hides another repository, so one must be missed twice.
        again = list_repositories(organization, keyring, clock)
        listing = Listing(listing.repositories | again.repositories, again.problem)
    with store.database.writing():
        roster = Roster(store, watchlist, organization)
        problem = roster.follow(listing, now)
    watchlist.reload()
    for row in store.following.every():
        if row.gone_at and now - row.gone_at > GONE_MIRROR_RETENTION:
            shutil.rmtree(followed_mirror(watchlist.data_directory, row), ignore_errors=True)
    overdue = _overdue(watchlist.members(organization), store, now)
    sightings = {
        forge_id: Sighting(listed, now, forge_id in overdue)
        for forge_id, listed in listing.repositories.items()
    }
    return Followup(sightings, problem, tuple(roster.news))


def follow_first(watchlist: Watchlist, store: Store, clock: Clock) -> None:
    """For when no repository is known yet. Raises AnchorsError if still none is."""
    problems = []
    for organization in watchlist.organizations:
        try:
            problem = follow_organization(
                organization, watchlist, Keyring(clock), store, clock
            ).problem
        except AnchorsError as error:
            problem = str(error)
        problems.append(f"{organization.label}: {problem}")
    if not watchlist:
        raise AnchorsError("; ".join(problems))


def list_repositories(organization: Organization, keyring: Keyring, clock: Clock) -> Listing:
    from intents.history.forges.github_listing import list_organization
    from intents.history.forges.gitlab_listing import list_group

    access = keyring.organization_access(organization)
    with access.open_client(clock) as client:
        read = list_organization if access.forge == "github" else list_group
        return read(client, access.project, clock())


def _overdue(repositories: list[WatchedRepository], store: Store, now: datetime) -> set[int | None]:
    """A quarter at a time, at two requests each, so that an idle sync stays small."""
    # One that fails is asked at every sync, and must not keep the others from their turn.
    failing = store.health.failing_repositories()
    asked = ((last_seen(r.directory), r.forge_id) for r in repositories if r.name not in failing)
    late = sorted(
        (seen.at, forge_id) for seen, forge_id in asked if seen and now - seen.at > MAX_UNASKED
    )
    return {forge_id for _, forge_id in late[: max(1, len(repositories) // 4)]}
