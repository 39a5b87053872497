"""The read-only API. docs/api.md is its contract."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.http.probes import probe_routes
from bot.services.operations.api_access import (
    UnknownRepositoryError,
    UnknownTokenError,
    authenticate,
    granted_briefing,
)
from bot.services.operations.vitals import Vitals
from intents.errors import StoreError
from intents.model import Clock
from intents.store.briefing_json import briefing_to_json
from intents.store.remote import BRIEFING_PATH
from intents.store.store import Store

# Few, so that a flood of requests leaves database connections and the processor to capture.
READING_THREADS = 2
MAX_WAITING_REQUESTS = 200

logger = logging.getLogger(__name__)


def make_application(store: Store, clock: Clock, vitals: Vitals) -> web.Application:
    application = web.Application(middlewares=[_errors_as_json])
    application.add_routes(probe_routes(vitals))
    application.router.add_get(BRIEFING_PATH, _Briefings(store, clock, vitals).get)
    return application


class _Briefings:
    def __init__(self, store: Store, clock: Clock, vitals: Vitals) -> None:
        self._store, self._clock = store, clock
        self._vitals = vitals
        self._readers = ThreadPoolExecutor(READING_THREADS, thread_name_prefix="api")
        self._places = asyncio.Semaphore(MAX_WAITING_REQUESTS)

    async def get(self, request: web.Request) -> web.Response:
        if self._places.locked():
            response = _refusal(429, "too many requests are waiting", {"Retry-After": "1"})
        else:
            async with self._places:
                answering = self._readers.submit(self._answer, request)
                response = await asyncio.wrap_future(answering)
        self._vitals.requests.labels(response.status).inc()
        return response

    def _answer(self, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        repository, remote, branch = (
            request.query.get(name, "") for name in ("repository", "remote", "branch")
        )
        try:
            grant = authenticate(self._store, token.strip() if scheme.lower() == "bearer" else "")
            if not (repository or remote) or "\0" in branch:
                return _refusal(400, "give ?repository=NAME, and perhaps &branch=NAME")
            briefing = granted_briefing(
                self._store, grant, repository, remote, branch or None, self._clock()
            )
        except UnknownTokenError as error:
            return _refusal(401, str(error), {"WWW-Authenticate": "Bearer"})
        except UnknownRepositoryError as error:
            return _refusal(404, str(error))
        except StoreError as error:
            # The error names the database's host and user, which the caller must not see.
            logger.warning("%s", error)
            return _refusal(503, "the daemon cannot read its store")
        return web.json_response(briefing_to_json(briefing), headers={"Cache-Control": "no-store"})


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPClientError as error:
        allowed = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
        return _refusal(error.status, error.reason.lower(), allowed)


def _refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": cause}, status=status, headers=headers)
