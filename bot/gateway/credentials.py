"""The token that clients give the gateway, and the key that the gateway gives the model server."""

import hmac

from bot.secrets import read_secret
from intents.errors import SettingsError

MIN_TOKEN_LENGTH = 16
_TOKEN = "ANCHORS_GATEWAY_TOKEN"


def client_token() -> str:
    token = _header_secret(_TOKEN) or ""
    if len(token) < MIN_TOKEN_LENGTH:
        raise SettingsError(
            f"{_TOKEN} needs at least {MIN_TOKEN_LENGTH} characters; try `openssl rand -hex 24`"
        )
    if token == upstream_key():
        raise SettingsError(f"{_TOKEN} must differ from ANCHORS_UPSTREAM_KEY")
    return token


def upstream_key() -> str | None:
    return _header_secret("ANCHORS_UPSTREAM_KEY")


def carries(authorization: str, token: str) -> bool:
    scheme, _, given = authorization.partition(" ")
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token.encode())
    return matches and scheme.lower() == "bearer"


def _header_secret(name: str) -> str | None:
    secret = read_secret(name)
    if secret and not (secret.isascii() and secret.isprintable()):
        raise SettingsError(f"{name} should be one line of ASCII")
    return secret
