"""A GitHub App on the loopback GitHub: it verifies the JWT, and its tokens expire in an hour."""

import re
from datetime import timedelta
from functools import cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.fakes.forge import OWNER, stamp

APP_ID = 4242
_ROUTE = re.compile(
    r"GET /api/v3/(?:orgs|users)/(?P<owner>[^/]+)/installation"
    r"|POST /api/v3/app/installations/(?P<installation>\d+)/access_tokens"
)


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def pem(name="app"):
    """As GitHub hands it out."""
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return private_key(name).private_bytes(*form, serialization.NoEncryption()).decode()


class FakeApp:
    def __init__(self, forge):
        self._forge, forge.app = forge, self
        self.installations = {OWNER: 77}
        self.permissions = {"contents": "read", "metadata": "read", "pull_requests": "read"}
        self.is_suspended = False
        # Every token given out, and when it expires.
        self.tokens = {}

    def revoke_tokens(self):
        self.tokens = dict.fromkeys(self.tokens, self._forge.clock())

    def accepts(self, token):
        is_live = token in self.tokens and self._forge.clock() < self.tokens[token]
        return is_live and not self.is_suspended

    def answer(self, request):
        """None for a route that takes no JWT."""
        found, reply = _ROUTE.fullmatch(f"{request.method} {request.path}"), self._forge.reply
        if not found:
            return None
        if not self._is_signed(request.headers["Authorization"].removeprefix("Bearer ")):
            return reply({"message": "A JSON web token could not be decoded"}, 401)
        if found["owner"]:
            number = self.installations.get(found["owner"])
            return reply(number and {"id": number, "app_id": APP_ID})
        if int(found["installation"]) not in self.installations.values():
            return reply(None)
        if self.is_suspended:
            return reply({"message": "This installation has been suspended"}, 403)
        token = f"ghs_issued{len(self.tokens)}"
        expiry = self.tokens[token] = self._forge.clock() + timedelta(hours=1)
        issued = {"token": token, "expires_at": stamp(expiry), "permissions": self.permissions}
        return reply(issued, 201)

    def _is_signed(self, token):
        # The times are checked below, by the test's clock.
        options = {"require": ["iat", "exp", "iss"], "verify_iat": False, "verify_exp": False}
        try:
            key = private_key("app").public_key()
            claims = jwt.decode(token, key, ["RS256"], options, issuer=str(APP_ID))
        except jwt.InvalidTokenError:
            return False
        now = self._forge.clock().timestamp()
        return claims["iat"] <= now < claims["exp"] <= now + 600
