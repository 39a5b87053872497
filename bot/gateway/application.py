"""The gateway's routes. docs/gateway.md is their contract."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.gateway.credentials import carries
from bot.gateway.messages import Transcript, error_body, json_object, read_request
from bot.gateway.streaming import verified_stream
from bot.gateway.upstream import Upstream, bad_upstream, passed_headers, pieces, whole_body
from bot.services.gateway.refusal import RefusalError
from bot.services.gateway.review import RequestSubject, Review

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_OPEN_REQUESTS = 128
_HEALTH_PATH = "/healthz"
_REFUSAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}

logger = logging.getLogger(__name__)


def make_application(
    start_review: Callable[[RequestSubject], Review], upstream: Upstream, token: str
) -> web.Application:
    gateway = _Gateway(start_review, upstream, token)
    application = web.Application(
        middlewares=[gateway.guard],
        client_max_size=MAX_BODY_BYTES,
        # Or the model would go on writing for a client that has left.
        handler_args={"handler_cancellation": True},
    )
    application.cleanup_ctx.append(upstream.connected)
    application.router.add_get(_HEALTH_PATH, _health)
    application.router.add_get("/v1/models", gateway.models)
    application.router.add_post("/v1/chat/completions", gateway.complete)
    return application


class _Gateway:
    def __init__(
        self, start_review: Callable[[RequestSubject], Review], upstream: Upstream, token: str
    ) -> None:
        self._start_review = start_review
        self._upstream, self._token = upstream, token
        self._places = asyncio.Semaphore(MAX_OPEN_REQUESTS)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == _HEALTH_PATH:
            return await handler(request)
        try:
            if not carries(request.headers.get("Authorization", ""), self._token):
                fix = "give ANCHORS_GATEWAY_TOKEN as the API key"
                raise RefusalError(401, "invalid_api_key", "the token is missing or wrong", fix)
            if self._places.locked():
                raise RefusalError(429, "busy", "too many requests are open", "try again shortly")
            async with self._places:
                return await handler(request)
        except web.HTTPClientError as error:
            refusal = _refusal_for(error)
        except RefusalError as error:
            refusal = error
        logger.debug("refused a request: %s", refusal.code)
        headers = _REFUSAL_HEADERS.get(refusal.status)
        return web.json_response(error_body(refusal), status=refusal.status, headers=headers)

    async def models(self, _: web.Request) -> web.Response:
        async with self._upstream.ask("models", None) as response:
            return await self._upstream.relayed(response)

    async def complete(self, request: web.Request) -> web.StreamResponse:
        chat = read_request(await request.read(), request.headers)
        review = self._start_review(chat.subject)
        pack = await review.pack()
        async with self._upstream.ask("chat/completions", chat.with_pack(pack)) as response:
            if response.status != 200:
                return await self._upstream.relayed(response)
            headers = passed_headers(response)
            if response.content_type == "text/event-stream":
                events = verified_stream(pieces(response), review.verify)
                return await _send_stream(request, headers, events)
            completion = json_object(await whole_body(response))
        if completion is None:
            raise bad_upstream("answered with something other than a JSON object")
        transcript = Transcript()
        transcript.add(completion)
        completion["verification_report"] = await review.verify(transcript.answers())
        answer = web.json_response(completion)
        answer.headers.update(headers)
        return answer


async def _send_stream(
    request: web.Request, headers: dict[str, str], events: AsyncIterator[bytes]
) -> web.StreamResponse:
    stream = web.StreamResponse(headers=headers | {"Cache-Control": "no-store"})
    # If the client has left, returning closes the model's connection too.
    with suppress(ConnectionError):
        await stream.prepare(request)
        async for event in events:
            await stream.write(event)
    return stream


async def _health(_: web.Request) -> web.Response:
    return web.json_response({"ok": True})


def _refusal_for(error: web.HTTPClientError) -> RefusalError:
    if isinstance(error, web.HTTPRequestEntityTooLarge):
        cause = f"the body is over {MAX_BODY_BYTES:,} bytes"
        return RefusalError(error.status, "body_too_large", cause, "send a shorter conversation")
    fix = "use POST /v1/chat/completions or GET /v1/models"
    return RefusalError(error.status, "unknown_route", error.reason.lower(), fix)
