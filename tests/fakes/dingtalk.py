"""A loopback DingTalk: the gateway, the stream, session webhooks and the robot API.

with FakeDingTalk() as dingtalk:
    ...start the bot with dingtalk.environment...
    dingtalk.ask("@-mentioned text")    # the Markdown of the reply
"""

import asyncio
import json
import secrets
import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from aiohttp import WSMsgType, web

CLIENT_ID = "dingtestclient"
CLIENT_SECRET = "dingtalk-secret-7c1e"
GROUP = "cidInfra+9w=="
GROUP_TITLE = "基础架构"
CORPORATION = "ding-acme"
ROBOT = "$:LWCP_v1:$robot"
MESSAGE_TOPIC = "/v1.0/im/bot/messages/get"
MAX_PARAMETER_BYTES = 15_000

GATEWAY = "/v1.0/gateway/connections/open"
TOKEN = "/v1.0/oauth2/accessToken"
GROUP_SEND = "/v1.0/robot/groupMessages/send"
WEBHOOK = "/robot/sendBySession"


@dataclass(frozen=True)
class Posted:
    # The message that a reply answers, or the group that the robot API sent to.
    target: str
    title: str
    text: str


def milliseconds(moment=None):
    return round(1000 * (moment.timestamp() if moment else time.time()))


def new_id():
    return f"msg{secrets.token_hex(8)}=="


def quoted(text, *, id=None, at=None, sender="bo"):
    """The `repliedMsg` of a mention that quotes a text message."""
    return {
        "msgType": "text",
        "msgId": id or new_id(),
        "senderId": f"$:LWCP_v1:${sender}",
        "createdAt": milliseconds(at),
        "content": {"text": text},
    }


def until(condition, seconds=20):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class FakeDingTalk:
    def __init__(self):
        self.secret = CLIENT_SECRET
        self.acks = []
        self.replies = []
        self.posts = []
        self.paths = []
        self.connections = 0
        self.tokens = set()
        # While true, the gateway answers 503.
        self.down = False
        self._faults = defaultdict(deque)
        self._tickets = set()
        self._sessions = {}
        self._open = {}
        self._silent = set()
        self._current = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._run(self._serve())
        return self

    def __exit__(self, *_):
        self.drop()
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def environment(self):
        return {
            "DINGTALK_CLIENT_ID": CLIENT_ID,
            "DINGTALK_CLIENT_SECRET": CLIENT_SECRET,
            "DINGTALK_OPENAPI_ENDPOINT": self.url,
        }

    @property
    def open_connections(self):
        return len(self._open)

    def message(self, text="", *, id=None, at=None, sender="an", quote=None, **fields):
        """A group message that mentions the robot. Fields use DingTalk's names; None omits one."""
        id = id or new_id()
        session = secrets.token_hex(16)
        self._sessions[session] = id
        quoting = {"isReplyMsg": True, "repliedMsg": quote} if quote else {}
        payload = {
            "msgId": id,
            "msgtype": "text",
            "text": {"content": f" {text}", **quoting},
            "createAt": milliseconds(at),
            "conversationId": GROUP,
            "conversationType": "2",
            "conversationTitle": GROUP_TITLE,
            "senderId": f"$:LWCP_v1:${sender}",
            "senderNick": f"nick-{sender}",
            "senderStaffId": f"staff-{sender}",
            "senderCorpId": CORPORATION,
            "chatbotCorpId": CORPORATION,
            "chatbotUserId": ROBOT,
            "robotCode": CLIENT_ID,
            "isAdmin": False,
            "isInAtList": True,
            "atUsers": [{"dingtalkId": ROBOT}],
            "sessionWebhook": f"{self.url}{WEBHOOK}?session={session}",
            "sessionWebhookExpiredTime": milliseconds() + 90 * 60_000,
        } | fields
        if payload["msgtype"] != "text":
            del payload["text"]
        return {name: value for name, value in payload.items() if value is not None}

    def deliver(self, payload, *, kind="CALLBACK", topic=MESSAGE_TOPIC):
        """Send one frame, and return the id that its acknowledgement will carry."""
        frame_id = secrets.token_hex(8)
        headers = {
            "contentType": "application/json",
            "messageId": frame_id,
            "time": str(milliseconds()),
            "topic": topic,
        }
        data = json.dumps(payload, ensure_ascii=False)
        self.send_raw(
            json.dumps({"specVersion": "1.0", "type": kind, "headers": headers, "data": data})
        )
        return frame_id

    def send_raw(self, frame):
        self._run(self.wait_connected().send_str(frame))

    def ask(self, text="", **fields):
        """Mention the robot, and return the Markdown of its reply."""
        return self.reply_to(self.message(text, **fields))

    def reply_to(self, payload):
        earlier = len(self.answers(payload))
        self.deliver(payload)
        return until(lambda: self.answers(payload)[earlier:])[0]

    def answers(self, payload):
        return [reply.text for reply in self.replies if reply.target == payload["msgId"]]

    def ack_of(self, frame_id):
        return next((ack for ack in self.acks if ack["headers"]["messageId"] == frame_id), None)

    def wait_ack(self, frame_id):
        return until(lambda: self.ack_of(frame_id))

    def wait_connected(self):
        return until(lambda: [self._current] if self._current is not None else None)[0]

    def announce_disconnect(self):
        """Like DingTalk, hold the socket open afterwards but send nothing more on it."""
        held = self.wait_connected()
        self.deliver({"reason": "connection is expired"}, kind="SYSTEM", topic="disconnect")
        self._loop.call_soon_threadsafe(self._retire, held)
        self._run(asyncio.sleep(0))

    def go_silent(self):
        """The socket stays open but answers nothing, pings included."""
        held = self.wait_connected()
        self._silent.add(held)
        self._retire(held)

    def drop(self):
        """Cut every socket without a closing handshake."""

        async def cut():
            self._current = None
            for transport in self._open.values():
                transport.abort()

        self._run(cut())

    def fail(self, path, status, body, headers=None):
        """Answer the next request to this path so. With no status, hang up instead."""
        self._faults[path].append((status, body, headers))

    def _retire(self, socket):
        if self._current is socket:
            self._current = None

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(20)

    async def _serve(self):
        @web.middleware
        async def faults(request, handler):
            self.paths.append(request.path)
            if not self._faults[request.path]:
                return await handler(request)
            status, body, headers = self._faults[request.path].popleft()
            await request.read()
            if status is None:
                request.transport.abort()
            text = body if isinstance(body, str) else json.dumps(body)
            return web.Response(status=status or 500, text=text, headers=headers)

        app = web.Application(middlewares=[faults])
        app.router.add_post(GATEWAY, self._gateway)
        app.router.add_post(TOKEN, self._token)
        app.router.add_post(GROUP_SEND, self._group_send)
        app.router.add_post(WEBHOOK, self._webhook)
        app.router.add_get("/connect", self._stream)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _gateway(self, request):
        body = await request.json()
        if self.down:
            return web.Response(status=503, text="<html>Service Unavailable</html>")
        if (body["clientId"], body["clientSecret"]) != (CLIENT_ID, self.secret):
            return _error("authFailed", 401)
        if {"type": "CALLBACK", "topic": MESSAGE_TOPIC} not in body["subscriptions"]:
            return _error("invalidParameter")
        ticket = f"ticket+{secrets.token_hex(8)}"
        self._tickets.add(ticket)
        endpoint = f"{self.url.replace('http', 'ws')}/connect"
        return web.json_response({"endpoint": endpoint, "ticket": ticket})

    async def _stream(self, request):
        if request.query.get("ticket") not in self._tickets:
            return _error("invalidTicket", 401)
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        self._open[socket] = request.transport
        self.connections += 1
        self._current = socket
        try:
            async for frame in socket:
                if socket in self._silent:
                    continue
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is WSMsgType.TEXT:
                    self.acks.append(json.loads(frame.data))
        finally:
            del self._open[socket]
            self._retire(socket)
        return socket

    async def _token(self, request):
        body = await request.json()
        if (body["appKey"], body["appSecret"]) != (CLIENT_ID, self.secret):
            return _error("invalidClientIdOrSecret")
        token = f"token-{secrets.token_hex(8)}"
        self.tokens.add(token)
        return web.json_response({"accessToken": token, "expireIn": 7200})

    async def _group_send(self, request):
        body = await request.json()
        if request.headers.get("x-acs-dingtalk-access-token") not in self.tokens:
            return _error("InvalidAuthentication")
        if body["robotCode"] != CLIENT_ID:
            return _error("invalidParameter.robotCode.notExsit")
        if body["msgKey"] != "sampleMarkdown":
            return _error("invalidParameter.msgKey.invalid")
        if len(body["msgParam"].encode()) > MAX_PARAMETER_BYTES:
            return _error("invalidParameter.msgParam.tooLong")
        self.posts.append(Posted(body["openConversationId"], **json.loads(body["msgParam"])))
        return web.json_response({"processQueryKey": secrets.token_hex(8)})

    async def _webhook(self, request):
        body = await request.json()
        if request.query.get("session") not in self._sessions:
            return web.json_response({"errcode": 300001, "errmsg": "session is not exist"})
        self.replies.append(Posted(self._sessions[request.query["session"]], **body["markdown"]))
        return web.json_response({"errcode": 0, "errmsg": "ok"})


def _error(code, status=400):
    return web.json_response({"code": code, "message": "…", "requestid": "R1"}, status=status)
