"""JSON over HTTP as both forges speak it: paging, ETags and rate limits."""

import re
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter, ValidationError

from intents.history.forges.credentials import Credential
from intents.history.forges.forge import BadTokenError, ForgeError, RateLimitError, RefusedError
from intents.model import Clock

TIMEOUT_SECONDS = 30.0
PAGE_SIZE = 100
MAX_PAGES = 100
MAX_REPLY_BYTES = 32 * 1024 * 1024
# A shorter pause is waited out; a longer one ends this repository's poll.
MAX_WAIT = timedelta(seconds=5)
USUAL_PAUSE = timedelta(minutes=1)
MAX_PAUSE = timedelta(hours=1)

# Types for what a reply may put in the store.
Number = Annotated[int, Field(gt=0, lt=2**63)]
Name = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=4096)]
Link = Annotated[str, Field(pattern=r"^https?://[^\s\x00<>|]+$", max_length=2048)]
Moment = Annotated[
    AwareDatetime,
    Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC)),
    AfterValidator(lambda moment: moment.astimezone(UTC)),
]

_GRAPHQL_LIMIT = re.compile(rb'"type": ?"RATE_LIMIT(?:ED)?"')
_Shape = TypeVar("_Shape")
_Query = Mapping[str, str | int]


class Client:
    """Requests are made one at a time, as GitHub asks."""

    def __init__(self, api_url: str, credential: Credential, clock: Clock) -> None:
        try:
            self._http = httpx.Client(
                base_url=api_url,
                headers={"User-Agent": "intent-anchors"},
                timeout=TIMEOUT_SECONDS,
                verify=_tls_context(),
            )
        except httpx.InvalidURL:
            raise ForgeError("the forge's API address is not a valid URL") from None
        self.api_url, self._credential = api_url, credential
        self.headers = self._http.headers
        self._host = self._http.base_url.host
        self._clock = clock

    def close(self) -> None:
        self._http.close()

    def one(self, method: str, path: str, shape: type[_Shape], body: object = None) -> _Shape:
        return self.parse(self._send(self._http.build_request(method, path, json=body)), shape)

    def first_page(self, path: str, query: _Query, etag: str | None = None) -> httpx.Response:
        request = self._http.build_request(
            "GET",
            path,
            params={"per_page": PAGE_SIZE, **query},
            headers={"If-None-Match": etag} if etag and etag.isascii() else None,
        )
        return self._send(request)

    def items(self, page: httpx.Response, shape: type[_Shape]) -> Iterator[_Shape]:
        """The items of this page and of those that follow it."""
        for _ in range(MAX_PAGES):
            yield from self.parse(page, list[shape])  # type: ignore[valid-type]
            if "next" not in page.links:
                return
            # Only the query is taken from the link, so the token goes nowhere new. That also
            # serves a forge behind a proxy, which links to a name of its own.
            query = page.links["next"].get("url", "").partition("?")[2]
            try:
                following = page.url.copy_merge_params(httpx.QueryParams(query))
            except httpx.InvalidURL:
                raise ForgeError(f"{self._host} sent a malformed link to the next page") from None
            if following == page.url:
                raise ForgeError(f"{self._host} links a page to itself")
            page = self._send(self._http.build_request("GET", following))
        raise ForgeError(f"{self._host} lists more than {MAX_PAGES} pages at {page.url.path}")

    def every(
        self, path: str, shape: type[_Shape], query: _Query | None = None
    ) -> Iterator[_Shape]:
        return self.items(self.first_page(path, query or {}), shape)

    def _send(self, request: httpx.Request) -> httpx.Response:
        response = self._authorized(request)
        pause = self._pause(response)
        if pause is not None and pause <= MAX_WAIT:
            time.sleep(pause.total_seconds())
            response = self._authorized(request)
            pause = self._pause(response)
        if pause is not None:
            raise RateLimitError(self._clock() + pause)
        status = response.status_code
        if response.is_success or (
            status == HTTPStatus.NOT_MODIFIED and "If-None-Match" in request.headers
        ):
            return response
        answer = f"{self._host} answered {status} to {request.method} {request.url.path}"
        if status == HTTPStatus.UNAUTHORIZED:
            raise BadTokenError(f"{answer}: the token is wrong, expired or revoked")
        if status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            raise RefusedError(f"{answer}: check the project's name and the token's access to it")
        if response.is_redirect:
            raise ForgeError(f"{answer}: the project or the API has moved; set its new address")
        raise ForgeError(answer)

    def _authorized(self, request: httpx.Request) -> httpx.Response:
        token = self._credential.token()
        response = self._exchange(request, token)
        if response.status_code == HTTPStatus.UNAUTHORIZED and self._credential.discard(token):
            return self._exchange(request, self._credential.token())
        return response

    def _exchange(self, request: httpx.Request, token: str) -> httpx.Response:
        if not (token.isascii() and token.isprintable()):
            raise ForgeError("the forge token holds a character that no token has")
        request.headers["Authorization"] = f"Bearer {token}"
        deadline = time.monotonic() + 2 * TIMEOUT_SECONDS
        content = bytearray()
        try:
            with closing(self._http.send(request, stream=True)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise ForgeError(f"a reply from {self._host} is too long or too slow")
        except httpx.HTTPError as error:
            raise ForgeError(f"cannot reach {self._host}: {type(error).__name__}") from None
        response.headers.pop("Content-Encoding", None)
        return httpx.Response(
            response.status_code, headers=response.headers, content=bytes(content), request=request
        )

    def _pause(self, response: httpx.Response) -> timedelta | None:
        """How long the forge wants no requests, if this reply is a rate limit."""
        headers, now = response.headers, self._clock()
        asked = headers.get("Retry-After", "")
        exhausted = headers.get("X-RateLimit-Remaining") == "0"
        # GitHub's secondary limit may be a 403 that says so only in words.
        limited = response.status_code == HTTPStatus.TOO_MANY_REQUESTS or (
            response.status_code == HTTPStatus.FORBIDDEN and b"rate limit" in response.content
        )
        # GraphQL says it in a 200.
        if response.request.url.path.endswith("/graphql"):
            limited = limited or bool(_GRAPHQL_LIMIT.search(response.content))
        if not (limited or (response.is_error and (asked or exhausted))):
            return None
        pause = USUAL_PAUSE
        with suppress(ValueError, TypeError, OverflowError, OSError):
            if asked.isdigit():
                pause = timedelta(seconds=int(asked))
            elif asked:
                pause = parsedate_to_datetime(asked) - now
            elif exhausted:
                pause = datetime.fromtimestamp(int(headers.get("X-RateLimit-Reset", "")), UTC) - now
        return min(max(pause, timedelta()), MAX_PAUSE)

    def parse(self, response: httpx.Response, shape: type[_Shape]) -> _Shape:
        try:
            parsed: _Shape = _adapter(shape).validate_json(response.content)  # type: ignore[arg-type]
        except ValidationError as error:
            fault = error.errors(include_input=False)[0]
            where = ".".join(map(str, fault["loc"])) or "the body"
            raise ForgeError(
                f"{self._host} sent a malformed reply to {response.url.path}: "
                f"{fault['type']} in {where}"
            ) from None
        return parsed


@cache
def _tls_context() -> ssl.SSLContext:
    """Loading the certificates costs more than an idle poll."""
    return httpx.create_ssl_context()


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
