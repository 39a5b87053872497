"""For `anchors doctor`: tries git and the forge, and changes nothing. Each raises AnchorsError."""

from pathlib import Path

from bot.services.organizations import Organization, Watchlist, as_watched, entry_for
from bot.services.repositories import WatchedRepository
from bot.services.sync import roster
from bot.services.sync.access import Keyring
from bot.services.sync.following import list_repositories
from intents.errors import AnchorsError
from intents.git import default_branch_ref
from intents.history.mirror import read_remote
from intents.model import Clock
from intents.store.following import Followed

MAX_NAMED = 5


def check_repository(
    repository: WatchedRepository, keyring: Keyring, directory: Path, clock: Clock
) -> str:
    access = keyring.access(repository)
    access.check_app(comments=repository.settings.comment)
    if access.clone_url:
        read_remote(directory, access.clone_url, access.token())
    else:
        default_branch_ref(repository.directory)
    with access.open_forge(clock) as forge:
        if forge is None:
            return f"commits only: {access.why_no_forge}"
        listing = forge.latest(None)
        next(iter(listing.pull_requests if listing else ()), None)
        return f"commits, and pull requests of {access.project} on {access.forge}"


def check_organization(
    organization: Organization,
    watchlist: Watchlist,
    keyring: Keyring,
    directory: Path,
    clock: Clock,
) -> str:
    comments = any(entry.comment for entry in organization.entries)
    keyring.organization_access(organization).check_app(comments=comments)
    listing = list_repositories(organization, keyring, clock)
    found = roster.wanted(watchlist, organization, listing)
    if listing.problem:
        raise AnchorsError(listing.problem)
    if len(found) > roster.MAX_FOLLOWED:
        raise AnchorsError(roster.over_limit(len(found)))
    if not found:
        raise AnchorsError(roster.none_wanted(listing))
    # A token may list repositories and yet not fetch them. One broken repository shows nothing.
    failures = []
    for each in found[:MAX_NAMED]:
        url = organization.url_of(each)
        entry = entry_for(organization.entries, url) or organization.entries[0]
        row = Followed(organization.site, each.id, url, each.path)
        try:
            check_repository(as_watched(entry, row, directory), keyring, directory, clock)
        except AnchorsError as error:
            failures.append(f"{each.path}: {error}")
        else:
            break
    else:
        raise AnchorsError(failures[0])
    names = sorted(each.path for each in found)
    more = f" and {len(names) - MAX_NAMED} more" if names[MAX_NAMED:] else ""
    shown = ", ".join(names[:MAX_NAMED]) + more
    return f"follows {len(found)} of {len(listing.repositories)} repositories: {shown}"
