"""Who may read intents through the API, and what they get."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo

from bot.services.chat.status import status_page
from bot.services.chat.status_query import StatusQuery
from bot.services.reports.wording import CommandError
from bot.services.repositories import namesake_problem
from intents.errors import AnchorsError
from intents.reading.dates import end_named
from intents.reading.days import EndError, Fault
from intents.store.access import Access
from intents.store.briefing import Briefing
from intents.store.placed_json import StatusPage
from intents.store.queries import Scope
from intents.store.remote import EXPIRED
from intents.store.store import Store
from intents.store.tokens import Grant, Tokens

# The calendar's last day cannot be shown in every time zone.
MAX_LIFETIME = timedelta(days=100 * 365)

_TOKEN_NAME = re.compile(r"\w[\w.@-]{0,63}")
_YEARS = re.compile(r"(\d\d?) ?(?:y|yrs?|years?)")
_DOUBTFUL = re.compile(r"\d+ ?m?")


class UnknownTokenError(AnchorsError):
    """There is no such token, or it was revoked, or it has expired."""


class UnknownRepositoryError(AnchorsError):
    """One error for missing and forbidden alike, so that a token learns no other names."""


def parse_expiry(typed: str, now: datetime, zone: tzinfo) -> datetime | None:
    words = typed.strip().lower()
    if words == "never":
        return None
    if years := _YEARS.fullmatch(words):
        words = f"{365 * int(years[1])}d"
    try:
        # To the date reader, a number alone can be a day of the month, and `6m` is minutes.
        if _DOUBTFUL.fullmatch(words):
            raise EndError(Fault.AMBIGUOUS)
        end = end_named(words, now, zone)
    except EndError as error:
        raise AnchorsError(
            f"--expires is {error.fault}; give a length such as 90d, "
            "a later date as YYYY-MM-DD, or never"
        ) from None
    if end > now + MAX_LIFETIME:
        raise AnchorsError("--expires is over a century away; give never")
    return end


def create_token(
    store: Store,
    watched: Iterable[str],
    name: str,
    repositories: Sequence[str],
    now: datetime,
    expires_at: datetime | None = None,
) -> str:
    if not _TOKEN_NAME.fullmatch(name):
        raise AnchorsError("a token's name is up to 64 letters, digits and . _ @ -, such as ci")
    known = {*store.team.repositories(), *watched}
    if unknown := sorted(set(repositories) - known):
        choices = ", ".join(sorted(known)) or "none"
        raise AnchorsError(f"no repository is called {unknown[0]!r}; there are: {choices}")
    grant = Grant(name, tuple(sorted(set(repositories))), now, expires_at)
    return Tokens(store.database).create(grant)


def list_tokens(store: Store) -> list[Grant]:
    return Tokens(store.database).grants()


def revoke_token(store: Store, name: str) -> None:
    # The name is not repeated, since the token itself may have been pasted in its place.
    if not (_TOKEN_NAME.fullmatch(name) and Tokens(store.database).revoke(name)):
        raise AnchorsError("no token has that name; `anchors token list` shows the names")


def authenticate(store: Store, token: str, now: datetime) -> Grant:
    grant = Tokens(store.database).grant_of(token)
    if grant is None:
        raise UnknownTokenError("the token is missing, wrong or revoked")
    if grant.has_expired(now):
        raise UnknownTokenError(f"{EXPIRED} on {grant.expires_at:%Y-%m-%d %H:%M} UTC")
    return grant


def granted_access(store: Store, grant: Grant) -> Access:
    """Every answer is worked out from these repositories alone, so it tells of no other."""
    return Access(grant.name, grant.expires_at, store.following.registered().only(grant.covers))


def granted_briefing(
    store: Store,
    grant: Grant,
    repository: str,
    remote: str | None,
    branch: str | None,
    now: datetime,
) -> Briefing:
    readable = granted_access(store, grant).repositories
    by_remote = readable.name_at(remote)
    name = by_remote or repository
    if name not in readable:
        names = ", ".join(sorted(readable)) or "none"
        raise UnknownRepositoryError(f"this token reads no such repository; it reads: {names}")
    if not by_remote and (problem := namesake_problem(readable, name, remote)):
        raise UnknownRepositoryError(problem)
    return store.queries.briefing(name, branch, now)


def granted_status(
    store: Store, grant: Grant, query: StatusQuery, name: str | None, now: datetime
) -> StatusPage:
    """Only what packs of the token's repositories may carry. Raises CommandError.

    `name` is that of a branch or a repository, as a person types it after `status`.
    """
    readable = sorted(granted_access(store, grant).repositories)
    scope = Scope(granted=readable, shared_only=True)
    if name and not query.branch:
        query = replace(query, branch=name).understood(scope, store, readable, now)
    if grant.repositories and query.channel:
        # Another repository's channel could give that one away by its name.
        there = StatusQuery(repository=query.repository, channel=query.channel)
        narrowed = replace(there.narrowed(scope, store, readable), repository=None)
        if not store.decisions.in_force(narrowed, now, limit=0).total:
            raise CommandError("unknown_channel")
    return status_page(store, scope, readable, query, now)
