"""Who may read intents through the API, and what they get."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from bot.services.chat.status import status_json
from bot.services.chat.status_query import StatusQuery
from bot.services.repositories import namesake_problem
from intents.errors import AnchorsError
from intents.store.briefing import Briefing
from intents.store.queries import Scope
from intents.store.store import Store
from intents.store.tokens import Grant, Tokens

_TOKEN_NAME = re.compile(r"\w[\w.@-]{0,63}")


class UnknownTokenError(AnchorsError):
    """There is no such token, or it was revoked."""


class UnknownRepositoryError(AnchorsError):
    """One error for missing and forbidden alike, so that a token learns no other names."""


def create_token(
    store: Store, watched: Iterable[str], name: str, repositories: Sequence[str], now: datetime
) -> str:
    if not _TOKEN_NAME.fullmatch(name):
        raise AnchorsError("a token's name is up to 64 letters, digits and . _ @ -, such as ci")
    known = {*store.team.repositories(), *watched}
    if unknown := sorted(set(repositories) - known):
        choices = ", ".join(sorted(known)) or "none"
        raise AnchorsError(f"no repository is called {unknown[0]!r}; there are: {choices}")
    grant = Grant(name, tuple(sorted(set(repositories))), now)
    return Tokens(store.database).create(grant)


def list_tokens(store: Store) -> list[Grant]:
    return Tokens(store.database).grants()


def revoke_token(store: Store, name: str) -> None:
    # The name is not repeated, since the token itself may have been pasted in its place.
    if not (_TOKEN_NAME.fullmatch(name) and Tokens(store.database).revoke(name)):
        raise AnchorsError("no token has that name; `anchors token list` shows the names")


def authenticate(store: Store, token: str) -> Grant:
    grant = Tokens(store.database).grant_of(token)
    if grant is None:
        raise UnknownTokenError("the token is missing, wrong or revoked")
    return grant


def granted_briefing(
    store: Store,
    grant: Grant,
    repository: str,
    remote: str | None,
    branch: str | None,
    now: datetime,
) -> Briefing:
    registered = store.following.registered()
    # Among all of them: a forbidden repository must not be answered with its namesake's intents.
    by_remote = registered.name_at(remote)
    name = by_remote or repository
    readable = sorted(filter(grant.covers, registered))
    if name not in readable:
        raise UnknownRepositoryError(
            f"this token reads no such repository; it reads: {', '.join(readable) or 'none'}"
        )
    if not by_remote and (problem := namesake_problem(registered, name, remote)):
        raise UnknownRepositoryError(problem)
    return store.queries.briefing(name, branch, now)


def granted_status(store: Store, grant: Grant, query: StatusQuery, now: datetime) -> dict[str, Any]:
    """Only what packs of the token's repositories may carry. Raises CommandError."""
    readable = sorted(filter(grant.covers, store.team.repositories()))
    return status_json(store, Scope(granted=readable, shared_only=True), readable, query, now)
