"""What `doctor` and `connect` say of API tokens, and of whether the daemon knows this clone."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from bot.cli.marks import Caution
from bot.services.chat.door import DoctorCheck
from bot.services.code.briefing import PATIENT_SECONDS, daemon_at, is_remote
from bot.services.connection import name_of_clone, saved_connection
from bot.services.repositories import local_data_directory
from bot.store_settings import StoreSettings
from intents.errors import AnchorsError
from intents.store.access import Access

if TYPE_CHECKING:
    from intents.store.tokens import Grant

EXPIRY_NOTICE = timedelta(days=14)


def connection_checks(place: StoreSettings, now: datetime) -> Iterator[DoctorCheck]:
    """Also renews the list of the daemon's repositories."""
    try:
        if place.store and is_remote(place.store):
            yield token_check(daemon_at(place.store).access(PATIENT_SECONDS), now)
        elif connection := saved_connection():
            access = connection.refresh(PATIENT_SECONDS)
            yield from filter(None, (token_check(access, now), clone_check(place, access)))
    except AnchorsError as error:
        # Where this clone needs the daemon, the store's own check fails too.
        yield Caution("connection", ok=True, detail=str(error))


def token_check(access: Access, now: datetime) -> DoctorCheck:
    count, end = len(access.repositories), access.expires_at
    reads = f"{_shown(access.name)} reads {count} {'repository' if count == 1 else 'repositories'}"
    detail = f"{reads}, and {f'expires on {end:%Y-%m-%d}' if end else 'never expires'}"
    if end and end - now <= EXPIRY_NOTICE:
        return Caution("token", ok=True, detail=f"{detail}; ask for a new one before then")
    return DoctorCheck("token", ok=True, detail=detail)


def clone_check(place: StoreSettings, access: Access) -> DoctorCheck | None:
    if local_data_directory(place.directory) is None:
        return None
    name = name_of_clone(access, place.directory, place.repository)
    if place.connection:
        detail = f"reads the decisions of {_shown(name or '')} from {place.connection.url}"
        return DoctorCheck("this clone", ok=True, detail=detail)
    if name or is_remote(place.store):
        detail = "does not use the connection, since its store is its own or is set elsewhere"
    else:
        detail = (
            "works locally, since the token reads no such repository; "
            "if it is a fork, set ANCHORS_REPOSITORY"
        )
    return Caution("this clone", ok=True, detail=detail)


def expiring_tokens(grants: Iterable["Grant"], now: datetime) -> Iterator[DoctorCheck]:
    """Beside the daemon."""
    for grant in grants:
        if grant.expires_at and grant.expires_at - now <= EXPIRY_NOTICE:
            verb = "expired" if grant.has_expired(now) else "expires"
            fix = "give its holder a new one, and revoke this"
            detail = f"{verb} on {grant.expires_at.astimezone():%Y-%m-%d}; {fix}"
            yield Caution(f"token {grant.name}", ok=True, detail=detail)


def _shown(name: str) -> str:
    """It comes from a server, and could hold a terminal's escape codes."""
    return name if name.isprintable() else ascii(name)
