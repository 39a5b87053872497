"""The Socket Mode half of the loopback Slack."""

import asyncio
import itertools
import json
import threading
import time
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.daemon import PATIENCE_SECONDS, eventually


class Delivery:
    """One envelope, and what became of it."""

    def __init__(self, kind, payload, ts=None):
        self.kind, self.payload, self.ts = kind, payload, ts
        self.attempts = 0
        self.acknowledged = threading.Event()
        # Seconds from the first attempt to the acknowledgement.
        self.latency = None
        # From the acknowledgement or the response URL.
        self.answers = []
        self.sent_at = None

    @property
    def takes_payload(self):
        is_search = (
            isinstance(self.payload, dict) and self.payload.get("type") == "block_suggestion"
        )
        return is_search or self.kind == "slash_commands"

    def wait(self, seconds=PATIENCE_SECONDS):
        assert self.acknowledged.wait(seconds), "not acknowledged"
        return self

    def answer(self, seconds=PATIENCE_SECONDS):
        return eventually(lambda: self.answers, seconds)[0]


class Sockets:
    """Each envelope goes to one connection. Attempts made while there is none are lost."""

    def __init__(self):
        self.retries, self.retry_seconds = 3, 1.0
        # True: sockets answer pings, but events are lost on the way.
        self.loses_events = False
        self.connections_made = 0
        self._open, self._silent = {}, set()
        self._tickets, self._unacknowledged = set(), {}
        self._numbers, self._turns = itertools.count(1), itertools.count()

    @property
    def connected(self):
        return len(self._open.keys() - self._silent)

    def issue_ticket(self):
        self._tickets.add(ticket := str(next(self._numbers)))
        return ticket

    async def handle_socket(self, request):
        if request.query.get("ticket") not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(autoping=False, compress=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self._open) + 1})
        self._open[socket] = request.transport
        self.connections_made += 1
        try:
            async for frame in socket:
                if socket in self._silent:
                    continue
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is WSMsgType.TEXT:
                    self._acknowledge(json.loads(frame.data))
        finally:
            del self._open[socket]
            self._silent.discard(socket)
        return socket

    async def deliver(self, delivery, first_attempt):
        delivery.sent_at = time.perf_counter()
        retries = self.retries if delivery.kind == "events_api" else 0
        for attempt in range(first_attempt, first_attempt + retries + 1):
            envelope_id = f"envelope-{next(self._numbers)}"
            self._unacknowledged[envelope_id] = delivery
            envelope = {
                "envelope_id": envelope_id,
                "type": delivery.kind,
                "payload": delivery.payload,
                "accepts_response_payload": delivery.takes_payload,
                "retry_attempt": attempt,
            }
            delivery.attempts += 1
            if not (self.loses_events and delivery.kind == "events_api"):
                await self.send(json.dumps(envelope))
            await asyncio.sleep(self.retry_seconds)
            if delivery.acknowledged.is_set():
                return

    async def send(self, frame):
        listening = [s for s in self._open if s not in self._silent and not s.closed]
        if listening:
            socket = listening[next(self._turns) % len(listening)]
            with suppress(ConnectionError):
                await (socket.send_str if isinstance(frame, str) else socket.send_bytes)(frame)

    async def drop(self):
        for transport in list(self._open.values()):
            transport.abort()

    async def silence(self):
        self._silent.update(self._open)

    def _acknowledge(self, reply):
        delivery = self._unacknowledged.pop(reply["envelope_id"], None)
        if delivery and not delivery.acknowledged.is_set():
            delivery.latency = time.perf_counter() - delivery.sent_at
            if reply.get("payload") and delivery.takes_payload:
                delivery.answers.insert(0, reply["payload"])
            delivery.acknowledged.set()
