"""The Socket Mode connection, kept open until told to stop.

The SDK's own client queues without a bound, handles envelopes out of order, and takes seconds
to close, so this speaks the small protocol itself:
https://docs.slack.dev/apis/events-api/using-socket-mode
"""

import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from bot.chat.lane import describe
from bot.chat.slack.api import SILENT_LOGGER, TIMEOUT_SECONDS, SlackError
from bot.chat.slack.pace import Pace
from bot.chat.slack.translate import Payload, part, string
from bot.setting_types import LOOPBACK_HOSTS

# An edit holds the longest message four times over: before and after, as text and as blocks.
MAX_FRAME_BYTES = 4 * 2**20
_CLOSE_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Envelope:
    payload: Payload = field(repr=False)
    # Takes the answer to a command, if any. False if it could not be sent.
    acknowledge: Callable[[Payload | None], bool]


class Listener(Protocol):
    def socket_url(self) -> str: ...

    def connected(self) -> None: ...

    def disconnected(self, problem: str) -> None: ...

    def received(self, envelope: Envelope) -> None: ...


class Connection:
    def __init__(self, listener: Listener, stopping: threading.Event, pace: Pace) -> None:
        self._listener = listener
        self._stopping = stopping
        self._pace = pace
        self._socket: ClientConnection | None = None
        self._closed_on_purpose = False
        self.thread = threading.Thread(target=self._stay_connected, name="slack", daemon=True)

    @property
    def is_open(self) -> bool:
        return self._socket is not None

    def hang_up(self) -> None:
        """A new connection follows, unless the door is stopping."""
        if socket := self._socket:
            self._closed_on_purpose = True
            socket.close()

    def _stay_connected(self) -> None:
        pause = self._pace.reconnect
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                url = self._listener.socket_url()
                with self._open(url) as socket:
                    pause = self._pace.reconnect
                    self._listen(socket)
            except Exception as error:
                if not (self._stopping.is_set() or self._closed_on_purpose):
                    lost = isinstance(error, WebSocketException | OSError)
                    self._listener.disconnected("connection lost" if lost else describe(error))
            self._closed_on_purpose = False
            self._stopping.wait(began + pause - time.monotonic())
            pause = min(2 * pause, self._pace.longest_reconnect)

    def _open(self, url: str) -> ClientConnection:
        address = urlsplit(url)
        is_local = address.hostname in LOOPBACK_HOSTS
        if address.scheme != "wss" and not is_local:
            raise SlackError("apps.connections.open", "unexpected_reply")
        return connect(
            url,
            proxy=None if is_local else True,
            compression=None,
            open_timeout=TIMEOUT_SECONDS,
            ping_interval=self._pace.ping,
            ping_timeout=2 * self._pace.ping,
            close_timeout=_CLOSE_SECONDS,
            max_size=MAX_FRAME_BYTES,
            logger=SILENT_LOGGER,
        )

    def _listen(self, socket: ClientConnection) -> None:
        self._socket = socket
        try:
            self._listener.connected()
            while not self._stopping.is_set() and self._read(socket.recv()):
                pass
        finally:
            self._socket = None

    def _read(self, frame: str | bytes) -> bool:
        """False when Slack asks for a new connection, as it does every few hours."""
        try:
            message = json.loads(frame)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            logger.warning("skipped a frame from Slack that is not a JSON object")
            return True
        if envelope_id := string(message, "envelope_id"):
            envelope = Envelope(
                part(message, "payload"), lambda answer: self._acknowledge(envelope_id, answer)
            )
            self._listener.received(envelope)
        return message.get("type") != "disconnect"

    def _acknowledge(self, envelope_id: str, answer: Payload | None) -> bool:
        if not (socket := self._socket):
            return False
        reply = {"envelope_id": envelope_id} | ({"payload": answer} if answer else {})
        try:
            socket.send(json.dumps(reply))
        except ConnectionClosed:
            return False
        return True
