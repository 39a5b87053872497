"""A model that follows a script, over the Messages API and the Responses API, both streamed."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# In the user's prompt, and so in every request of the main conversation.
MAIN = "MAIN-TASK"
SUBTASK = "SUB-TASK"


class ScriptedModel(ThreadingHTTPServer):
    """A step has a `name`, and a `call` or else ends the turn.

    Before answering, it may `run` a command or wait for a subagent's request (`after_subagent`).
    Its `tokens` are what it says the conversation now holds.
    """

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self._steps = iter(steps)
        self._subagent_asked = threading.Event()
        # By the name of the step that answered it.
        self.requests = {}

    def step_for(self, request):
        text = json.dumps(request)
        if SUBTASK in text and MAIN not in text:
            self.requests.setdefault("subagent", request)
            self._subagent_asked.set()
            return {"name": "subagent"}
        step = next(self._steps, {"name": "unscripted"})
        self.requests[step["name"]] = request
        if "run" in step:
            subprocess.run(step["run"], check=True, capture_output=True)
        if step.get("after_subagent"):
            self._subagent_asked.wait(60)
        return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = {"/v1/messages": _message, "/v1/responses": _response}.get(self.path.split("?")[0])
        if speak is None:
            self.send_error(404)
            return
        step = self.server.step_for(request)
        if step["name"] == "subagent" and speak is _response:
            # Codex carries on meanwhile, and would take an answer in at no certain step.
            threading.Event().wait()
        events = speak(step)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _said(step):
    """A summary keeps the task, as a real one would."""
    summary = f"<summary>The user asked for {MAIN}, and it is nearly done.</summary>"
    return summary if step["name"] == "summary" else "Done."


def _message(step):
    call, name = step.get("call"), step["name"]
    usage = {"input_tokens": step.get("tokens", 100), "output_tokens": 1}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "content": []}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": _said(step)}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"model": "scripted", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _response(step):
    name, tokens = step["name"], step.get("tokens", 100)
    words = [{"type": "output_text", "text": _said(step)}]
    item = {"type": "message", "role": "assistant", "content": words}
    if "call" in step:
        item = step["call"] | {"call_id": f"call_{name}"}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{name}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
    ]
