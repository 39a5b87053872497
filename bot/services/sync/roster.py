"""Brings the store's list of an organisation's repositories in line with the forge's."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from bot.services.organizations import Organization, Watchlist, entry_for
from bot.services.repositories import namesake_problem, normalise_remote
from bot.settings import RepositorySettings
from intents.history.forges.listing import Listed, Listing, path_below
from intents.store.following import Followed
from intents.store.health import repository_component
from intents.store.store import Store

# Over all organisations.
MAX_FOLLOWED = 200


def wanted(watchlist: Watchlist, organization: Organization, listing: Listing) -> list[Listed]:
    return [
        each
        for each in listing.repositories.values()
        if not each.is_archived
        and not watchlist.lists(url := organization.url_of(each))
        and entry_for(watchlist.entries, url, is_fork=each.is_fork) in organization.entries
    ]


def over_limit(count: int) -> str:
    return (
        f"{count:,} repositories match, and at most {MAX_FOLLOWED} are followed, so no new one is; "
        "narrow include or exclude"
    )


def none_wanted(listing: Listing) -> str:
    if not listing.repositories:
        return "the forge lists no repository there; check the token's or the app's access"
    return (
        f"none of its {len(listing.repositories)} repositories is followed; check include and "
        "exclude, and note that forks and archived ones are left out"
    )


class Roster:
    """Use it once, inside a writing transaction."""

    def __init__(self, store: Store, watchlist: Watchlist, organization: Organization) -> None:
        self._store, self._watchlist, self._organization = store, watchlist, organization
        self._rows = {(row.site, row.forge_id): row for row in store.following.every()}
        self._by_hand = {each.name.lower() for each in watchlist.listed}
        self._registered = store.team.repositories()
        # What changed, in words.
        self.news: list[str] = []

    def follow(self, listing: Listing, now: datetime) -> str | None:
        """Returns what kept it from following them all."""
        found = wanted(self._watchlist, self._organization, listing)
        self._let_go(listing, found, now)
        following = [row for row in self._rows.values() if self._entry_of(row)]
        new = [each for each in found if self._row_of(each) not in following]
        problem = listing.problem
        if new and len(following) + len(new) > MAX_FOLLOWED:
            problem = over_limit(len(following) + len(new))
            found = [each for each in found if each not in new]
        self._settle([each for each in found if not self._is_in_place(each)])
        if not (problem or found or self._watchlist.listed):
            problem = none_wanted(listing)
        return problem

    def _let_go(self, listing: Listing, found: list[Listed], now: datetime) -> None:
        staying = {each.id for each in found}
        addresses = {self._organization.url_of(each).lower() for each in found}
        for row in list(self._rows.values()):
            if row.forge_id in staying or not self._answers_for(row):
                continue
            # Being absent from part of a listing shows nothing, unless another has its address.
            is_seen = row.forge_id in listing.repositories or row.url.lower() in addresses
            if is_seen or not listing.problem:
                self._put(replace(row, gone_at=now))
                self._store.health.forget(repository_component(row.name))
                self.news.append(f"{row.name} is no longer followed, and its intents are kept")

    def _settle(self, arriving: list[Listed]) -> None:
        # Two may have swapped names, so all give theirs up before any takes one.
        former = {each.id: self._former_name(each) for each in arriving}
        for forge_id, name in former.items():
            if name:
                self._rename(name, _parked(forge_id))
        # Those that stay at their address choose first, and keep their names.
        for each in sorted(arriving, key=lambda each: not self._has_same_address(each)):
            url, old = self._organization.url_of(each), former[each.id]
            name = next(filter(self._vacate, self._names_for(each, old)))
            if old:
                self._rename(_parked(each.id), name)
            self._store.team.register_repository(name, normalise_remote(url))
            self._put(Followed(self._organization.site, each.id, url, name))
            is_renamed = old and old != name
            self.news.append(f"{old} is now {name}" if is_renamed else f"following {name}")

    def _former_name(self, listed: Listed) -> str | None:
        """What the store calls it so far, also from when it had an entry of its own."""
        registered, row = self._store.following.registered(), self._row_of(listed)
        remote = normalise_remote(self._organization.url_of(listed))
        namesake = None if namesake_problem(registered, listed.path, remote) else listed.path
        held = {each.name for each in self._rows.values() if each != row}
        for name in (row and row.name, registered.name_at(remote), namesake):
            if name and name in registered.keys() - held and name.lower() not in self._by_hand:
                return name
        return None

    def _names_for(self, listed: Listed, old: str | None) -> Iterator[str]:
        if old and self._has_same_address(listed) and not old.endswith(_set_aside("", listed.id)):
            yield old
        yield listed.path
        yield f"{self._organization.path}/{listed.path}"
        yield f"{self._organization.url.partition('://')[2]}/{listed.path}~{listed.id}"

    def _vacate(self, name: str) -> bool:
        """Whether the name is free. One that has gone makes way, and keeps its intents."""
        if name.lower() in self._by_hand:
            return False
        for taken in self._store.team.repositories():
            if taken.lower() == name.lower():
                row = next((row for row in self._rows.values() if row.name == taken), None)
                if row is None or row.gone_at is None:
                    return False
                aside = replace(row, name=_set_aside(taken, row.forge_id))
                self._rename(taken, aside.name)
                self._store.team.register_repository(aside.name, None)
                self._put(aside)
        return True

    def _rename(self, old: str, new: str) -> None:
        self._store.following.rename(old, new)
        self._store.health.forget(repository_component(old))

    def _put(self, row: Followed) -> None:
        self._rows[row.site, row.forge_id] = row
        self._store.following.put(row)

    def _row_of(self, listed: Listed) -> Followed | None:
        return self._rows.get((self._organization.site, listed.id))

    def _answers_for(self, row: Followed) -> bool:
        """It is followed under this organisation's entries, or was until they changed."""
        if entry := self._entry_of(row):
            return entry in self._organization.entries
        return not row.gone_at and path_below(self._organization.url, row.url) is not None

    def _entry_of(self, row: Followed) -> RepositorySettings | None:
        return None if row.gone_at else entry_for(self._watchlist.entries, row.url)

    def _has_same_address(self, listed: Listed) -> bool:
        row = self._row_of(listed)
        return row is not None and row.url == self._organization.url_of(listed)

    def _is_in_place(self, listed: Listed) -> bool:
        row = self._row_of(listed)
        is_followed = row is not None and not row.gone_at and row.name in self._registered
        return is_followed and self._has_same_address(listed)


def _parked(forge_id: int) -> str:
    return f"*{forge_id}"


def _set_aside(name: str, forge_id: int) -> str:
    """No forge allows this sign in a name."""
    return f"{name}~{forge_id}"
