"""The one model server. Nothing that a client sends can change the address or the headers."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from yarl import URL

from bot.gateway.credentials import upstream_key
from bot.services.gateway.refusal import RefusalError
from intents.errors import SettingsError

MAX_REPLY_BYTES = 64 * 1024 * 1024
CONNECT_SECONDS = 10
# Between two reads: a model on a processor can think for minutes.
SILENCE_SECONDS = 600
_PASSED_HEADERS = ("content-type", "retry-after", "x-ratelimit-", "x-request-id", "x-should-retry")

logger = logging.getLogger(__name__)


class Upstream:
    def __init__(self, url: str) -> None:
        self._base = _base_url(url)
        self._key = upstream_key()

    async def connected(self, _: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
            # One client's cookies would go out with another's request.
            cookie_jar=aiohttp.DummyCookieJar(),
            # Under the five seconds after which vLLM and llama.cpp close an idle connection.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=SILENCE_SECONDS),
        ) as self._session:
            yield

    @asynccontextmanager
    async def ask(self, path: str, body: bytes | None) -> AsyncIterator[aiohttp.ClientResponse]:
        """A POST if there is a body. Raises RefusalError if the server cannot be reached."""
        try:
            response = await self._session.request(
                "GET" if body is None else "POST",
                self._base / path,
                data=body,
                headers=None if body is None else {"Content-Type": "application/json"},
                allow_redirects=False,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise _failure(error) from None
        async with response:
            if 300 <= response.status < 400:
                raise bad_upstream("answered with a redirect, and the gateway follows none")
            yield response

    async def relayed(self, response: aiohttp.ClientResponse) -> web.Response:
        body = await whole_body(response)
        # Some servers quote the key that they reject.
        if self._key and response.status in (401, 403):
            body = body.replace(self._key.encode(), b"***")
        return web.Response(status=response.status, body=body, headers=passed_headers(response))


async def pieces(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    size = 0
    try:
        async for piece in response.content.iter_any():
            size += len(piece)
            if size > MAX_REPLY_BYTES:
                raise bad_upstream(f"sent more than {MAX_REPLY_BYTES:,} bytes")
            yield piece
    except (aiohttp.ClientError, TimeoutError) as error:
        raise _failure(error) from None


async def whole_body(response: aiohttp.ClientResponse) -> bytes:
    return b"".join([piece async for piece in pieces(response)])


def passed_headers(response: aiohttp.ClientResponse) -> dict[str, str]:
    headers = response.headers.items()
    return {name: value for name, value in headers if name.lower().startswith(_PASSED_HEADERS)}


def bad_upstream(what: str, status: int = 502) -> RefusalError:
    logger.warning("the model server %s", what)
    fix = "check the model server, and the gateway's --upstream"
    return RefusalError(status, "upstream_failed", f"the model server {what}", fix)


def _failure(error: Exception) -> RefusalError:
    # Only the error's type, since its message may quote the reply.
    status = 504 if isinstance(error, TimeoutError) else 502
    return bad_upstream(f"could not be reached, or broke off ({type(error).__name__})", status)


def _base_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.query_string or url.fragment:
        raise SettingsError("--upstream should be a base URL such as http://127.0.0.1:8000/v1")
    if url.user or url.password:
        raise SettingsError("--upstream should hold no credentials; set ANCHORS_UPSTREAM_KEY")
    return url.with_path(url.path.rstrip("/") or "/v1")
