"""A stand-in for DingTalk's `dws` command that keeps its documented subprocess contract.

Run as a program, it relays what a test sends over a loopback socket, so no text touches a disk.
"""

import json
import os
import select
import signal
import socket
import sys
import threading
import time
from pathlib import Path

RECEIVE = "user_im_message_receive_group"
RECALL = "user_im_message_recall_group"


class FakeDws:
    def __init__(self, directory):
        self.command = Path(directory) / "dws"
        # Each start's arguments, environment and process id.
        self.starts = []
        # How each consumer ended by itself: "signal" or "stdin".
        self.exits = []
        self.signed_in = True
        self.state = "connected"
        # What a consumer prints to stderr before it exits with 1, in place of subscribing.
        self.refusal = None
        self._consumers = {}
        self._changed = threading.Condition()
        self._server = socket.create_server(("127.0.0.1", 0))

    def __enter__(self):
        port = self._server.getsockname()[1]
        self.command.write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -I -S "{__file__}" {port} "$@"\n'
        )
        self.command.chmod(0o755)
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def say(self, group, text, *, id, at=None, sender="bo", **fields):
        now = round(1000 * (at.timestamp() if at else time.time()))
        event = {"type": RECEIVE, "event_id": f"event-{time.time_ns()}", "timestamp": now}
        event |= {"message_id": id, "conversation_id": group, "content": text, "event_time": now}
        event |= {"sender": f"nick-{sender}", "sender_open_dingtalk_id": f"open-{sender}"}
        self.print(group, json.dumps(event | fields, ensure_ascii=False))

    def recall(self, group, id):
        self.print(group, json.dumps({"type": RECALL, "message_id": id, "conversation_id": group}))

    def print(self, group, line, stream="stdout"):
        self._order(self.wait_consuming(group), {stream: line})

    def crash(self, group):
        consumer = self.wait_consuming(group)
        del self._consumers[group]
        self._order(consumer, {"exit": 1})

    def wait_consuming(self, group):
        with self._changed:
            assert self._changed.wait_for(lambda: group in self._consumers, 20), "dws did not start"
            return self._consumers[group]

    def _order(self, connection, order):
        connection.sendall(json.dumps(order).encode() + b"\n")

    def _accept(self):
        while True:
            try:
                connection, _ = self._server.accept()
            except OSError:
                return
            threading.Thread(target=self._attend, args=(connection,), daemon=True).start()

    def _attend(self, connection):
        with connection, connection.makefile() as lines:
            start = json.loads(lines.readline())
            self.starts.append(start)
            self._begin(connection, start["arguments"])
            self.exits.extend(line.strip() for line in lines)
            with self._changed:
                self._consumers = {g: c for g, c in self._consumers.items() if c is not connection}

    def _begin(self, connection, arguments):
        if arguments == ["auth", "status", "--format", "json"]:
            status = json.dumps({"success": True, "authenticated": self.signed_in})
            self._order(connection, {"stdout": status, "exit": 0})
            return
        match arguments:
            case ["event", "consume", *keys, "--group", group, "--flatten", "-f", "ndjson"] if (
                set(keys) <= {RECEIVE, RECALL} and not self.refusal
            ):
                self._order(connection, {"stderr": "[event] ready event_count=2 bus_pid=1"})
                bus = f"[event] bus source=inferred state={self.state} idle_timeout=300s"
                self._order(connection, {"stderr": bus})
                with self._changed:
                    self._consumers[group] = connection
                    self._changed.notify_all()
            case _:
                self._order(connection, {"stderr": self.refusal or "Error: usage", "exit": 1})


def _relay(port, *arguments):
    control = socket.create_connection(("127.0.0.1", int(port)))

    def leave(reason):
        control.sendall(f"{reason}\n".encode())
        os._exit(0)

    signal.signal(signal.SIGTERM, lambda *_: leave("signal"))
    start = {"arguments": arguments, "environment": dict(os.environ), "pid": os.getpid()}
    control.sendall(json.dumps(start).encode() + b"\n")
    if arguments[0] == "event":
        watch = lambda: (select.select([0], [], []), leave("stdin"))  # noqa: E731
        threading.Thread(target=watch, daemon=True).start()
    for line in control.makefile():
        order = json.loads(line)
        for name in order.keys() & {"stdout", "stderr"}:
            stream = getattr(sys, name).buffer
            stream.write(order[name].encode() + b"\n")
            stream.flush()
        if "exit" in order:
            os._exit(order["exit"])


if __name__ == "__main__":
    _relay(*sys.argv[1:])
