"""A GitHub App's installation tokens, which last an hour and live only in memory.

https://docs.github.com/en/apps/creating-github-apps/authenticating-with-a-github-app
"""

import threading
from contextlib import closing, suppress
from datetime import datetime, timedelta
from urllib.parse import quote

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import BaseModel, Field

from intents.history.forges.client import Client, Moment, Number
from intents.history.forges.credentials import FixedToken
from intents.history.forges.forge import BadTokenError, ForgeError, RateLimitError, RefusedError
from intents.history.forges.github import speak_github
from intents.model import Clock

# Longer than a fetch may take.
MIN_TOKEN_LIFE = timedelta(minutes=20)
# GitHub refuses a JWT from its future, or one that ends over ten minutes from its now.
_BACKDATING = timedelta(minutes=1)
_JWT_LIFE = timedelta(minutes=8)
# So that each repository of a sync does not wait for the same failure.
_PAUSE_AFTER_FAILURE = timedelta(minutes=1)
_PERMISSION_NAMES = {"contents": "Contents", "pull_requests": "Pull requests"}


class _Installation(BaseModel):
    id: Number


class _Issued(BaseModel):
    token: str = Field(repr=False, min_length=1)
    expires_at: Moment
    permissions: dict[str, str] = {}


def read_private_key(text: str) -> RSAPrivateKey | None:
    """None unless it is an RSA key with no passphrase. A variable may spell its line ends `\\n`."""
    pem = text.strip("\"'").replace("\\r", "").replace("\\n", "\n")
    try:
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, RSAPrivateKey) else None


class AppInstallation:
    """The app, as installed on one organisation or user. Threads may share it."""

    def __init__(
        self, api_url: str, app_id: str, key: RSAPrivateKey, owner: str, clock: Clock
    ) -> None:
        self._api_url, self._app_id, self._key = api_url, app_id, key
        self._owner, self._clock = owner, clock
        self._lock = threading.Lock()
        self._issued: _Issued | None = None
        self._failure = ""
        self._retry_at: datetime | None = None

    def token(self) -> str:
        return self._current().token

    def discard(self, token: str) -> bool:
        with self._lock:
            if self._issued and self._issued.token == token:
                self._issued = None
        return True

    def check_permissions(self, *, comments: bool) -> None:
        given = self._current().permissions
        needed = {"contents": "read", "pull_requests": "write" if comments else "read"}
        lacking = [
            f"{level} access to {_PERMISSION_NAMES[name]}"
            for name, level in needed.items()
            if given.get(name) not in (level, "write")
        ]
        if lacking:
            raise ForgeError(
                f"app {self._app_id} lacks {' and '.join(lacking)}; add that to its repository "
                f"permissions, then accept the request in the settings of {self._owner}"
            )

    def _current(self) -> _Issued:
        with self._lock:
            now = self._clock()
            is_due = not self._issued or self._issued.expires_at - now < MIN_TOKEN_LIFE
            if is_due and not (self._retry_at and now < self._retry_at):
                self._renew(now)
            # While renewing fails, the last token serves out its hour.
            if self._issued and self._issued.expires_at > now:
                return self._issued
            raise ForgeError(self._failure)

    def _renew(self, now: datetime) -> None:
        self._failure = "GitHub's new token has already expired; check this machine's clock"
        try:
            self._issued = self._issue(now)
        except RateLimitError as error:
            self._failure, self._retry_at = str(error), error.retry_at
        except ForgeError as error:
            self._failure, self._retry_at = str(error), now + _PAUSE_AFTER_FAILURE

    def _issue(self, now: datetime) -> _Issued:
        claims = {"iss": self._app_id, "iat": now - _BACKDATING, "exp": now + _JWT_LIFE}
        signed = FixedToken(jwt.encode(claims, self._key, algorithm="RS256"))
        with closing(Client(self._api_url, signed, self._clock)) as client:
            speak_github(client)
            try:
                # Looked up each time: installing the app again gives it another id.
                path = f"app/installations/{self._installation(client)}/access_tokens"
                return client.one("POST", path, _Issued)
            except BadTokenError:
                raise ForgeError(
                    f"GitHub does not accept the private key as that of app {self._app_id}; "
                    "check app_id, that the key was not deleted, and this machine's clock"
                ) from None
            except RefusedError:
                raise ForgeError(
                    f"app {self._app_id} is suspended on {self._owner}, "
                    "or this machine's address is not on its allow list"
                ) from None

    def _installation(self, client: Client) -> int:
        for kind in ("orgs", "users"):
            with suppress(RefusedError):
                path = f"{kind}/{quote(self._owner, safe='')}/installation"
                return client.one("GET", path, _Installation).id
        raise ForgeError(
            f"app {self._app_id} is not installed on {self._owner}; check app_id, "
            "or choose Install App on the app's settings page"
        )
