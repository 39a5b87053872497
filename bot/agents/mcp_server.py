"""MCP over stdio, for a server that has only tools.

An agent sends its first request without a server that has not answered yet, and the SDK takes two
seconds to load. See https://modelcontextprotocol.io/specification/2025-11-25/basic/lifecycle
"""

import json
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from anchors.markup import visible
from bot.agents.formats import Json
from bot.agents.mcp_tools import Tool
from bot.services.hooks.detached import explained
from intents.release import VERSION

MAX_MESSAGE_BYTES = 16 * 2**20
# The newest first. Tools are alike in all of them.
_PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INVALID_PARAMETERS = (
    -32700,
    -32600,
    -32601,
    -32602,
)


def serve(tools: Sequence[Tool], about: str) -> None:
    """Until the client closes our input."""
    # One call at a time, and a ping is answered meanwhile.
    with ThreadPoolExecutor(1) as worker:
        server = _Server(tools, about, worker)
        while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES):
            if line.strip():
                server.receive(line)


class _Server:
    def __init__(self, tools: Sequence[Tool], about: str, worker: ThreadPoolExecutor) -> None:
        self._tools, self._about, self._worker = {t.name: t for t in tools}, about, worker
        self._writing = threading.Lock()

    def receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._fail(None, _PARSE_ERROR, f"expected JSON of at most {MAX_MESSAGE_BYTES >> 20} MB")
            return
        if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
            self._fail(None, _INVALID_REQUEST, "expected an object, with an object as its params")
        # Notifications need no answer.
        elif "id" in message and "method" in message:
            self._answer(message["id"], message["method"], message.get("params") or {})

    def _answer(self, number: object, method: object, parameters: Json) -> None:
        match method:
            case "initialize":
                self._send(id=number, result=self._greeting(parameters.get("protocolVersion")))
            case "ping":
                self._send(id=number, result={})
            case "tools/list":
                self._send(id=number, result={"tools": [t.listed() for t in self._tools.values()]})
            case "tools/call" if tool := self._tools.get(str(parameters.get("name"))):
                self._worker.submit(self._call, number, tool, parameters.get("arguments") or {})
            case "tools/call":
                self._fail(number, _INVALID_PARAMETERS, f"the tools are {', '.join(self._tools)}")
            case _:
                self._fail(number, _NO_SUCH_METHOD, "Method not found")

    def _greeting(self, protocol: object) -> Json:
        return {
            "protocolVersion": protocol if protocol in _PROTOCOLS else _PROTOCOLS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "intent-anchors", "version": VERSION},
            "instructions": self._about,
        }

    def _call(self, number: object, tool: Tool, arguments: object) -> None:
        try:
            found, has_failed = tool.call(arguments), False
            text = (
                found if isinstance(found, str) else visible(json.dumps(found, ensure_ascii=False))
            )
        except Exception as error:
            text, has_failed = visible(str(explained(error))), True
        content = [{"type": "text", "text": text}]
        self._send(id=number, result={"content": content, "isError": has_failed})

    def _fail(self, number: object, code: int, message: str) -> None:
        self._send(id=number, error={"code": code, "message": message})

    def _send(self, **message: object) -> None:
        with self._writing:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
