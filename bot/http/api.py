"""The read-only API. docs/api.md is its contract."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.http.probes import probe_routes
from bot.services.chat.status_query import StatusQuery, parse_page
from bot.services.operations.api_access import (
    UnknownRepositoryError,
    UnknownTokenError,
    authenticate,
    granted_access,
    granted_briefing,
    granted_status,
)
from bot.services.operations.vitals import Vitals
from bot.services.reports.wording import CommandError
from intents.errors import StoreError
from intents.model import Clock
from intents.store.briefing_json import briefing_to_json
from intents.store.remote import BRIEFING_PATH, STATUS_PATH, TOKEN_PATH
from intents.store.store import Store
from intents.store.tokens import Grant

# Few, so that a flood of requests leaves database connections and the processor to capture.
READING_THREADS = 2
MAX_WAITING_REQUESTS = 200

_Route = Callable[[Grant, Mapping[str, str]], web.Response]
_UNCACHED = {"Cache-Control": "no-store"}

logger = logging.getLogger(__name__)


def make_application(store: Store, clock: Clock, vitals: Vitals) -> web.Application:
    application = web.Application(middlewares=[_errors_as_json])
    application.add_routes(probe_routes(vitals))
    reader = _Reader(store, clock, vitals)
    application.router.add_get(BRIEFING_PATH, partial(reader.get, reader.briefing))
    application.router.add_get(STATUS_PATH, partial(reader.get, reader.status))
    application.router.add_get(TOKEN_PATH, partial(reader.get, reader.token))
    return application


class _Reader:
    def __init__(self, store: Store, clock: Clock, vitals: Vitals) -> None:
        self._store, self._clock = store, clock
        self._vitals = vitals
        self._readers = ThreadPoolExecutor(READING_THREADS, thread_name_prefix="api")
        self._places = asyncio.Semaphore(MAX_WAITING_REQUESTS)

    async def get(self, route: _Route, request: web.Request) -> web.Response:
        if self._places.locked():
            response = _refusal(429, "too many requests are waiting", {"Retry-After": "1"})
        else:
            async with self._places:
                answering = self._readers.submit(self._answer, route, request)
                response = await asyncio.wrap_future(answering)
        self._vitals.requests.labels(response.status).inc()
        return response

    def briefing(self, grant: Grant, query: Mapping[str, str]) -> web.Response:
        repository, remote, branch = (query.get(n, "") for n in ("repository", "remote", "branch"))
        if not (repository or remote):
            return _refusal(400, "give ?repository=NAME, and perhaps &branch=NAME")
        now = self._clock()
        briefing = granted_briefing(self._store, grant, repository, remote, branch or None, now)
        return web.json_response(briefing_to_json(briefing), headers=_UNCACHED)

    def status(self, grant: Grant, query: Mapping[str, str]) -> web.Response:
        filters = {name: query.get(name) or None for name in ("branch", "repository", "channel")}
        try:
            asked = StatusQuery(page=parse_page(query.get("page") or "1"), **filters)
            status = granted_status(self._store, grant, asked, query.get("name"), self._clock())
        except CommandError as error:
            return _refusal(400 if error.phrase == "bad_page" else 404, str(error))
        return web.json_response(status.to_json(), headers=_UNCACHED)

    def token(self, grant: Grant, _: Mapping[str, str]) -> web.Response:
        return web.json_response(granted_access(self._store, grant).to_json(), headers=_UNCACHED)

    def _answer(self, route: _Route, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        try:
            grant = authenticate(self._store, token, self._clock())
            if any("\0" in request.query.get(name, "") for name in ("branch", "name")):
                return _refusal(400, "a branch's name cannot hold a NUL")
            return route(grant, request.query)
        except UnknownTokenError as error:
            return _refusal(401, str(error), {"WWW-Authenticate": "Bearer"})
        except UnknownRepositoryError as error:
            return _refusal(404, str(error))
        except StoreError as error:
            # The error names the database's host and user, which the caller must not see.
            logger.warning("%s", error)
            return _refusal(503, "the daemon cannot read its store")


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
        return _refusal(error.status, error.reason.lower(), allowed)


def _refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": cause}, status=status, headers=headers)
