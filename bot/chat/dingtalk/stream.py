"""Holds the Stream connection: the SDK's frames, in a loop that has timeouts and can stop.

https://open-dingtalk.github.io/developerpedia/docs/learn/stream/protocol
"""

import json
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from dingtalk_stream import AckMessage, CallbackMessage, SystemMessage
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from bot.chat.dingtalk.api import MESSAGE_TOPIC, DingTalkApi
from bot.chat.dingtalk.condition import ConnectionRecord
from intents.errors import AnchorsError, SettingsError

PING_SECONDS = 10
PONG_SECONDS = 5
CLOSE_SECONDS = 1
# DingTalk closes a connection this long after announcing it.
DRAIN_SECONDS = 10
# A handover that DingTalk announced is no gap, unless it takes longer than this.
HANDOVER_SECONDS = 2
# The wait before each attempt, by how many in a row have failed or soon ended.
RETRY_PAUSES_SECONDS = (0, 0, 0.2, 1, 2, 5, 10, 30)
# Far above any message. A larger frame ends the connection.
MAX_FRAME_BYTES = 4 * 2**20

Acknowledge = Callable[[], None]
Receiver = Callable[[Any, Acknowledge], None]

logger = logging.getLogger(__name__)
# The library logs the ticket and whole frames. No logging setup reaches a logger made this way.
_UNHEARD = logging.Logger(__name__, logging.CRITICAL + 1)


class Stream:
    def __init__(self, api: DingTalkApi, condition: ConnectionRecord, receive: Receiver) -> None:
        self._api = api
        self._condition = condition
        self._receive = receive
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._connections: list[_Connection] = []
        self._thread = threading.Thread(target=self._run, name="dingtalk stream", daemon=True)
        self._unused_url: str | None = None
        self._announced_at: float | None = None

    def start(self) -> None:
        """Raises SettingsError if DingTalk rejects the credentials."""
        try:
            self._unused_url = self._api.stream_url()
        except SettingsError:
            raise
        except AnchorsError as error:
            self._condition.down(str(error))
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopping.set()
        for connection in self._connections:
            connection.close()
            connection.join()
        # It may be waiting for the gateway, and will then connect to nothing.
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        attempts = 0
        while not self._stopping.wait(RETRY_PAUSES_SECONDS[attempts]):
            began = time.monotonic()
            try:
                problem = self._listen()
            except AnchorsError as error:
                problem = str(error)
            except Exception as error:
                problem = f"cannot connect to DingTalk's stream ({type(error).__name__})"
            lasted = time.monotonic() - began > RETRY_PAUSES_SECONDS[-1]
            attempts = 0 if lasted else min(attempts + 1, len(RETRY_PAUSES_SECONDS) - 1)
            self._announced_at = None if problem else time.monotonic()
            if problem and not self._stopping.is_set():
                self._condition.down(problem)

    def _listen(self) -> str | None:
        """Returns when another connection is needed, with the problem if there was one."""
        url, self._unused_url = self._unused_url, None
        connection = self._connect(url or self._api.stream_url())
        if connection is None:
            return None
        if self._announced_at and time.monotonic() - self._announced_at > HANDOVER_SECONDS:
            self._condition.down("reconnecting to DingTalk was slow")
        self._condition.alive()
        while not connection.ended.wait(PING_SECONDS):
            if not connection.answers_ping():
                connection.close()
                return "the connection to DingTalk went silent"
            self._condition.alive()
        return None if connection.announced else "the connection to DingTalk dropped"

    def _connect(self, url: str) -> "_Connection | None":
        if self._stopping.is_set():
            return None
        connection = _Connection(url, self._receive)
        with self._lock:
            if self._stopping.is_set():
                connection.close()
                return None
            self._connections = [each for each in self._connections if each.is_alive()]
            self._connections.append(connection)
            connection.start()
        return connection


class _Connection(threading.Thread):
    """Reads one socket. After `disconnect` it stays open for the acknowledgements still owed."""

    def __init__(self, url: str, receive: Receiver) -> None:
        super().__init__(name="dingtalk frames", daemon=True)
        self._receive = receive
        self.ended = threading.Event()
        self.announced = False
        self._socket: ClientConnection = connect(
            url,
            ping_interval=None,
            close_timeout=CLOSE_SECONDS,
            max_size=MAX_FRAME_BYTES,
            logger=_UNHEARD,
        ).__enter__()

    def run(self) -> None:
        try:
            with suppress(ConnectionClosed, TimeoutError):
                while True:
                    self._route(self._socket.recv(DRAIN_SECONDS if self.announced else None))
        finally:
            self.close()

    def answers_ping(self) -> bool:
        try:
            return self._socket.ping().wait(PONG_SECONDS)
        except WebSocketException:
            return False

    def close(self) -> None:
        self.ended.set()
        self._socket.close()

    def _route(self, raw: str | bytes) -> None:
        try:
            fields = json.loads(raw)
            kind = fields["type"]
            is_system = kind == SystemMessage.TYPE
            frame = (SystemMessage if is_system else CallbackMessage).from_dict(fields)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            logger.warning("skipped a frame that cannot be read")
            return
        acknowledge = partial(self._acknowledge, frame.headers.message_id)
        if is_system:
            # A ping wants its `opaque` back. Nothing else is ever echoed.
            is_ping = frame.headers.topic == "ping" and isinstance(frame.data, dict)
            acknowledge({"opaque": frame.data.get("opaque")} if is_ping else {})
            if frame.headers.topic == SystemMessage.TOPIC_DISCONNECT:
                self.announced = True
                self.ended.set()
        elif kind == CallbackMessage.TYPE and frame.headers.topic == MESSAGE_TOPIC:
            self._receive(frame.data, partial(acknowledge, {"response": None}))
        else:
            acknowledge({}, AckMessage.STATUS_NOT_IMPLEMENT)

    def _acknowledge(
        self, frame_id: str, data: dict[str, Any], code: int = AckMessage.STATUS_OK
    ) -> None:
        ack = AckMessage()
        ack.code, ack.data = code, data
        ack.message = "OK" if code == AckMessage.STATUS_OK else "not subscribed"
        ack.headers.message_id = frame_id
        ack.headers.content_type = ack.headers.CONTENT_TYPE_APPLICATION_JSON
        with suppress(ConnectionClosed):
            self._socket.send(json.dumps(ack.to_dict()))
